"""Learning where a shop keeps its specifications, and rules that read them."""
