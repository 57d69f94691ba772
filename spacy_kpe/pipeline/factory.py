"""Registers `keyphrase_ngram` and its default config."""

from collections.abc import Callable

from spacy.language import Language
from thinc.api import Config, Model

from ..evaluation.metrics import SCORE_NAMES
from ..model.architecture import NgramModel
from .component import KeyphraseNgram
from .settings import Settings

# The model block describes the starter weights.
DEFAULT_CONFIG = """
[component]
spans_key = "keyphrases"
top_k = 10
threshold = 0.0
min_words = 1
max_words = null
block = null
allow = null
nested = true
diversity = 0.0
max_length = null
int8 = false
weights = "starter"

[component.scorer]
@scorers = "spacy_kpe.Scorer.v1"

[component.model]
@architectures = "spacy_kpe.NgramModel.v1"
cnn_width = 256
hidden_width = 256
features = ["frequency", "position", "title", "capitals"]

[component.model.tok2vec]
@architectures = "spacy_kpe.WindowedTransformer.v1"
name = "sentence-transformers/all-MiniLM-L6-v2"

[component.model.objective]
@misc = "spacy_kpe.Objective.v1"
chunk = 1.0
listwise = 1.0
alpha = 0.1
"""


@Language.factory(
    "keyphrase_ngram",
    assigns=["doc.spans"],
    default_config=Config().from_str(DEFAULT_CONFIG)["component"],
    default_score_weights=dict.fromkeys(SCORE_NAMES) | {"kpe_f_5": 1.0, "kpe_f_10": 0.0},
)
def make_keyphrase_ngram(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    top_k: int,
    threshold: float,
    min_words: int,
    max_words: int | None,
    block: list[str] | None,
    allow: list[str] | None,
    nested: bool,
    diversity: float,
    max_length: int | None,
    int8: bool,
    weights: str | None,
    scorer: Callable | None,
) -> KeyphraseNgram:
    if not isinstance(model, NgramModel):
        raise ValueError(f"model must be a spacy_kpe.NgramModel.v1, but is {model.name!r}.")
    settings = Settings(
        top_k=top_k,
        threshold=threshold,
        min_words=min_words,
        max_words=max_words,
        block=tuple(block or ()),
        allow=None if allow is None else tuple(allow),
        nested=nested,
        diversity=diversity,
        max_length=max_length,
        int8=int8,
    )
    return KeyphraseNgram(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        settings=settings,
        weights=weights,
        scorer=scorer,
    )
