"""Supervised keyphrase extraction for spaCy."""
