"""Files to records."""

import gzip
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from spacy_kpe.corpus.records import CorpusError, ReadOptions, Record

DEFAULT_OPTIONS = ReadOptions()


def read_records(
    source: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    require_gold: bool = False,
    on_error: Callable[[CorpusError], None] | None = None,
) -> Iterator[Record]:
    if not Path(source).is_file():
        raise CorpusError(f"{source}: no such file or folder")
    with (gzip.open if str(source).endswith(".gz") else open)(source, "rt", encoding="utf-8") as f:
        for number, line in enumerate(f, 1):
            if line.strip():
                row, where = json.loads(line), f"{source}:{number}"
                gold = row.get("keyphrases")
                gold = None if gold is None else tuple(gold)
                yield Record(row.get("id", where), row.get("title", ""), row["text"], gold, where)
