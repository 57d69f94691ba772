"""What a whole document says about a phrase, which no window of the encoder can see.

Every column is bounded, so that a book gives values that training on abstracts has met.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .candidates import Candidates
from .words import Link

MAX_COUNT = 12
MAX_POSITION = 400

Columns = list[NDArray]


def _frequency(candidates: Candidates) -> Columns:
    starts, sizes, phrases = candidates.starts, candidates.sizes, candidates.phrases
    counts = np.bincount(phrases)[phrases]
    log_counts = np.log(np.minimum(counts, MAX_COUNT))
    # Single words come first among the mentions, in text order.
    running = np.append(0.0, np.cumsum(log_counts[: len(candidates.words)]))
    word_counts = (running[starts + sizes] - running[starts]) / sizes
    # A phrase that occurs only inside one longer phrase is likely a fragment of it.
    table = np.zeros((len(candidates.words) + 1, sizes.max() + 2))
    table[starts, sizes] = counts
    longer = np.maximum(table[starts, sizes + 1], table[starts - 1, sizes + 1])
    return [log_counts, counts > 1, word_counts, np.maximum(longer - 1, 0) / counts]


def _position(candidates: Candidates) -> Columns:
    first = np.full(len(candidates.hashes), len(candidates.words))
    np.minimum.at(first, candidates.phrases, candidates.starts)
    first = first[candidates.phrases]
    return [first / len(candidates.words), np.log1p(np.minimum(first, MAX_POSITION)) / 3 - 1]


def _title(candidates: Candidates) -> Columns:
    title_length = candidates.words.title_length
    in_title = np.bincount(candidates.phrases, candidates.starts < title_length) > 0
    return [in_title[candidates.phrases], np.full(len(candidates), title_length == 0)]


def _capitals(candidates: Candidates) -> Columns:
    """Names and acronyms, which an uncased encoder cannot tell from other words."""
    words = candidates.words
    is_capital = np.array([form[0].isupper() for form in words.forms])
    is_capital &= words.links != Link.SENTENCE
    is_capital[: words.title_length] = False
    is_acronym = np.array([len(form) > 1 and form[:2].isupper() for form in words.forms])
    first, last = candidates.starts, candidates.starts + candidates.sizes - 1
    return [is_capital[first] & is_capital[last], is_acronym[first] & is_acronym[last]]


class Feature(NamedTuple):
    width: int
    compute: Callable[[Candidates], Columns]


FEATURES = {
    "frequency": Feature(4, _frequency),
    "position": Feature(2, _position),
    "title": Feature(2, _title),
    "capitals": Feature(2, _capitals),
}


def feature_width(names: Sequence[str]) -> int:
    return sum(FEATURES[name].width for name in names)


def mention_features(candidates: Candidates, names: Sequence[str]) -> NDArray[np.float32]:
    """A row for each mention."""
    if not names or not len(candidates):
        return np.zeros((len(candidates), feature_width(names)), dtype=np.float32)
    columns = [column for name in names for column in FEATURES[name].compute(candidates)]
    return np.stack(columns, axis=1, dtype=np.float32)
