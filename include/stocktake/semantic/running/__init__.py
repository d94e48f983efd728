"""Running scrapers: a page to a graph, and from page to page."""
