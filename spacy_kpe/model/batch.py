"""The candidates of several documents as flat tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..phrases.candidates import Candidates
from ..phrases.features import mention_features


@dataclass(frozen=True)
class MentionBatch:
    starts: Tensor  # for each mention, its first row of the word vectors
    sizes: Tensor
    features: Tensor
    phrases: Tensor  # for each mention, its phrase, numbered across the batch
    docs: Tensor
    mention_counts: list[int]  # for each document
    phrase_counts: list[int]

    @classmethod
    def build(
        cls, batch: Sequence[Candidates], features: Sequence[str], device: torch.device
    ) -> "MentionBatch":
        mention_counts = [len(candidates) for candidates in batch]
        phrase_counts = [len(candidates.hashes) for candidates in batch]
        docs = np.repeat(np.arange(len(batch)), mention_counts)
        first_words = np.cumsum([0] + [len(candidates.words) for candidates in batch])[docs]
        first_phrases = np.cumsum([0, *phrase_counts])[docs]
        arrays = {
            "starts": np.concatenate([each.starts for each in batch]) + first_words,
            "sizes": np.concatenate([each.sizes for each in batch]),
            "features": np.concatenate([mention_features(each, features) for each in batch]),
            "phrases": np.concatenate([each.phrases for each in batch]) + first_phrases,
            "docs": docs,
        }
        tensors = {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}
        return cls(**tensors, mention_counts=mention_counts, phrase_counts=phrase_counts)

    def best_per_phrase(self, mention_scores: Tensor) -> Tensor:
        """A phrase scores the maximum of its mentions."""
        scores = mention_scores.new_full((sum(self.phrase_counts),), -torch.inf)
        return scores.scatter_reduce(0, self.phrases, mention_scores, "amax")
