"""Gold phrases: where they stand in a document, and how a `Doc` carries them."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from .identity import Key, phrase_key
from .tokens import BLANK_LINE
from .words import find_words


def strings_key(spans_key: str) -> str:
    return f"spacy_kpe.gold.{spans_key}"


def set_gold(doc: Doc, phrases: Iterable[str], spans_key: str) -> None:
    """Store every mention as a span, and the strings too, since some have no span."""
    strings = list(phrases)
    doc.spans[spans_key] = find_mentions(doc, strings)
    doc.user_data[strings_key(spans_key)] = strings


def gold_strings(doc: Doc, spans_key: str) -> list[str]:
    """The gold as it was labelled, with any spans that were added since."""
    strings = list(doc.user_data.get(strings_key(spans_key), ()))
    known = {phrase_key(string, doc.lang_) for string in strings}
    added = dict.fromkeys(span.text for span in doc.spans.get(spans_key, ()))
    return strings + [text for text in added if phrase_key(text, doc.lang_) not in known]


def present_keys(text: str, phrases: Iterable[str], lang: str | None) -> set[Key]:
    """The keys of those phrases whose terms stand in a row in one paragraph of the text."""
    paragraphs = " | ".join(" ".join(phrase_key(part, lang)) for part in BLANK_LINE.split(text))
    haystack = f" {paragraphs} "
    keys = {phrase_key(phrase, lang) for phrase in phrases}
    return {key for key in keys if key and f" {' '.join(key)} " in haystack}


def find_mentions(doc: Doc, phrases: Iterable[str]) -> list[Span]:
    """Every run of whole words that is the same as one of the phrases, of any length."""
    keys = {phrase_key(phrase, doc.lang_) for phrase in phrases}
    prefixes = {key[:size] for key in keys for size in range(1, len(key) + 1)}
    words = find_words(doc)
    word_keys = [phrase_key(form, doc.lang_) for form in words.forms]
    mentions = []
    for first in range(len(words)):
        key: Key = ()
        for last in range(first, len(words)):
            key += word_keys[last]
            if key not in prefixes:
                break
            if key in keys:
                span = doc[words.token_starts[first] : words.token_ends[last]]
                if not BLANK_LINE.search(span.text):
                    mentions.append(span)
    return mentions
