"""What reading a file takes and gives: options, records and one kind of error."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc


class CorpusError(ValueError):
    """Input that cannot be read. The message names the place, the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Record:
    """One document. `keyphrases` is None where the input has no gold."""

    id: str | int
    title: str
    text: str
    keyphrases: tuple[str, ...] | None
    location: str
    doc: Doc | None = None

    @property
    def full_text(self) -> str:
        """The string that offsets point into."""
        return f"{self.title}\n\n{self.text}" if self.title else self.text


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. None means: work it out from the file."""

    input_format: str | None = None
    id_field: str | None = None
    title_field: str | None = None
    text_field: str | None = None
    keyphrases_field: str | None = None
    delimiter: str | None = None
    separator: str | None = None
    encoding: str = "utf-8"
    spans_key: str = "keyphrases"
