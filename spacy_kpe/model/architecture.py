"""The Thinc model: an encoder and the n-gram network, from candidates to scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim, get_torch_default_device
from torch import Tensor

from ..checks import check_choice, check_range
from ..phrases.candidates import MAX_PARTS, MAX_WORDS, Candidates, find_candidates
from ..phrases.features import FEATURES
from ..phrases.words import find_words
from .batch import MentionBatch
from .encoder import WindowedTransformer
from .int8 import Int8Encoder
from .network import NetworkSettings, NgramNetwork
from .objective import Objective
from .vectors import Vectors, vectors_from_tok2vec


@dataclass(frozen=True)
class Scores:
    batch: MentionBatch
    outputs: dict[str, Tensor]
    vectors: Vectors


def build_ngram_model(
    tok2vec: Model,
    objective: Any,
    max_words: int = MAX_WORDS,
    cnn_width: int = 256,
    hidden_width: int = 256,
    features: list[str] = ["frequency", "position", "title", "capitals"],  # noqa: B006
    long_text_prior: bool = True,
) -> Model:
    """The `spacy_kpe.NgramModel.v1` architecture. See docs/training.md."""
    if not isinstance(objective, Objective):
        raise ValueError(f"objective must be a spacy_kpe.Objective.v1 block, but is {objective!r}.")
    check_range("model.max_words", max_words, 1, MAX_PARTS)
    check_range("cnn_width", cnn_width, 1)
    check_range("hidden_width", hidden_width, 0)
    for feature in features:
        check_choice("Each of features", feature, FEATURES)
    settings = NetworkSettings(
        objective, max_words, cnn_width, hidden_width, tuple(features), long_text_prior
    )
    return NgramModel(tok2vec, settings)


class NetworkShim(PyTorchShim):
    """Holds the network, which cannot be built until the encoder's width is known."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(None)
        self.settings = settings

    def build(self, input_width: int) -> None:
        self._model = NgramNetwork(input_width, self.settings).to(get_torch_default_device())

    def to_bytes(self) -> bytes:
        if self._model is None:
            return b""
        state = safetensors.torch.save(self._model.state_dict())
        return srsly.msgpack_dumps({"input_width": self._model.input_width, "state": state})

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        if bytes_data:
            message: Any = srsly.msgpack_loads(bytes_data)
            self.build(message["input_width"])
            self._model.load_state_dict(safetensors.torch.load(message["state"]))
        return self


class NgramModel(Model):
    def __init__(self, tok2vec: Model, settings: NetworkSettings) -> None:
        super().__init__(
            "keyphrase-ngram",
            _forward,
            init=_init,
            layers=[tok2vec],
            refs={"tok2vec": tok2vec},
            shims=[NetworkShim(settings)],
            attrs={"dropout_rate": 0.0},
        )
        self.settings = settings

    @property
    def network(self) -> NgramNetwork:
        return self.shims[0]._model

    @property
    def is_built(self) -> bool:
        return self.shims[0]._model is not None

    @property
    def encoder(self) -> WindowedTransformer | None:
        """The embedded transformer, or None where another layer supplies the vectors."""
        tok2vec = self.layers[0]
        return tok2vec if isinstance(tok2vec, WindowedTransformer) else None

    def use_int8(self, wanted: bool) -> None:
        if self.encoder is not None:
            self.encoder.int8 = (self.encoder.int8 or Int8Encoder()) if wanted else None
        elif wanted:
            raise ValueError("int8 needs the embedded encoder, spacy_kpe.WindowedTransformer.v1.")

    def candidates(self, doc: Doc, max_tokens: int | None = None) -> Candidates:
        words = find_words(doc, max_tokens)
        if self.encoder is not None and self.encoder.settings.truncate:
            readable = self.encoder.cutter.words_in_first_window(words)
            if readable < len(words):
                words = find_words(doc, int(words.token_starts[readable]))
        return find_candidates(words, self.settings.max_words)


def _init(model: NgramModel, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.layers[0]
    tok2vec.initialize(X=X)
    model.shims[0].build(tok2vec.get_dim("nO"))  # type: ignore[attr-defined]


def _forward(model: NgramModel, batch: list[Candidates], is_train: bool) -> tuple[Scores, Callable]:
    words = [candidates.words for candidates in batch]
    finish_backprop: Callable[[], Any] = list
    if model.encoder is not None:
        vectors, _ = model.encoder(words, is_train)
    else:
        vectors, finish_backprop = vectors_from_tok2vec(model.layers[0], words, is_train)
    network = model.network.train(is_train)
    network.dropout.p = model.attrs["dropout_rate"]
    mentions = MentionBatch.build(batch, model.settings.features, vectors.words.device)
    with torch.set_grad_enabled(is_train):
        outputs = network(vectors, mentions)

    def backprop(d_outputs: dict[str, Tensor]) -> Any:
        if d_outputs:
            torch.autograd.backward([outputs[name] for name in d_outputs], list(d_outputs.values()))
        return finish_backprop()

    return Scores(mentions, outputs, vectors), backprop
