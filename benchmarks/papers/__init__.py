"""Runs the recipes of both papers on their full corpora."""
