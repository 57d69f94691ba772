"""spacy-kpe extract"""

import sys
from argparse import Namespace
from itertools import chain

from ..pipeline.extractor import Extractor
from .inputs import Inputs
from .models import extractor_arguments, results
from .shards import extract_on_ray
from .writers import WRITERS, open_output

FORMAT_OF_ENDING = {".csv": "csv", ".htm": "html", ".html": "html", ".parquet": "parquet"}


def run(args: Namespace) -> int:
    inputs = Inputs(args, args.inputs, require_gold=False)
    records = chain.from_iterable(map(inputs.read, args.inputs))
    output_format = args.format or _default_format(args)
    if args.ray or args.ray_address:
        extract_on_ray(records, args, output_format)
        return inputs.exit_status()
    if output_format not in WRITERS or args.workers is not None:
        raise ValueError("Parquet output and --workers need --ray.")
    with open_output(args.output) as file:
        extractor = Extractor(**extractor_arguments(args))
        WRITERS[output_format](results(extractor, records, args.batch_size), file)
    return inputs.exit_status()


def _default_format(args: Namespace) -> str:
    if args.output is not None:
        return FORMAT_OF_ENDING.get(args.output.suffix.lower(), "jsonl")
    return "table" if sys.stdout.isatty() else "jsonl"
