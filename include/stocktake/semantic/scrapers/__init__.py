"""Scrapers as data: rule sets to and from RDF, the store and SPARQL."""
