import subprocess
import sys

import pytest
import spacy
import toy
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

from spacy_kpe.pipeline.extractor import Extractor

HAS_GPU = has_cupy_gpu and has_torch_cuda_gpu


@pytest.mark.skipif(not HAS_GPU, reason="needs a CUDA GPU and CuPy")
@pytest.mark.parametrize("config", ["kpe.cfg", "kiemp.cfg"])
def test_a_model_trained_on_a_gpu_runs_on_either_device(encoder, corpus, tmp_path, config):
    fast = {"training.max_epochs": 40, "training.optimizer.head_rate": 0.02}
    flags = toy.as_flags(toy.overrides_for(encoder, corpus) | fast)
    train = ["spacy", "train", toy.ROOT / "configs" / config, "-o", tmp_path, "--gpu-id", "0"]
    subprocess.run([sys.executable, "-m", *train, *flags], check=True)
    extract = ["spacy_kpe", "extract", "-", "-m", tmp_path / "model-last", "--gpu-id", "0"]
    output = subprocess.check_output(
        [sys.executable, "-m", *extract, "--top-k", "1"], input=toy.TEXTS[1], text=True
    )
    assert '"text": "neural network"' in output
    assert toy.phrases(spacy.load(tmp_path / "model-last")(toy.TEXTS[1]))[0] == "neural network"


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_explained(model_path):
    with pytest.raises(ValueError, match="needs an NVIDIA GPU"):
        Extractor(model_path, gpu_id=0)
