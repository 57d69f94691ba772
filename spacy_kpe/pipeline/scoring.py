"""From candidates to a calibrated score for each phrase."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..model.architecture import NgramModel
from ..phrases.candidates import Candidates
from ..phrases.long_texts import long_text_prior
from .selection import ScoredDoc


def score_batch(model: NgramModel, batch: list[Candidates], with_vectors: bool) -> list[ScoredDoc]:
    scores = model.predict(batch)
    network, mentions = model.network, scores.batch
    raw = scores.outputs[network.ranking_head]
    if model.settings.long_text_prior:
        prior = torch.as_tensor(np.concatenate([long_text_prior(each) for each in batch]))
        raw = _reranked(raw, prior.to(raw), mentions.mention_counts)
    calibrated = network.calibration(mentions.best_per_phrase(raw), mentions.phrase_counts)
    word_vectors: Sequence[Any] = [None] * len(batch)
    if with_vectors:
        word_vectors = _split(scores.vectors.words, [len(each.words) for each in batch])
    per_doc = zip(
        batch,
        _split(raw, mentions.mention_counts),
        _split(calibrated, mentions.phrase_counts),
        word_vectors,
        strict=True,
    )
    return [ScoredDoc(*fields) for fields in per_doc]


def _reranked(raw: Tensor, prior: Tensor, counts: list[int]) -> Tensor:
    """Each document keeps its top score, so that it stays in the range that was calibrated."""
    pairs = zip(raw.split(counts), (raw + prior).split(counts), strict=True)
    return torch.cat([new + (old.max() - new.max()) if len(old) else old for old, new in pairs])


def _split(values: Tensor, counts: list[int]) -> list[np.ndarray]:
    """One copy to the host for the whole batch, then a view for each document."""
    return np.split(values.cpu().numpy(), np.cumsum(counts)[:-1])
