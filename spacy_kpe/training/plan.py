"""Every batch of a run, fixed in advance: that fits the schedule, and lets a run resume."""

import hashlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training import Example

from ..corpus.reader import Corpus


@dataclass(frozen=True, slots=True)
class Slot:
    """Stands in for an `Example`, of which spaCy's batchers need only the length."""

    index: int
    length: int

    def __len__(self) -> int:
        return self.length


class Step(NamedTuple):
    epoch: int
    slots: list[Slot]
    ends_epoch: bool


class TrainingSet:
    """Keeps text, and makes `Example`s batch by batch. Other readers' output is kept as it is."""

    def __init__(self, nlp: Language, corpus: Callable) -> None:
        self._nlp, self._corpus = nlp, corpus
        self._items: list[Any] = corpus.load(nlp) if isinstance(corpus, Corpus) else [*corpus(nlp)]
        digest = hashlib.sha256()
        self.slots = []
        for index, item in enumerate(self._items):
            if isinstance(item, Example):
                content, length = ascii(item.text), len(item)
            else:
                content, length = ascii((item.full_text, item.keyphrases)), len(item.text.split())
            digest.update(content.encode())
            self.slots.append(Slot(index, length))
        self.digest = digest.hexdigest()

    def examples(self, slots: list[Slot]) -> list[Example]:
        items = [self._items[slot.index] for slot in slots]
        if isinstance(self._corpus, Corpus):
            return [self._corpus.example(self._nlp, record) for record in items]
        return items


def plan_steps(
    slots: list[Slot], batcher: Callable, *, seed: int, max_epochs: int, max_steps: int
) -> list[Step]:
    if max_epochs < 1 and max_steps < 1:
        raise ValueError(
            "training.max_epochs or training.max_steps must be at least 1, so that the learning "
            f"rate can be fitted to the run, but they are {max_epochs} and {max_steps}."
        )
    steps: list[Step] = []
    shuffler = random.Random(seed)
    for epoch in range(max_epochs) if max_epochs > 0 else count():
        batches = [list(batch) for batch in batcher(shuffler.sample(slots, len(slots)))]
        if not batches:
            raise ValueError("The training corpus and training.batcher give no batches.")
        steps += [Step(epoch, batch, batch is batches[-1]) for batch in batches]
        if 0 < max_steps <= len(steps):
            return steps[:max_steps]
    return steps
