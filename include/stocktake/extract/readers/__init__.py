"""How the nodes that a rule selects become a price, an image address or clean text."""
