"""Alerts: what a user wants to be told of the catalog, found after publishing and sent as one digest."""
