"""Which n-grams read as fragments: "of the", "died after two", the "print double" of a compound."""

import numpy as np
from numpy.typing import NDArray

from .candidates import Candidates
from .words import Link

# spaCy's stop lists will not do: they hold "call", "name", "side" and "first".
# These may stand inside a phrase ("quality of service"), but not at either end.
_LINKING = "a an and as at by for from in of on or per the to via vs vs. with without"
# These are out of place anywhere in a phrase.
_CLAUSAL = """
about after again also although am any are aren't be because been before being between both but
can can't cannot could couldn't did didn't do does doesn't don't during each either every had has
have having he her here him his how however i i'd i'll i'm i've if into is isn't it its just may me
might must my neither nor not onto our really shall she should since so some such than that their
them then there these they this those though through thus too until upon us very was wasn't we we're
we've were what when where whether which while who whom whose why will won't would yet you you're
your
"""
LINKING_WORDS = {"en": frozenset(_LINKING.split())}
CLAUSAL_WORDS = {"en": frozenset(_CLAUSAL.split())}


def looks_like_fragment(candidates: Candidates) -> NDArray[np.bool_]:
    """For each mention. Only the test for a cut compound applies outside English."""
    words = candidates.words
    lang = words.doc.lang_
    in_compound = np.append(words.links == Link.COMPOUND, False)
    is_free = ~(in_compound[:-1] | in_compound[1:])
    # Capitals tell "WHO" and "IT" from "who" and "it".
    plain = ["" if len(form) > 1 and form.isupper() else form.lower() for form in words.forms]

    def among(listed: frozenset[str]) -> NDArray[np.bool_]:
        return is_free & np.array([form in listed for form in plain], dtype=bool)

    is_linking = among(LINKING_WORDS.get(lang, frozenset()))
    clausal_before = np.append(0, np.cumsum(among(CLAUSAL_WORDS.get(lang, frozenset()))))
    first, end = candidates.starts, candidates.starts + candidates.sizes
    is_elided = np.array([False] + [form.endswith("'") for form in words.forms])
    return (
        is_linking[first]
        | is_linking[end - 1]
        | (clausal_before[end] > clausal_before[first])
        | (in_compound[first] & ~is_elided[first])
        | in_compound[end]
    )
