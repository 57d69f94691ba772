"""The scorer that spaCy calls on `Example`s."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.training import Example

from ..checks import check_choice, check_range
from ..phrases.gold import gold_strings
from .metrics import CONVENTIONS, Tally


def make_scorer(convention: str = "stemmed", threshold: float = 0.0) -> Callable:
    """The `spacy_kpe.Scorer.v1` scorer. `threshold` applies to F1@M alone."""
    check_choice("convention", convention, CONVENTIONS)
    check_range("The scorer's threshold", threshold, 0, 1)
    return partial(score_examples, convention=convention, threshold=threshold)


def score_examples(
    examples: Iterable[Example],
    *,
    spans_key: str = "keyphrases",
    convention: str = "stemmed",
    threshold: float = 0.0,
    **_: Any,
) -> dict[str, float]:
    tally = Tally(convention)
    for example in examples:
        reference, group = example.reference, example.predicted.spans.get(spans_key)
        scores = None if group is None else group.attrs.get("scores")
        tally.add(
            reference.text,
            gold_strings(reference, spans_key),
            [span.text for span in group or ()],
            lang=reference.lang_,
            kept=None if scores is None else sum(score >= threshold for score in scores),
        )
    if not tally.documents:
        warnings.warn(
            f"No evaluation document has a present gold phrase under {spans_key!r}, "
            "so all keyphrase scores are 0.",
            stacklevel=2,
        )
    return tally.scores()
