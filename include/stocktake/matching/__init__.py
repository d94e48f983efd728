"""Whether two offers, or a page and a known product, are the same product."""
