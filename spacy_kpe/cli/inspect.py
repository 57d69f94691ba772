"""spacy-kpe inspect"""

import json
import sys
from argparse import Namespace

from ..corpus.examples import blank_pipeline
from ..corpus.overlap import DocumentIndex
from ..corpus.profile import profile_corpus
from .inputs import Inputs
from .terminal import print_table, visible


def run(args: Namespace) -> int:
    inputs = Inputs(args, [args.corpus, *filter(None, [args.other])], require_gold=True)
    nlp = blank_pipeline(args.lang, inputs.max_chars)
    other = None if args.other is None else DocumentIndex(inputs.read(args.other))
    profile = profile_corpus(nlp, inputs.read(args.corpus), other)
    if args.json:
        print(json.dumps(profile, indent=2))
        return inputs.exit_status()
    problems, samples = profile.pop("problems"), profile.pop("samples")
    rows = [
        [name.replace("_", " "), f"{value:,}", "; ".join(map(str, samples.get(name, ())))]
        for name, value in profile.items()
    ]
    print_table(["Measure", "Value", "For example"], rows, sys.stdout, args.corpus)
    for problem in problems or ["No problems found."]:
        print(visible(problem))
    return inputs.exit_status()
