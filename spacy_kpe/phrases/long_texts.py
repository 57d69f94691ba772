"""A correction for texts much longer than the abstracts that a model was trained on.

Such a model ranks single words and the headline's words too high in a news story, and cannot see
that a paper names its topic a hundred times. The weights were chosen on news and on full papers
(docs/starter.md).
"""

import numpy as np
from numpy.typing import NDArray

from .candidates import Candidates
from .features import mention_features

# Each part fades in between these lengths, in words.
ARTICLE_WORDS, PAPER_WORDS = (350, 550), (1500, 5000)
MULTIWORD, IN_TITLE, FREQUENT_WORDS, LOG_COUNT = 2.0, -1.0, 1.0, 3.0


def long_text_prior(candidates: Candidates) -> NDArray[np.float32]:
    """What to add to each mention's raw score."""
    length = len(candidates.words)
    if length <= ARTICLE_WORDS[0]:
        return np.zeros(len(candidates), dtype=np.float32)
    _, _, word_counts, _, in_title, _ = mention_features(candidates, ["frequency", "title"]).T
    article = MULTIWORD * (candidates.lengths > 1) + IN_TITLE * in_title
    article += FREQUENT_WORDS * word_counts
    paper = LOG_COUNT * np.log(np.bincount(candidates.phrases))[candidates.phrases]
    prior = article * np.interp(length, ARTICLE_WORDS, (0, 1))
    return (prior + paper * np.interp(length, PAPER_WORDS, (0, 1))).astype(np.float32)
