"""F1 of a model and of the unsupervised tools, on the same documents with the same scorer.

    python -m benchmarks.accuracy DATA [--corpora NAME ...] [--systems NAME ...] [--model PATH]

DATA holds the corpora as NAME.jsonl.gz. PyTextRank needs spaCy's en_core_web_sm.
"""

import argparse
import sys
from functools import cache
from itertools import accumulate
from pathlib import Path

from spacy_kpe.pipeline.extractor import Extractor

from . import baselines
from .common import load, ranked_by, score
from .measure import print_markdown

CORPORA = ["kp20k.test", "nus.test", "semeval.test", "krapivin.test", "inspec.test"]
CORPORA += ["duc.dev", "citeulike.dev"]
# KeyBERT embeds every n-gram, so running all its ranges on whole corpora would take an hour.
TRIAL_WORDS = {"KeyBERT": 10_000}


def make_systems(args):
    """Each system is a list of variants, of which the best on each corpus is reported."""
    extractor = cache(lambda int8: Extractor(args.model, int8=int8))
    return {
        "spacy-kpe": [lambda texts: ranked_by(extractor(False), texts)],
        "int8": [lambda texts: ranked_by(extractor(True), texts)],
        "YAKE": [lambda texts: baselines.yake(texts, args.lang)],
        "TF-IDF": [lambda texts, n=n: baselines.tfidf(texts, args.lang, n) for n in (1, 2, 3)],
        "PyTextRank": [baselines.textrank],
        "KeyBERT": [lambda texts, n=n: baselines.keybert(texts, (1, n)) for n in (1, 2, 3)],
    }


def opening(records, words):
    """The first documents, until they hold so many words."""
    before = accumulate((len(record.full_text.split()) for record in records), initial=0)
    return [record for record, count in zip(records, before, strict=False) if count < words]


def best_scores(name, variants, records, lang):
    def run(rank, records):
        return score(records, rank([record.full_text for record in records]), lang=lang)

    if name in TRIAL_WORDS:
        trial = [run(rank, opening(records, TRIAL_WORDS[name]))["kpe_f_5"] for rank in variants]
        print(f"{name}'s variants on trial:", *(f"{f1:.3f}" for f1 in trial), file=sys.stderr)
        variants = [variants[trial.index(max(trial))]]
    return max((run(rank, records) for rank in variants), key=lambda scores: scores["kpe_f_5"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    default = ["spacy-kpe", "YAKE", "TF-IDF", "PyTextRank", "KeyBERT"]
    parser.add_argument("--systems", nargs="+", choices=[*default, "int8"], default=default)
    parser.add_argument("--model", help="default: the starter")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--limit", type=int, help="the first so many documents of each corpus")
    args = parser.parse_args()
    systems = make_systems(args)

    def row(corpus):
        records = load(args.data, corpus, args.limit)
        results = (best_scores(name, systems[name], records, args.lang) for name in args.systems)
        cells = [f"{best['kpe_f_5']:.3f} / {best['kpe_f_10']:.3f}" for best in results]
        return [corpus, len(records), *cells]

    print_markdown(["F1@5 / F1@10", "Documents", *args.systems], map(row, args.corpora))


if __name__ == "__main__":
    main()
