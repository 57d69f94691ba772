"""A method is a weighted sum of loss terms. The weights also decide which heads exist."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..checks import check_range
from .batch import MentionBatch
from .losses import chunk_loss, hinge_loss, listwise_loss, sample_negatives


@dataclass(frozen=True)
class Objective:
    chunk: float
    rank: float
    listwise: float
    concept: float
    alpha: float
    rank_margin: float
    concept_margin: float
    concept_balance: float
    concept_width: int

    @property
    def heads(self) -> list[str]:
        """The scoring heads. The last one ranks the phrases."""
        return ["chunk"] * bool(self.chunk) + ["rank"] * bool(self.rank or self.listwise)

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each term in use: KIEMP eq. 11 put into eq. 12."""
        weights = {
            "chunk": self.chunk,
            "rank": self.rank,
            "listwise": self.listwise,
            "match": self.concept,
            "doc_vae": self.concept * self.concept_balance,
            "phrase_vae": self.concept * (1 - self.concept_balance),
        }
        return {name: weight for name, weight in weights.items() if weight}

    def total(self, terms: dict[str, Any]) -> Any:
        return sum(self.weights[name] * term for name, term in terms.items())

    def evaluate(
        self, outputs: dict[str, Tensor], batch: MentionBatch, is_gold: Tensor
    ) -> tuple[dict[str, float], dict[str, Tensor]]:
        """The value of each term, and the gradient of their total for each output."""
        leaves = {name: output.detach().requires_grad_() for name, output in outputs.items()}
        terms = self.terms(leaves, batch, is_gold)
        if terms:
            self.total(terms).backward()
        gradients = {name: leaf.grad for name, leaf in leaves.items() if leaf.grad is not None}
        return {name: term.item() for name, term in terms.items()}, gradients

    def terms(
        self, outputs: dict[str, Tensor], batch: MentionBatch, is_gold: Tensor
    ) -> dict[str, Tensor]:
        """Each loss term, as its mean over the documents that have a gold phrase."""
        mentions = {
            name: outputs[name].split(batch.mention_counts)
            for name in outputs.keys() & {"chunk", "phrase_vae"}
        }
        phrases = {
            name: batch.best_per_phrase(outputs[name]).split(batch.phrase_counts)
            for name in outputs.keys() & {"rank", "match"}
        }
        mention_labels = is_gold[batch.phrases].split(batch.mention_counts)
        terms = defaultdict(list)
        for doc, labels in enumerate(is_gold.split(batch.phrase_counts)):
            if not labels.any():
                continue
            if self.chunk:
                sampled = self._sample(mentions["chunk"][doc], mention_labels[doc])
                terms["chunk"].append(chunk_loss(*sampled))
            if self.rank:
                sampled = self._sample(phrases["rank"][doc], labels)
                terms["rank"].append(hinge_loss(*sampled, self.rank_margin))
            if self.listwise:
                scores = phrases["rank"][doc]
                terms["listwise"].append(listwise_loss(scores[labels], scores[~labels]))
            if self.concept:
                sampled = self._sample(phrases["match"][doc], labels)
                terms["match"].append(hinge_loss(*sampled, self.concept_margin))
                terms["doc_vae"].append(outputs["doc_vae"][doc])
                terms["phrase_vae"].append(mentions["phrase_vae"][doc].mean())
        return {name: torch.stack(terms[name]).mean() for name in self.weights if terms[name]}

    def _sample(self, scores: Tensor, is_gold: Tensor) -> tuple[Tensor, Tensor]:
        return scores[is_gold], sample_negatives(scores[~is_gold], self.alpha)


def make_objective(
    chunk: float = 1.0,
    rank: float = 0.0,
    listwise: float = 1.0,
    concept: float = 0.0,
    alpha: float = 0.1,
    rank_margin: float = 1.0,
    concept_margin: float = 1.0,
    concept_balance: float = 0.5,
    concept_width: int = 64,
) -> Objective:
    """The `spacy_kpe.Objective.v1` function. See docs/methods.md."""
    settings = locals().copy()
    for name, value in settings.items():
        check_range(name, value, 0)
    check_range("concept_balance", concept_balance, 0, 1)
    check_range("concept_width", concept_width, 1)
    if not 0 < alpha <= 1:
        raise ValueError(f"alpha must be above 0 and at most 1, but is {alpha!r}.")
    if not (chunk or rank or listwise):
        raise ValueError("One of the weights chunk, rank and listwise must be above 0; all are 0.")
    return Objective(**settings)
