"""F1 of a model and of the unsupervised tools, on the same documents with the same scorer.

    python -m benchmarks.accuracy DATA [--corpora NAME ...] [--systems NAME ...] [--model PATH]

DATA holds the corpora as NAME.jsonl.gz. PyTextRank needs spaCy's en_core_web_sm.
"""

import argparse
from functools import cache
from pathlib import Path

from spacy_kpe.pipeline.extractor import Extractor

from . import baselines
from .common import load, ranked_by, score
from .measure import print_markdown

CORPORA = ["kp20k.test", "nus.test", "semeval.test", "krapivin.test", "inspec.test"]
CORPORA += ["duc.dev", "citeulike.dev"]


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
        texts = [record.full_text for record in records]
        cells = []
        for name in args.systems:
            variants = [score(records, rank(texts), lang=args.lang) for rank in systems[name]]
            best = max(variants, key=lambda scores: scores["kpe_f_5"])
            cells.append(f"{best['kpe_f_5']:.3f} / {best['kpe_f_10']:.3f}")
        return [corpus, len(records), *cells]

    print_markdown(["F1@5 / F1@10", "Documents", *args.systems], map(row, args.corpora))


if __name__ == "__main__":
    main()
