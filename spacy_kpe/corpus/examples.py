"""From records to spaCy's `Doc`s and `Example`s."""

import hashlib
from collections.abc import Iterable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..phrases.gold import set_gold
from ..phrases.identity import phrase_key
from .records import CorpusError, Record


def check_length(nlp: Language, record: Record) -> None:
    length = len(record.full_text)
    if length > nlp.max_length:
        raise CorpusError(
            f"{record.location}: the document {record.id!r} has {length:,} characters, over the "
            f"limit nlp.max_length = {nlp.max_length:,}. Split it, or raise the limit "
            "(--max-chars on the command line)."
        )


def masked_gold(record: Record, lang: str, share: float, seed: int) -> list[str]:
    """The gold, less each phrase with probability `share`.

    The draw depends only on the seed, the text and the phrase. So it is the same in each epoch
    and process, and a larger share removes the same phrases and more.
    """
    phrases: Iterable[str] = record.keyphrases or ()
    if not share:
        return list(phrases)

    def draw(phrase: str) -> float:
        identity = ascii((seed, record.full_text, phrase_key(phrase, lang)))
        return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:6]) / 2**48

    return [phrase for phrase in phrases if draw(phrase) >= share]


def make_reference(
    nlp: Language, record: Record, spans_key: str, mask: float = 0.0, mask_seed: int = 0
) -> Doc:
    """A `Doc` with its gold. One from a `.spacy` file keeps its tokens and other annotations."""
    check_length(nlp, record)
    if record.doc is None:
        doc = nlp.make_doc(record.full_text)
    else:
        doc = Doc(nlp.vocab).from_bytes(record.doc.to_bytes())
    set_gold(doc, masked_gold(record, nlp.vocab.lang, mask, mask_seed), spans_key)
    return doc


def make_example(
    nlp: Language, record: Record, spans_key: str, mask: float = 0.0, mask_seed: int = 0
) -> Example:
    reference = make_reference(nlp, record, spans_key, mask, mask_seed)
    return Example(nlp.make_doc(record.full_text), reference)
