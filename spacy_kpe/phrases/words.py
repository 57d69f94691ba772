"""A document as words, and the places between them that no phrase may cross."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import regex
from numpy.typing import NDArray
from spacy.tokens import Doc

from .tokens import Role, token_form, word_weight

MAX_TITLE_WORDS = 50

_COMPOUND_GAPS = frozenset({"-", "–", "/", "&", "_", "+", "·", "・", "'", "'s-", "- "})
_PHRASE_GAPS = frozenset({"", " ", "'s ", "'S ", " 's ", " & "})
_SENTENCE_END = regex.compile(r"[.!?。]")
_HONORIFICS = frozenset({"Dr.", "Mr.", "Mrs.", "Ms.", "Mt.", "Prof.", "St."})


class Link(IntEnum):
    """How a word follows the one before it."""

    SENTENCE = 0
    BREAK = 1
    SPACE = 2
    COMPOUND = 3


@dataclass(frozen=True)
class Words:
    """One entry per word. A word is a token with letters or digits, or a run of such tokens."""

    doc: Doc
    text: str  # the document as the encoder reads it: normalized, with single spaces
    forms: list[str]
    chars: NDArray[np.int64]  # where each word starts in `text`
    token_starts: NDArray[np.int64]
    token_ends: NDArray[np.int64]
    links: NDArray[np.int64]
    weights: NDArray[np.float64]
    title_length: int  # the words before the first blank line, if they are few enough

    def __len__(self) -> int:
        return len(self.forms)


def find_words(doc: Doc, max_tokens: int | None = None) -> Words:
    forms: list[str] = []
    gaps: list[str] = []  # what stands before each word
    starts: list[int] = []
    ends: list[int] = []
    gap, can_extend, title_length = "", False, 0
    for token in doc[:max_tokens]:
        form = token_form(token.text)
        if form.role is Role.WORD:
            # Tokenizers split "cannot", and the Chinese one splits Latin words into letters.
            if can_extend and not gap and form.opens_with_letter:
                forms[-1] += form.text
                ends[-1] = token.i + 1
            else:
                forms.append(form.text)
                gaps.append(gap)
                starts.append(token.i)
                ends.append(token.i + 1)
            gap, can_extend = "", form.closes_with_letter
        elif form.role is Role.MARK:
            if can_extend and not gap and _is_name_sign(doc, token.i):
                forms[-1] += form.text
                ends[-1] = token.i + 1
            else:
                gap += form.text
        elif form.role is Role.BLANK_LINE and forms:
            title_length = title_length or len(forms)
            # Most encoders drop line breaks, so they get a full stop in place of a blank line.
            gap = gap.rstrip() + (" " if _SENTENCE_END.search(gap) else ". ")
        is_spaced = token.whitespace_ or token.is_space
        if is_spaced and not gap.endswith(" "):
            gap += " "
    if gaps:
        gaps[0] = gaps[0].lstrip()
    links = [_link(forms, index, gaps[index]) for index in range(len(forms))]
    spans = [gap + form for gap, form in zip(gaps, forms, strict=True)]
    char_ends = np.cumsum([len(span) for span in spans], dtype=np.int64)
    is_title = title_length <= MAX_TITLE_WORDS and title_length < len(forms)
    return Words(
        doc=doc,
        text="".join(spans) + gap.rstrip(),
        forms=forms,
        chars=char_ends - np.array([len(form) for form in forms], dtype=np.int64),
        token_starts=np.array(starts, dtype=np.int64),
        token_ends=np.array(ends, dtype=np.int64),
        links=np.array(links, dtype=np.int64),
        weights=np.array([word_weight(form) for form in forms]),
        title_length=title_length if is_title else 0,
    )


def _is_name_sign(doc: Doc, index: int) -> bool:
    """Whether this token is the end of a name like C# or C++."""
    token = doc[index]
    if token.text.strip("+#"):
        return False
    is_last = token.whitespace_ or index + 1 == len(doc)
    return bool(is_last) or not token_form(doc[index + 1].text).opens_with_letter


def _link(forms: list[str], index: int, gap: str) -> Link:
    if index == 0:
        return Link.SENTENCE
    before, word = forms[index - 1], forms[index]
    if gap in _PHRASE_GAPS:
        if before.endswith(".") and not word[0].islower() and not _is_within_name(forms, index - 1):
            return Link.SENTENCE
        # French elision: "d'opinion" is one word.
        return Link.COMPOUND if not gap and before.endswith("'") else Link.SPACE
    if gap in _COMPOUND_GAPS or (gap == "." and before[-1].isdigit() and word[0].isdigit()):
        return Link.COMPOUND
    if gap == "' " and before.endswith("s"):
        return Link.SPACE
    return Link.SENTENCE if _SENTENCE_END.search(gap) else Link.BREAK


def _is_within_name(forms: list[str], index: int) -> bool:
    """Whether an abbreviation's full stop is that of "Dr. Lee" or "John F. Kennedy"."""
    is_initial = len(forms[index]) == 2 and index > 0 and forms[index - 1].istitle()
    return is_initial or forms[index] in _HONORIFICS
