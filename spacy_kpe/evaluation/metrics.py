"""Precision, recall and F1 of ranked phrases, averaged over documents."""

from collections.abc import Iterable

from ..checks import check_choice
from ..phrases.gold import present_keys
from ..phrases.identity import phrase_key

CUTOFFS = (1, 3, 5, 10)
CONVENTIONS = ("stemmed", "openkp")
# "m" is the cut-off at however many phrases were returned.
SCORE_NAMES = tuple(f"kpe_{metric}_{k}" for k in (*CUTOFFS, "m") for metric in "prf")


class Tally:
    """Only gold that is present in the text counts, and documents with none are left out."""

    def __init__(self, convention: str = "stemmed") -> None:
        check_choice("convention", convention, CONVENTIONS)
        self._stems = convention == "stemmed"
        self._sums = dict.fromkeys(SCORE_NAMES, 0.0)
        self.documents = 0

    def add(
        self,
        text: str,
        gold: Iterable[str],
        ranked: list[str],
        *,
        lang: str,
        kept: int | None = None,
    ) -> None:
        """Count one document. F1@M covers the first `kept` phrases, or all of them."""
        stem_as = lang if self._stems else None
        present = present_keys(text, gold, stem_as)
        if not present:
            return
        self.documents += 1
        keys = list(dict.fromkeys(phrase_key(phrase, stem_as) for phrase in ranked))
        for label, k in [*zip(CUTOFFS, CUTOFFS, strict=True), ("m", len(keys[:kept]))]:
            hits = len(present.intersection(keys[:k]))
            self._sums[f"kpe_p_{label}"] += hits / max(k, 1)
            self._sums[f"kpe_r_{label}"] += hits / len(present)
            self._sums[f"kpe_f_{label}"] += 2 * hits / (k + len(present))

    def scores(self) -> dict[str, float]:
        return {name: total / max(self.documents, 1) for name, total in self._sums.items()}
