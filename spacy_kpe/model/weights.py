"""Small weight files: an adapter for a base encoder, and the network above it."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from . import adapter
from .architecture import NgramModel

STARTER = "starter"
AUTO = "auto"  # the starter where it fits, and else the base encoder
FORMAT = "1"

_FIX = "To start from the base encoder instead, set weights to null (None in Python)."


class MisfitError(ValueError):
    """Sound weights, for another encoder or network."""


@dataclass(frozen=True)
class Lineage:
    """How an encoder's weights derive from a published one."""

    encoder: str
    revision: str
    fingerprint: str
    lang: str
    factors: adapter.Factors


def base_lineage(model: NgramModel, lang: str) -> Lineage | None:
    if model.encoder is None:
        return None
    settings, module = model.encoder.settings, model.encoder.module
    return Lineage(settings.name, settings.revision or "", adapter.fingerprint(module), lang, {})


def load_weights(model: NgramModel, name: str) -> Lineage:
    """Load the base encoder, merge the adapter into it, and fill the network."""
    if model.encoder is None:
        raise MisfitError(f"The weights {name!r} need the embedded encoder that they adapt. {_FIX}")
    path = files("spacy_kpe") / "weights" / "starter.safetensors" if name == STARTER else Path(name)
    try:
        with safe_open(str(path), framework="pt") as file:
            about = file.metadata() or {}
            tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise ValueError(
            f"weights must be {STARTER!r}, {AUTO!r}, null or the path of an adapter.safetensors "
            f"file, but is {name!r}: {error}"
        ) from error
    if about.get("spacy_kpe_format") != FORMAT:
        raise ValueError(f"{name!r} is not a weights file that this version of spacy-kpe can read.")

    is_named = model.encoder.settings.name == about["encoder"]
    model.encoder.load_pretrained(about["revision"] if is_named and about["revision"] else None)
    if adapter.fingerprint(model.encoder.module) != about["fingerprint"]:
        raise MisfitError(
            f"The weights {name!r} were trained on the encoder {about['encoder']!r}, and do not "
            f"fit {model.encoder.settings.name!r}. {_FIX}"
        )
    model.initialize()
    state = {k.removeprefix("network."): v for k, v in tensors.items() if k.startswith("network.")}
    try:
        model.network.load_state_dict(state)
    except RuntimeError as error:
        raise MisfitError(f"The weights {name!r} do not fit this model. {_FIX}\n{error}") from error
    layers = [key.removeprefix("down.") for key in tensors if key.startswith("down.")]
    factors = {layer: (tensors[f"down.{layer}"], tensors[f"up.{layer}"]) for layer in layers}
    adapter.merge_factors(model.encoder.module, factors)
    return Lineage(
        about["encoder"], about["revision"], about["fingerprint"], about["lang"], factors
    )


def load_starter_if_it_fits(model: NgramModel, lang: str) -> Lineage | None:
    """A misfit is found before the merge, so it leaves the encoder as published."""
    if lang != "en":
        return None
    try:
        return load_weights(model, STARTER)
    except MisfitError:
        return None


def export_weights(model: NgramModel, lineage: Lineage, lang: str) -> bytes | None:
    """The model as a weights file, or None unless an adapter is all that the encoder trains."""
    trained = adapter.trained_factors(model.encoder.module) if model.encoder is not None else {}
    if not trained:
        return None
    tensors = {f"network.{name}": value for name, value in model.network.state_dict().items()}
    for layer, (down, up) in adapter.stack_factors(lineage.factors, trained).items():
        tensors |= {f"down.{layer}": down, f"up.{layer}": up}
    about = {
        "spacy_kpe_format": FORMAT,
        "encoder": lineage.encoder,
        "revision": lineage.revision,
        "fingerprint": lineage.fingerprint,
        "lang": lang,
    }
    return save(tensors, about)
