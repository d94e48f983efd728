"""Pages: decoding, parsing, rendering and the archive."""
