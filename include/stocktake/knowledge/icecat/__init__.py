"""Open Icecat as a source of products."""
