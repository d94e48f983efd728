"""The quality gate: estimates, drift and the expectations that judge them."""
