"""Tables and plots of the runs that have finished."""

import json
from collections import defaultdict
from statistics import mean

from matplotlib.figure import Figure

from .runs import MODEL, STUDIES

METRICS = {"kpe_f_5": "F1@5", "kpe_f_10": "F1@10"}


def spread(values):
    """The mean, and half the range over the seeds."""
    return mean(values), (max(values) - min(values)) / 2


def table(results):
    rows = defaultdict(list)
    for run, scores in results:
        rows[run.label].append(scores)
    lines = [f"| Run | Seeds | {' | '.join(METRICS.values())} |", "|---|---|---|---|"]
    for label, seeds in rows.items():
        form = "{:.3f} ± {:.3f}" if len(seeds) > 1 else "{:.3f}"
        cells = [form.format(*spread([scores[name] for scores in seeds])) for name in METRICS]
        lines.append(f"| {label} | {len(seeds)} | {' | '.join(cells)} |")
    return "\n".join(lines)


def plot(study, results, path):
    def place(run):
        """(series, x)"""
        alpha = run.overrides.get(f"{MODEL}.objective.alpha")
        if study == "masking":
            return f"α = {alpha}", run.overrides["corpora.train.mask"]
        return ("", alpha) if study == "alpha" else ("", run.label)

    series = defaultdict(lambda: defaultdict(list))
    for run, scores in results:
        name, x = place(run)
        series[name][x].append(scores["kpe_f_5"])
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    x_label = {"masking": "share of the gold masked", "alpha": "α"}.get(study)
    for name, points in series.items():
        means, errors = zip(*map(spread, points.values()), strict=True)
        if x_label:
            axes.errorbar(list(points), means, errors, fmt="o-", capsize=3, label=name)
        else:
            axes.errorbar(means, list(points), xerr=errors, fmt="o", capsize=3)
    axes.set(xlabel=x_label or "F1@5", ylabel="F1@5" if x_label else "")
    axes.set_xscale("log" if study == "alpha" else "linear")
    axes.grid(alpha=0.3)
    if len(series) > 1:
        axes.legend()
    figure.savefig(path, dpi=110)


def write_report(work, result_path):
    sections = []
    for study, runs in STUDIES.items():
        done = [run for run in runs if result_path(run).exists()]
        results = [(run, json.loads(result_path(run).read_text())["scores"]) for run in done]
        if results:
            sections.append(f"## {study} ({len(done)} of {len(runs)} runs)\n\n{table(results)}\n")
            plot(study, results, work / f"{study}.png")
    (work / "tables.md").write_text("\n".join(sections), encoding="utf-8")
    print("\n".join(sections))
