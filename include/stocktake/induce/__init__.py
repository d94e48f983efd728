"""Learning rules from a sample of pages."""
