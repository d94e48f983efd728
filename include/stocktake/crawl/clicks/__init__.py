"""Variants that only a browser can show."""
