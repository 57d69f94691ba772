"""The n-grams of a document that could be keyphrases, grouped into distinct phrases."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .identity import Key, hash_with_shift, phrase_hash, phrase_key
from .words import Link, Words

MAX_WORDS = 5
# Compounds and unspaced scripts fit more parts than that into five words, up to this bound.
MAX_PARTS = 12


@dataclass(frozen=True)
class Candidates:
    """Arrays with one entry per mention, except `hashes`, which has one per distinct phrase."""

    words: Words
    starts: NDArray[np.int64]  # index of the first word
    sizes: NDArray[np.int64]  # entries of `words` covered
    lengths: NDArray[np.int64]  # words as a person counts them: "peer-to-peer" is one
    phrases: NDArray[np.int64]  # index into `hashes`
    hashes: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.starts)

    def match(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        """For each distinct phrase, whether it is the same as one of `texts`."""
        lang = self.words.doc.lang_
        wanted = np.array([phrase_hash(text, lang) for text in texts], dtype=np.uint64)
        return np.isin(self.hashes, wanted)

    def key(self, mention: int) -> Key:
        start = self.starts[mention]
        forms = self.words.forms[start : start + self.sizes[mention]]
        return phrase_key(" ".join(forms), self.words.doc.lang_)

    def token_offsets(self) -> NDArray[np.int64]:
        """A [start, end] row of token offsets for each mention."""
        last = self.starts + self.sizes - 1
        return np.stack([self.words.token_starts[self.starts], self.words.token_ends[last]], axis=1)


def find_candidates(words: Words, max_words: int = MAX_WORDS) -> Candidates:
    lang = words.doc.lang_
    hashed = [hash_with_shift(form, lang) for form in words.forms]
    word_hashes, shifts = np.array(hashed, dtype=np.uint64).reshape(-1, 2).T
    continues = np.append(words.links >= Link.SPACE, False)
    added_weight = np.where(words.links == Link.COMPOUND, 0.0, words.weights)

    # Grow all n-grams by one word at a time, and drop those that meet a break or the limit.
    starts = np.arange(len(words))
    hashes, weights = word_hashes, np.minimum(words.weights, max_words)
    found = [(starts, np.ones_like(starts), weights, hashes)]
    for size in range(2, max(MAX_PARTS, max_words) + 1):
        alive = continues[starts + size - 1]
        starts, last = starts[alive], starts[alive] + size - 1
        hashes = hashes[alive] * shifts[last] + word_hashes[last]
        weights = weights[alive] + added_weight[last]
        fits = weights <= max_words + 1e-6
        starts, hashes, weights = starts[fits], hashes[fits], weights[fits]
        if not len(starts):
            break
        found.append((starts, np.full_like(starts, size), weights, hashes))

    starts, sizes, weights, hashes = map(np.concatenate, zip(*found, strict=True))
    distinct, phrases = np.unique(hashes, return_inverse=True)
    lengths = np.ceil(weights - 1e-6).astype(np.int64)
    return Candidates(words, starts, sizes, lengths, phrases, distinct)
