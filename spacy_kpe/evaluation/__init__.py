"""Metrics and the scorer."""
