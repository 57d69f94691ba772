"""What an encoder hands to the heads, and the bridge from any spaCy tok2vec layer."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy_transformers.layers import TransformerListener
from thinc.api import Model, get_torch_default_device, torch2xp, xp2torch
from torch import Tensor

from ..phrases.words import Words


class Vectors(NamedTuple):
    words: Tensor  # the words of all documents, one after another
    docs: Tensor


def has_listener(model: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in model.walk())


def vectors_from_tok2vec(
    tok2vec: Model, batch: list[Words], is_train: bool
) -> tuple[Vectors, Callable[[], Any]]:
    """Read words off per-token arrays. Call the callback once torch has run its backward pass."""
    docs = [words.doc for words in batch]
    # A listener that gets nothing from upstream would return zeros.
    is_waiting = any(
        isinstance(node, TransformerListener) and not (is_train and node._outputs)
        for node in tok2vec.walk()
    )
    if is_waiting and any(getattr(doc._, "trf_data", None) is None for doc in docs):
        raise missing_transformer()
    arrays, backprop = tok2vec(docs, is_train)
    width = tok2vec.get_dim("nO")
    flat = tok2vec.ops.xp.concatenate([array.reshape(-1, width) for array in arrays])
    tokens = xp2torch(flat, requires_grad=is_train, device=get_torch_default_device())
    doc_starts = np.cumsum([0] + [len(doc) for doc in docs])
    rows = np.concatenate([w.token_starts + s for w, s in zip(batch, doc_starts, strict=False)])
    word_vectors = tokens[torch.as_tensor(rows, device=tokens.device)]
    if not word_vectors.any(dim=1).all():
        warnings.warn(
            "The shared encoder left some words without a vector, so phrases there may be missed. "
            "Give its get_spans a smaller window, or embed spacy_kpe.WindowedTransformer.v1.",
            stacklevel=2,
        )
    # Pooled token arrays have no [CLS], so the mean of the words stands in for it.
    parts = word_vectors.split([len(words) for words in batch])
    doc_vectors = torch.stack([part.sum(dim=0) / max(len(part), 1) for part in parts])

    def finish_backprop() -> Any:
        gradient = torch.zeros_like(tokens) if tokens.grad is None else tokens.grad
        return backprop([torch2xp(part) for part in gradient.split([len(doc) for doc in docs])])

    return Vectors(word_vectors, doc_vectors), finish_backprop


def missing_transformer() -> ValueError:
    return ValueError(
        "keyphrase_ngram listens to a shared transformer that did not run. Put the transformer "
        "component before it and keep it enabled. To train with the transformer frozen, list it "
        "in training.annotating_components as well as training.frozen_components."
    )
