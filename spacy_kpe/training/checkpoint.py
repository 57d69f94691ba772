"""What a killed run needs to go on: weights, optimizer moments and its place in the plan."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from spacy.language import Language
from thinc.api import Optimizer, get_current_ops, xp2torch

from ..atomic import replacing
from .optimizer import AdamW
from .state import optimizer_keys, thinc_weights, torch_buffers, torch_weights

FILE_NAME = "checkpoint.pt"
FORMAT_VERSION = 1


@dataclass
class Progress:
    step: int = 0  # steps done
    words: int = 0
    seconds: float = 0.0
    losses: dict[str, float] = field(default_factory=dict)  # since the last evaluation
    results: list[tuple[float, int]] = field(default_factory=list)  # (score, step)

    @property
    def best_step(self) -> int:
        """The earliest step with the best score."""
        return max(self.results, key=lambda result: result[0])[1]


def save_checkpoint(
    path: Path, run_id: str, nlp: Language, optimizer: Optimizer, progress: Progress
) -> None:
    weights = {k: v.detach() for k, v in (torch_weights(nlp) | torch_buffers(nlp)).items()}
    for label, (node, name) in thinc_weights(nlp).items():
        weights[label] = xp2torch(node.get_param(name))
    moments = {
        label: (xp2torch(optimizer.mom1[key]), xp2torch(optimizer.mom2[key]), updates)
        for label, key in optimizer_keys(nlp).items()
        if key in optimizer.mom1 and (updates := optimizer.nr_update[key])
    }
    state = {
        "format_version": FORMAT_VERSION,
        "run_id": run_id,
        "progress": asdict(progress),
        "weights": weights,
        "thinc_moments": moments,
        "torch_moments": optimizer.torch_state() if isinstance(optimizer, AdamW) else {},
    }
    with replacing(path) as temporary:
        torch.save(state, temporary)


def load_checkpoint(path: Path, run_id: str, nlp: Language, optimizer: Optimizer) -> Progress:
    state = torch.load(path, map_location="cpu", weights_only=True)
    if state["format_version"] > FORMAT_VERSION or state["run_id"] != run_id:
        raise ValueError(
            f"{path} belongs to an unfinished run with another config, corpus or version. Repeat "
            "that command to finish it, choose another --output, or delete the file to start anew."
        )
    with torch.no_grad():
        for label, weight in (torch_weights(nlp) | torch_buffers(nlp)).items():
            weight.copy_(state["weights"][label])
    for label, (node, name) in thinc_weights(nlp).items():
        node.set_param(name, node.ops.asarray_f(state["weights"][label].numpy()))
    keys, ops = optimizer_keys(nlp), get_current_ops()
    for label, (first, second, updates) in state["thinc_moments"].items():
        optimizer.mom1[keys[label]] = ops.asarray_f(first.numpy())
        optimizer.mom2[keys[label]] = ops.asarray_f(second.numpy())
        optimizer.nr_update[keys[label]] = updates
    progress = Progress(**state["progress"])
    if isinstance(optimizer, AdamW):
        optimizer.load_torch_state(state["torch_moments"])
    for _ in range(progress.step):
        optimizer.step_schedules()
    return progress
