"""The settings that choose what is returned. All can change on a trained pipeline."""

from dataclasses import dataclass

from ..checks import check_range
from ..phrases.identity import terms


@dataclass(frozen=True)
class Settings:
    """The defaults are in the factory's config."""

    top_k: int
    threshold: float
    min_words: int
    max_words: int | None
    block: tuple[str, ...]
    allow: tuple[str, ...] | None
    nested: bool
    diversity: float
    max_length: int | None
    int8: bool

    def validate(self, longest_phrase: int) -> None:
        check_range("top_k", self.top_k, 1)
        check_range("threshold", self.threshold, 0, 1)
        check_range("max_words", self.max_words, 1, longest_phrase)
        check_range("min_words", self.min_words, 1, self.max_words or longest_phrase)
        check_range("diversity", self.diversity, 0, 1)
        check_range("max_length", self.max_length, 1)
        for name, phrases in (("block", self.block), ("allow", self.allow or ())):
            if not isinstance(phrases, tuple) or not all(isinstance(p, str) for p in phrases):
                raise ValueError(f"{name} must be a list of strings, but is {phrases!r}.")
            for phrase in phrases:
                if not terms(phrase):
                    raise ValueError(f"Each of {name} needs a letter or digit; one is {phrase!r}.")
