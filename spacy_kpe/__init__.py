"""Supervised keyphrase extraction for spaCy."""

from .results import Keyphrase, keyphrases

__all__ = ["Keyphrase", "keyphrases"]
