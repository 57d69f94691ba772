"""The pipeline component, and its choice of the top phrases."""
