"""One night of one shop: from its source to a finished day in the archive."""
