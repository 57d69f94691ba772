"""From a score for every phrase to the few that are returned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..phrases.candidates import Candidates
from ..phrases.identity import phrase_hash
from ..phrases.shape import looks_like_fragment
from .settings import Settings

# Diversity chooses among this many times top_k phrases.
POOL_FACTOR = 3
# What looks like a fragment is kept if the model is this sure of it: "log in", "The Who".
SURE_SCORE = 0.25
SHORT_TEXT_WORDS, WEAK_SCORE, NEGLIGIBLE_SCORE = 60, 0.1, 0.02


@dataclass(frozen=True)
class ScoredDoc:
    candidates: Candidates
    mention_scores: NDArray[np.float32]  # raw: they rank, and pick the mention that is shown
    phrase_scores: NDArray[np.float32]  # calibrated
    word_vectors: NDArray[np.float32] | None  # only fetched for `diversity`


class Choice(NamedTuple):
    """A returned phrase, in token offsets."""

    start: int
    end: int
    score: float
    mentions: list[list[int]]


def select(scored: ScoredDoc, settings: Settings) -> list[Choice]:
    candidates = scored.candidates
    ranked: Iterable[int] = _ranked_mentions(scored, settings).tolist()
    if settings.allow is None:
        ranked = _without_fragments(scored, ranked)
    if not settings.nested:
        ranked = _without_nested(candidates, ranked)
    if settings.diversity:
        chosen = _diverse(scored, list(islice(ranked, POOL_FACTOR * settings.top_k)), settings)
    else:
        chosen = list(islice(ranked, settings.top_k))

    offsets = candidates.token_offsets()
    choices = []
    for mention in chosen:
        phrase = candidates.phrases[mention]
        start, end = offsets[mention].tolist()
        mentions = sorted(offsets[candidates.phrases == phrase].tolist())
        choices.append(Choice(start, end, float(scored.phrase_scores[phrase]), mentions))
    return choices


@lru_cache(16)
def _hashes(phrases: tuple[str, ...], lang: str) -> NDArray[np.uint64]:
    return np.array([phrase_hash(phrase, lang) for phrase in phrases], dtype=np.uint64)


def _ranked_mentions(scored: ScoredDoc, settings: Settings) -> NDArray[np.int64]:
    """The best mention of each phrase that the settings permit, best first."""
    candidates = scored.candidates
    lang = candidates.words.doc.lang_
    permitted = scored.phrase_scores.astype(float) >= settings.threshold
    permitted &= ~np.isin(candidates.hashes, _hashes(settings.block, lang))
    if settings.allow is not None:
        permitted &= np.isin(candidates.hashes, _hashes(settings.allow, lang))
    eligible = permitted[candidates.phrases] & (candidates.lengths >= settings.min_words)
    if settings.max_words is not None:
        eligible &= candidates.lengths <= settings.max_words
    mentions = np.flatnonzero(eligible)
    mentions = mentions[np.argsort(-scored.mention_scores[mentions], kind="stable")]
    _, firsts = np.unique(candidates.phrases[mentions], return_index=True)
    best = mentions[np.sort(firsts)]
    return best[np.argsort(-scored.phrase_scores[candidates.phrases[best]], kind="stable")]


def _without_fragments(scored: ScoredDoc, ranked: Iterable[int]) -> Iterator[int]:
    """Fewer than `top_k` phrases are better than a list that is padded with scraps."""
    candidates = scored.candidates
    is_fragment = looks_like_fragment(candidates)
    is_short = len(candidates.words) < SHORT_TEXT_WORDS
    better: list[tuple[int, int]] = []
    for mention in ranked:
        score = scored.phrase_scores[candidates.phrases[mention]]
        start = candidates.starts[mention]
        end = start + candidates.sizes[mention]
        if is_fragment[mention] and score < SURE_SCORE:
            continue
        if is_short and score < WEAK_SCORE:
            # It shares words with a better phrase, and is not that phrase made more specific.
            overlaps = any(s < end and start < e and not start <= s < e <= end for s, e in better)
            if overlaps or (better and score < NEGLIGIBLE_SCORE):
                continue
        better.append((start, end))
        yield mention


def _without_nested(candidates: Candidates, ranked: Iterable[int]) -> Iterator[int]:
    kept: list[str] = []
    for mention in ranked:
        key = f" {' '.join(candidates.key(mention))} "
        if not any(key in better or better in key for better in kept):
            kept.append(key)
            yield mention


def _diverse(scored: ScoredDoc, pool: list[int], settings: Settings) -> list[int]:
    """Maximal marginal relevance. The chosen phrases keep their order by score."""
    if len(pool) <= settings.top_k or scored.word_vectors is None:
        return pool[: settings.top_k]
    candidates = scored.candidates
    # All words of one text point much the same way; what is left after centring tells them apart.
    words = scored.word_vectors - scored.word_vectors.mean(axis=0)
    extents = zip(candidates.starts[pool], candidates.sizes[pool], strict=True)
    vectors = np.stack([words[start : start + size].sum(axis=0) for start, size in extents])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    similarity = vectors @ vectors.T
    scores = scored.phrase_scores[candidates.phrases[pool]]
    relevance = (1 - settings.diversity) * scores / max(scores[0], 1e-9)
    chosen = [0]
    while len(chosen) < settings.top_k:
        gains = relevance - settings.diversity * similarity[chosen].max(axis=0)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
    return [pool[index] for index in sorted(chosen)]
