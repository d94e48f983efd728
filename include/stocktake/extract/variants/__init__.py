"""Variants from the data that a page embeds, and from variant pages."""
