"""Training the matcher."""
