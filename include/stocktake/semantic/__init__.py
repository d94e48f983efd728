"""RDF scrapers, the scraper store, the service and the proxy."""
