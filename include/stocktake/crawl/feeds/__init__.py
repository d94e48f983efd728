"""Shop platforms' public product feeds, read as addresses and as data."""
