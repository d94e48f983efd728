"""Chromium: starting it, and rendering stored pages."""
