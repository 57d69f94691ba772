"""When two phrases are the same: labelling, ranking, block lists and metrics all ask here."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import regex
from nltk.stem import PorterStemmer, SnowballStemmer
from spacy.strings import hash_string  # type: ignore[attr-defined]

Key = tuple[str, ...]

SNOWBALL_LANGUAGES = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}

# These scripts put no spaces between words, so they are compared character by character.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
_TERM = regex.compile(
    # The signs of C++ and C# belong to the term; the plus of "a+b" does not.
    rf"[{UNSPACED}&&[\p{{L}}\p{{N}}]]\p{{M}}*"
    rf"|{LETTER}(?:{LETTER}|\p{{M}})*(?:[+#]++(?!{LETTER}))?",
    regex.VERSION1,
)
_POSSESSIVE = regex.compile(r"(?<=\w)'s\b")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\p{Variation_Selector}]")
_TYPOGRAPHY = str.maketrans("‘’ʼ“”‐‑", "'''\"\"--")

_HASH_BASE = 0x9E3779B97F4A7C15
_HASH_MODULUS = 2**64
_CACHE_SIZE = 2**16


def normalize(text: str) -> str:
    """Remove the differences that a reader does not see. Letter case stays."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_TYPOGRAPHY)


def terms(text: str) -> list[str]:
    """The text's runs of letters and digits, in lower case."""
    return _TERM.findall(_POSSESSIVE.sub("", normalize(text).casefold()))


@cache
def _stemmer(lang: str | None) -> Callable[[str], str]:
    if lang == "en":
        return lru_cache(_CACHE_SIZE)(PorterStemmer().stem)
    if lang in SNOWBALL_LANGUAGES:
        return lru_cache(_CACHE_SIZE)(SnowballStemmer(SNOWBALL_LANGUAGES[lang]).stem)
    return str


def phrase_key(text: str, lang: str | None) -> Key:
    """Two phrases are the same when their keys are equal. `lang=None` does not stem.

    >>> phrase_key("Neural-Networks", "en")
    ('neural', 'network')
    """
    return tuple(map(_stemmer(lang), terms(text)))


@lru_cache(_CACHE_SIZE)
def hash_with_shift(text: str, lang: str) -> tuple[int, int]:
    """A hash of the key, and the factor that appends it: hash(a b) = hash(a) * shift(b) + hash(b).

    That lets arrays of word hashes combine into the hashes of all n-grams at once.
    """
    value, shift = 0, 1
    for stem in phrase_key(text, lang):
        value = (value * _HASH_BASE + hash_string(stem)) % _HASH_MODULUS
        shift = shift * _HASH_BASE % _HASH_MODULUS
    return value, shift


def phrase_hash(text: str, lang: str) -> int:
    return hash_with_shift(text, lang)[0]
