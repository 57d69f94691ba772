"""How much of a corpus's gold a model can learn from."""

from collections import defaultdict
from collections.abc import Iterable

from spacy.tokens import Doc

from ..phrases.candidates import MAX_WORDS, find_candidates
from ..phrases.gold import present_keys
from ..phrases.identity import phrase_hash, phrase_key
from ..phrases.words import find_words

MAX_SAMPLES = 5


class GoldAudit:
    """Counts distinct gold phrases per document. Unreachable ones are among the present ones."""

    def __init__(self, max_words: int = MAX_WORDS) -> None:
        self.max_words = max_words
        self.documents = self.unusable_documents = 0
        self.present = self.absent = self.unreachable = self.repeated = 0
        self.samples: dict[str, list[str]] = defaultdict(list)

    def add(self, doc: Doc, gold: Iterable[str]) -> None:
        lang, phrases = doc.lang_, list(gold)
        distinct = {phrase_key(phrase, lang): phrase for phrase in phrases}
        present = present_keys(doc.text, phrases, lang)
        candidates = set(find_candidates(find_words(doc), self.max_words).hashes.tolist())
        absent = [phrase for key, phrase in distinct.items() if key not in present]
        unreachable = [
            phrase
            for key, phrase in distinct.items()
            if key in present and phrase_hash(phrase, lang) not in candidates
        ]
        self.documents += 1
        self.unusable_documents += len(unreachable) == len(present)
        self.present += len(present)
        self.absent += len(absent)
        self.unreachable += len(unreachable)
        self.repeated += len(phrases) - len(distinct)
        for kind, found in (("absent", absent), ("unreachable", unreachable)):
            self.samples[kind] = (self.samples[kind] + found)[:MAX_SAMPLES]

    def warning(self) -> str | None:
        if not (self.absent or self.unreachable):
            return None
        total = self.present + self.absent
        return (
            f"of {total:,} gold phrases in {self.documents:,} documents, "
            f"{self.absent:,} ({self.absent / total:.1%}) are absent from their text, and "
            f"{self.unreachable:,} ({self.unreachable / total:.1%}) are unreachable (over "
            f"{self.max_words} words, across punctuation or inside a token). "
            "Neither kind can be extracted."
        )
