"""What several benchmarks need."""

from itertools import islice
from pathlib import Path

from spacy_kpe.corpus.reading import read_records
from spacy_kpe.evaluation.metrics import Tally

ROOT = Path(__file__).parents[1]


def corpus_path(data, name):
    return data / f"{name}.jsonl.gz"


def load(data, name, limit=None):
    return list(islice(read_records(corpus_path(data, name), require_gold=True), limit))


def score(records, ranked, *, lang="en", convention="stemmed"):
    tally = Tally(convention)
    for record, phrases in zip(records, ranked, strict=True):
        tally.add(record.full_text, record.keyphrases, phrases, lang=lang)
    return tally.scores()


def print_markdown(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(f'{c:.3f}' if isinstance(c, float) else str(c) for c in row)} |")
