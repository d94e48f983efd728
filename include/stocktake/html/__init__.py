"""A page's HTML: decoded, parsed, outlined, and read for pairs."""
