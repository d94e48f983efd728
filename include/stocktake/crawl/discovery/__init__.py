"""From a homepage, a sitemap or a list to the URL of every product."""
