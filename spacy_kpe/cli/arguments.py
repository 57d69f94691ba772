"""Every command's arguments."""

from argparse import ArgumentParser, BooleanOptionalAction
from importlib.metadata import version
from pathlib import Path

READ_OPTIONS = {
    "input_format": "the format, where the file's ending does not tell it",
    "id_field": "the field or column with the id",
    "title_field": "the field or column with the title ('' for none)",
    "text_field": "the field or column with the text",
    "keyphrases_field": "the field or column with the gold phrases",
    "delimiter": "what separates a table's cells, such as ';' or tab",
    "separator": "what separates keywords within a cell",
    "encoding": "the text encoding (default: utf-8)",
    "columns": "comma-separated column names, for a table without a header",
    "quote": "a table's quotation mark, or none",
    "spans_key": "the span group with the gold, in .spacy files (default: keyphrases)",
}


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="spacy-kpe", description="Keyphrase extraction with spaCy.")
    parser.add_argument("--version", action="version", version=version("spacy-kpe"))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        _add_reading(subparser)
        return subparser

    extract = command("extract", "Extract keyphrases from files, folders or standard input.")
    extract.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, a folder or -")
    extract.add_argument("--output", "-o", type=Path, help="default: standard output")
    extract.add_argument(
        "--format",
        choices=["jsonl", "csv", "html", "table", "parquet"],
        help="default: by the output's ending; a table on a terminal; else jsonl",
    )
    _add_model(extract)
    ray = extract.add_argument_group("Ray Data")
    ray.add_argument("--ray", action="store_true", help="write shards to the folder --output")
    ray.add_argument("--ray-address", help="join this cluster; default: start a local Ray")
    ray.add_argument("--workers", type=int, help="default: one per CPU, or per GPU with --gpu-id")

    evaluate = command("evaluate", "Score a model on labelled corpora.")
    evaluate.add_argument("inputs", nargs="+", metavar="CORPUS")
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of a table")
    evaluate.add_argument("--output", "-o", type=Path, help="also write the JSON to this file")
    evaluate.add_argument("--convention", choices=["stemmed", "openkp"], default="stemmed")
    _add_model(evaluate)

    inspect = command("inspect", "Check a corpus's labels before training on it.")
    inspect.add_argument("corpus", metavar="CORPUS")
    inspect.add_argument("other", nargs="?", metavar="OTHER", help="count documents shared with it")
    inspect.add_argument("--json", action="store_true", help="print JSON instead of a table")

    convert = command("convert", "Convert a corpus to a .spacy file.")
    convert.add_argument("corpus", metavar="CORPUS")
    convert.add_argument("output", type=Path, metavar="OUTPUT")
    convert.add_argument("--mask", type=float, default=0.0, help="share of the gold to remove")
    convert.add_argument("--seed", type=int, default=0, help="the seed for --mask")
    for subparser in (inspect, convert):
        subparser.add_argument("--lang", default="en", help="spaCy's language code (default: en)")
    return parser


def _add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    for name, summary in READ_OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar="TEXT", help=summary)
    group.add_argument(
        "--skip-errors", action="store_true", help="report bad records, go on, and exit with 3"
    )
    group.add_argument(
        "--max-chars", type=int, metavar="N", help="refuse longer documents (default: 1,000,000)"
    )


def _add_model(parser: ArgumentParser) -> None:
    model = parser.add_argument_group("model")
    model.add_argument("--model", "-m", help="a trained pipeline (default: the starter model)")
    model.add_argument("--encoder", help="a folder with the starter's base encoder")
    model.add_argument("--gpu-id", type=int, default=-1, help="default: -1, the CPU")
    model.add_argument("--batch-size", type=int, default=64, metavar="N")
    group = parser.add_argument_group("settings (default: the model's own)")
    group.add_argument("--top-k", type=int, metavar="N", help="most phrases returned")
    group.add_argument("--threshold", type=float, help="lowest score returned")
    group.add_argument("--min-words", type=int, metavar="N")
    group.add_argument("--max-words", type=int, metavar="N")
    group.add_argument("--block", action="append", metavar="PHRASE", help="never return this")
    group.add_argument("--allow", action="append", metavar="PHRASE", help="return only these")
    group.add_argument("--block-file", type=Path, metavar="FILE", help="a phrase on each line")
    group.add_argument("--allow-file", type=Path, metavar="FILE", help="a phrase on each line")
    group.add_argument(
        "--nested", action=BooleanOptionalAction, help="keep phrases nested with a better one"
    )
    group.add_argument("--diversity", type=float, help="0 to 1: trade score for variety")
    group.add_argument("--max-length", type=int, metavar="N", help="read only the first N tokens")
    group.add_argument("--int8", action=BooleanOptionalAction, help="faster 8-bit CPU inference")
