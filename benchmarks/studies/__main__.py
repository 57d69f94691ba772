"""Run the studies, and write their tables and plots.

    python -m benchmarks.studies DATA [--study methods ...] [--work runs/studies]

DATA holds acm.train, acm.dev, inspec.train and inspec.dev as .jsonl.gz. Finished runs are kept
and a killed run resumes, so repeat the command to go on. Start it once per core to share the work.
"""

import argparse
import hashlib
import json
import shutil
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from spacy.cli.train import train

from ..common import ROOT, corpus_path
from .frozen_cache import cache_frozen_layers
from .report import write_report
from .runs import STUDIES

CONFIG = ROOT / "configs" / "kpe.cfg"


def result_path(work, run):
    """Studies that share a run share its result."""
    settings = json.dumps(run.overrides, sort_keys=True).encode()
    return work / f"{run.corpus}-{hashlib.sha256(settings).hexdigest()[:10]}-{run.seed}.json"


def train_once(run, data, result):
    output = result.with_suffix("")
    paths = {f"paths.{s}": str(corpus_path(data, f"{run.corpus}.{s}")) for s in ("train", "dev")}
    train(CONFIG, output, overrides=paths | {"system.seed": run.seed} | run.overrides)
    scores = json.loads((output / "model-best" / "meta.json").read_text())["performance"]
    result.write_text(json.dumps({"label": run.label, "seed": run.seed, "scores": scores}))
    shutil.rmtree(output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--study", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--work", type=Path, default=Path("runs/studies"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    cache_frozen_layers()
    for run in (run for study in args.study for run in STUDIES[study]):
        result = result_path(args.work, run)
        try:
            with FileLock(result.with_suffix(".lock"), blocking=False):
                if not result.exists():
                    print(f"{run.label}, seed {run.seed}", flush=True)
                    train_once(run, args.data, result)
        except Timeout:
            continue  # another process has this run

    write_report(args.work, lambda run: result_path(args.work, run))


if __name__ == "__main__":
    main()
