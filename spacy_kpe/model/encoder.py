"""The embedded encoder: a spacy-transformers model that reads documents in wordpiece windows."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers import TransformerModel
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Model, get_torch_default_device
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ..checks import check_range
from ..phrases.words import Words
from . import adapter
from .int8 import Int8Encoder
from .pretrained import load_encoder
from .vectors import Vectors
from .windows import Window, WindowCutter, group_by_length

# A CPU pays for every padded position and is fastest while a sub-batch fits its cache.
CPU_BATCH_PIECES, CPU_PADDING = 1024, 48
GPU_BATCH_PIECES = 16384
# Past this many wordpieces in a training batch, activations are recomputed instead of kept.
CPU_KEPT_PIECES, GPU_KEPT_PIECES = 8192, 32768


@dataclass(frozen=True)
class EncoderSettings:
    name: str
    revision: str | None
    window: int
    truncate: bool
    adapter_rank: int
    frozen_layers: int
    train_embeddings: bool
    mixed_precision: bool


def build_windowed_transformer(
    name: str,
    revision: str | None = None,
    window: int = 512,
    truncate: bool = False,
    adapter_rank: int = 0,
    frozen_layers: int = 0,
    train_embeddings: bool = False,
    mixed_precision: bool = True,
) -> Model:
    """The `spacy_kpe.WindowedTransformer.v1` architecture. See docs/training.md."""
    check_range("window", window, 16)
    check_range("adapter_rank", adapter_rank, 0)
    check_range("frozen_layers", frozen_layers, 0)
    if train_embeddings and adapter_rank:
        raise ValueError(f"train_embeddings needs adapter_rank = 0, but that is {adapter_rank}.")
    return WindowedTransformer(
        EncoderSettings(
            name=name,
            revision=revision,
            window=window,
            truncate=truncate,
            adapter_rank=adapter_rank,
            frozen_layers=frozen_layers,
            train_embeddings=train_embeddings,
            mixed_precision=mixed_precision,
        )
    )


class MergingShim(HFShim):
    """Saves an adapter merged into the encoder, so that loading needs neither peft nor the hub."""

    def to_bytes(self) -> bytes:
        plain = copy.copy(self)
        if self._model is not None:
            plain._model = adapter.without_adapter(self._model)
        return HFShim.to_bytes(plain)


class WindowedTransformer(Model):
    """Its output stays on torch's graph, so the heads' backward pass reaches the encoder."""

    def __init__(self, settings: EncoderSettings) -> None:
        transformer = TransformerModel(settings.name, get_doc_spans)
        transformer.layers[0].shims[0] = MergingShim(HFObjects(None, None, None, {}, {}))
        super().__init__(
            "windowed-transformer",
            _forward,
            init=_init,
            layers=[transformer],
            dims={"nO": None},
            attrs={"dropout_rate": 0.0},
        )
        self.settings = settings
        self.reset()

    def reset(self) -> None:
        """Forget what was derived from the transformer, before another one is read in."""
        self.is_prepared = False
        self.int8: Int8Encoder | None = None
        self._cutter: WindowCutter | None = None

    @property
    def module(self) -> Any:
        return self.layers[0].transformer  # type: ignore[attr-defined]

    @property
    def cutter(self) -> WindowCutter:
        if self._cutter is None:
            tokenizer = self.layers[0].tokenizer  # type: ignore[attr-defined]
            positions = getattr(self.module.config, "max_position_embeddings", self.settings.window)
            size = min(self.settings.window, tokenizer.model_max_length, positions)
            self._cutter = WindowCutter(tokenizer, size)
        return self._cutter

    def load_pretrained(self, revision: str | None = None) -> None:
        if self.module is not None:
            return
        tokenizer, module = load_encoder(self.settings.name, self.settings.revision or revision)
        # tokenizer.json holds the whole vocabulary; the shim would look for a second copy.
        vars(tokenizer).pop("vocab_file", None)
        module.to(get_torch_default_device())
        transformer = self.layers[0]
        transformer.attrs["set_transformer"](transformer, HFObjects(tokenizer, module, None))
        self.set_dim("nO", module.config.hidden_size)

    def prepare_training(self) -> None:
        if not self.is_prepared:
            adapter.choose_trainable(
                self.module,
                adapter_rank=self.settings.adapter_rank,
                frozen_layers=self.settings.frozen_layers,
                train_embeddings=self.settings.train_embeddings,
            )
            self.is_prepared = True


def _init(model: WindowedTransformer, X: Any = None, Y: Any = None) -> None:
    model.load_pretrained()


def _forward(
    model: WindowedTransformer, batch: list[Words], is_train: bool
) -> tuple[Vectors, Callable]:
    module = model.module
    if module.training != is_train:
        module.train(is_train)
    if is_train:
        model.int8 = None  # the copy would go stale
        for layer in module.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = model.attrs["dropout_rate"]
    per_doc = [model.cutter.cut(words) for words in batch]
    windows = [window for doc_windows in per_doc for window in doc_windows]
    on_gpu = module.device.type == "cuda"
    # bfloat16 has the range of float32, so its gradients need no loss scaling.
    mixed = on_gpu and model.settings.mixed_precision and torch.cuda.is_bf16_supported(False)
    with torch.set_grad_enabled(is_train), torch.autocast("cuda", torch.bfloat16, enabled=mixed):
        rows = (
            model.int8.encode(module, windows) if model.int8 else _encode(module, windows, is_train)
        )
    nothing = torch.zeros((0, model.get_dim("nO")), device=module.device)
    summaries = torch.cat([nothing] + [row[:1] for row in rows]).split(list(map(len, per_doc)))
    vectors = Vectors(
        words=torch.cat([nothing] + [row[1:] for row in rows]),
        docs=torch.stack([part.sum(dim=0) / max(len(part), 1) for part in summaries]),
    )
    return vectors, lambda d_vectors: []


def _encode(module: Any, windows: list[Window], is_train: bool) -> list[Tensor]:
    """The wanted vectors of each window."""
    lengths = [len(window.ids) for window in windows]
    on_gpu = module.device.type == "cuda"
    limits = (GPU_BATCH_PIECES, GPU_BATCH_PIECES) if on_gpu else (CPU_BATCH_PIECES, CPU_PADDING)
    recompute = is_train and sum(lengths) > (GPU_KEPT_PIECES if on_gpu else CPU_KEPT_PIECES)

    def run(ids: Tensor, mask: Tensor, wanted: Tensor) -> Tensor:
        hidden = module(input_ids=ids, attention_mask=mask).last_hidden_state
        return hidden.flatten(0, 1).index_select(0, wanted).float()

    rows: dict[int, Tensor] = {}
    for group in group_by_length(lengths, *limits):
        longest = lengths[group[0]]
        mask = np.arange(longest) < np.array([lengths[index] for index in group])[:, None]
        ids = np.full(mask.shape, module.config.pad_token_id or 0)
        ids[mask] = np.concatenate([windows[index].ids for index in group])
        wanted = [windows[index].wanted + row * longest for row, index in enumerate(group)]
        arrays = (ids, mask.astype(np.int64), np.concatenate(wanted))
        inputs = [torch.as_tensor(array, device=module.device) for array in arrays]
        output = checkpoint(run, *inputs, use_reentrant=False) if recompute else run(*inputs)
        rows.update(zip(group, output.split(list(map(len, wanted))), strict=True))
    return [rows[index] for index in range(len(windows))]
