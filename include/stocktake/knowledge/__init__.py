"""What is known about products before a page is read, and which product a page is about."""
