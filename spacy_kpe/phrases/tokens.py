"""The part that a token can play in a phrase, judged by its text alone."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

from .identity import LETTER, UNSPACED, normalize, terms

# A longer run without a space is a blob: no phrase, and only its start is worth encoding.
MAX_WORD_CHARS = 64
# Chinese words average under two characters, so twelve characters hold five words with room.
WORDS_PER_UNSPACED_CHAR = 0.4

BLANK_LINE = regex.compile(r"(?>\r\n|[\n\r\x85\u2028])\s*?[\n\r\x85\u2028]|\u2029")
_INNER_BREAK = regex.compile(r"[()\[\]{}<>;!?\"|=。、\p{Cc}]|://|(?<!\d),|,(?!\d)|\.\.|--")
_STARTS_WITH_LETTER = regex.compile(rf"{LETTER}|\p{{M}}", regex.VERSION1)
_UNSPACED = regex.compile(UNSPACED)


class Role(Enum):
    WORD = auto()
    SPACE = auto()
    BLANK_LINE = auto()
    MARK = auto()  # punctuation, symbols and blobs


class TokenForm(NamedTuple):
    role: Role
    text: str  # as the encoder reads it
    opens_with_letter: bool = False
    closes_with_letter: bool = False


@lru_cache(2**16)
def token_form(raw: str) -> TokenForm:
    if BLANK_LINE.search(raw):
        return TokenForm(Role.BLANK_LINE, "")
    runs = normalize(raw).split()
    if not runs:
        return TokenForm(Role.SPACE, "")
    text = " ".join(run[:MAX_WORD_CHARS] for run in runs)
    is_blob = any(len(run) > MAX_WORD_CHARS for run in runs)
    is_padded = raw != raw.strip()
    if is_blob or is_padded or text in ("'s", "'S") or _INNER_BREAK.search(text) or not terms(text):
        return TokenForm(Role.MARK, text)
    return TokenForm(
        Role.WORD,
        text,
        opens_with_letter=bool(_STARTS_WITH_LETTER.match(text)),
        closes_with_letter=bool(_STARTS_WITH_LETTER.match(text[-1])),
    )


@lru_cache(2**16)
def word_weight(text: str) -> float:
    """How much of the limit on phrase length a word uses. A merged token holds several words."""
    unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
    if unspaced:
        return min(1.0, unspaced * WORDS_PER_UNSPACED_CHAR)
    return text.count(" ") + 1.0
