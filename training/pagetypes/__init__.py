"""Trains the page-type classifier."""
