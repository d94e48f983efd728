"""A small shop of our own, served on loopback, to try Stocktake on and to test it against."""
