"""spacy-kpe evaluate"""

import json
import sys
from argparse import Namespace

from ..evaluation.metrics import CUTOFFS, Tally
from ..pipeline.extractor import Extractor
from .inputs import Inputs
from .models import extractor_arguments, results
from .terminal import print_table
from .writers import open_output


def run(args: Namespace) -> int:
    inputs = Inputs(args, args.inputs, require_gold=True)
    extractor = Extractor(**extractor_arguments(args))
    report = {}
    for corpus in args.inputs:
        tally = Tally(args.convention)
        for record, phrases in results(extractor, inputs.read(corpus), args.batch_size):
            ranked = [phrase["text"] for phrase in phrases]
            tally.add(
                record.full_text, record.keyphrases or (), ranked, lang=extractor.nlp.vocab.lang
            )
        if not tally.documents:
            raise ValueError(
                f"{corpus}: no document has a gold phrase that is present in its text, so there "
                "is nothing to score. Check the labels with `spacy-kpe inspect`."
            )
        report[corpus] = {"documents": tally.documents, **tally.scores()}

    as_json = json.dumps(report, indent=2) + "\n"
    if args.output is not None:
        with open_output(args.output) as file:
            file.write(as_json)
    if args.json:
        sys.stdout.write(as_json)
    else:
        _print_report(report, args.convention)
    return inputs.exit_status()


def _print_report(report: dict[str, dict[str, float]], convention: str) -> None:
    cutoffs = [*map(str, CUTOFFS), "m"]
    header = ["Corpus", "Docs", *(f"P@{k} R@{k} F1@{k}".upper() for k in cutoffs)]
    rows = [
        [corpus, scores["documents"]]
        + [" ".join(f"{scores[f'kpe_{metric}_{k}']:.3f}" for metric in "prf") for k in cutoffs]
        for corpus, scores in report.items()
    ]
    print_table(header, rows, sys.stdout, f"Present gold, {convention} convention")
