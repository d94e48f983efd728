"""What a page says about its product to machines: JSON-LD, microdata, RDFa, Open Graph and embedded state."""
