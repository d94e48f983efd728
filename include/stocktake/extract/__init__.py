"""Page + rules -> record. No I/O."""
