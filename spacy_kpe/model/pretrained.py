"""A published encoder, from the hub, its cache or a folder."""

from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoModel, AutoTokenizer

_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def load_encoder(name: str, revision: str | None) -> tuple[Any, Any]:
    """The tokenizer and the torch module."""
    try:
        # With no network, asking the hub about a cached encoder stalls for minutes in retries.
        is_local = Path(name).is_dir() or all(
            isinstance(try_to_load_from_cache(name, file, revision=revision), str)
            for file in _FILES
        )
        source = {"revision": revision, "local_files_only": is_local}
        # Half-precision checkpoints do not run on a CPU.
        module = AutoModel.from_pretrained(
            name, dtype=torch.float32, adapter_kwargs=dict(source), **source
        )
        return AutoTokenizer.from_pretrained(name, **source), module
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not load the encoder {name!r}. Check the name, and connect to the Hugging "
            "Face hub once so that it is cached. With no network, copy the encoder to a folder "
            "and set model.tok2vec.name (on the command line, --encoder) to that folder."
            f"\nThe cause: {error}"
        ) from error
