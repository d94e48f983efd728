"""Site files: what a user says about a shop."""
