"""RDF itself: terms, graphs and their syntaxes."""
