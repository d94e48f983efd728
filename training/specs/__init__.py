"""Fitting the model that chooses specification blocks."""
