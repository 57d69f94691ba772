"""A loaded pipeline that turns batches of text into plain data, for jobs of any length."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import spacy
from spacy.tokens import Doc

from ..results import keyphrases
from .component import KeyphraseNgram

# Past this many words, the vocabulary stops growing: a batch's new words are freed after it.
MAX_LEXEMES = 100_000


class Extractor:
    def __init__(
        self,
        model: str | None = None,
        *,
        encoder: str | None = None,
        gpu_id: int = -1,
        max_chars: int | None = None,
        **settings: Any,
    ) -> None:
        if gpu_id >= 0:
            _use_gpu(gpu_id)
        if model is None:
            self.nlp = spacy.blank("en")
            config = {"model": {"tok2vec": {"name": encoder}}} if encoder else {}
            self.nlp.add_pipe("keyphrase_ngram", config=config)
        elif encoder:
            raise ValueError("--encoder is for the starter model; a saved pipeline has its own.")
        else:
            self.nlp = spacy.load(model)
        found = [pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, KeyphraseNgram)]
        if not found:
            raise ValueError(f"{model} has no keyphrase_ngram component: {self.nlp.pipe_names}.")
        self.component = found[0]
        settings = {k: tuple(v) if isinstance(v, list) else v for k, v in settings.items()}
        self.component.settings = replace(self.component.settings, **settings)
        self.component.settings.validate(self.component.model.settings.max_words)
        self.component.load_weights()
        self.nlp.max_length = max_chars or self.nlp.max_length

    def __call__(self, texts: list[str]) -> list[list[dict[str, Any]]]:
        """Each text's phrases as {"text", "score", "mentions"}, with character offsets."""
        is_full = len(self.nlp.vocab) > MAX_LEXEMES
        with self.nlp.memory_zone() if is_full else nullcontext():
            docs = self.nlp.pipe(texts, batch_size=max(len(texts), 1))
            return [self._plain(doc) for doc in docs]

    def _plain(self, doc: Doc) -> list[dict[str, Any]]:
        return [
            {
                "text": phrase.text,
                "score": phrase.score,
                "mentions": [[span.start_char, span.end_char] for span in phrase.mentions],
            }
            for phrase in keyphrases(doc, self.component.spans_key)
        ]


def _use_gpu(gpu_id: int) -> None:
    try:
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise ValueError(
            f"--gpu-id {gpu_id} needs an NVIDIA GPU, a CUDA build of torch and CuPy (the `cuda12` "
            f"or `cuda13` extra). Leave it out to use the CPU. The cause: {error}"
        ) from error
