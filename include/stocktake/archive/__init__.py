"""Stored pages: a shop's archive, WARC files and folders."""
