"""Trains the classifier of variant controls."""
