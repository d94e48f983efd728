"""Telling product pages from listings and other pages."""
