import pytest
import spacy
import torch
import toy
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # toy models are too small to share out


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return toy.save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return toy.write_corpus(tmp_path_factory.mktemp("corpus") / "toy.jsonl")


@pytest.fixture(scope="session")
def model_path(encoder, tmp_path_factory):
    """A pipeline that has learnt the toy corpus by heart."""
    path = tmp_path_factory.mktemp("model")
    toy.fit(toy.blank_with(toy.config_for(encoder)), steps=80).to_disk(path)
    return str(path)


@pytest.fixture(scope="session")
def trained(model_path):
    return spacy.load(model_path)


@pytest.fixture
def load(model_path):
    return lambda **config: spacy.load(
        model_path, config={"components": {"keyphrase_ngram": config}}
    )
