"""A page to labelled nodes: its type, fields, amounts and specifications."""
