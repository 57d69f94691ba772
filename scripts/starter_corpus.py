"""Choose the starter's training documents: python scripts/starter_corpus.py SOURCE TARGET COUNT"""

import gzip
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import srsly

# A document costs the same time whatever it teaches, so those with little gold are passed over.
MIN_PRESENT = 2
# Users' texts often have no title, and the model has to have met that.
UNTITLED_EVERY = 10


def choose(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for index, record in enumerate(records):
        if index % UNTITLED_EVERY == 0:
            record = record | {"title": ""}
        text = f"{record['title']}\n{record['text']}".lower()
        if sum(phrase.lower() in text for phrase in record["keyphrases"]) >= MIN_PRESENT:
            yield record


def main(source: str, target: str, count: str) -> None:
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        srsly.write_jsonl(target, islice(choose(map(srsly.json_loads, lines)), int(count) or None))


if __name__ == "__main__":
    main(*sys.argv[1:])
