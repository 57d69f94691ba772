"""The real commands, as a user types them."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
import toy


def python(*args, cwd, **environment):
    command = [sys.executable, *map(str, args)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    for name in ("assets", "configs"):
        shutil.copytree(toy.ROOT / name, tmp_path / name)
    shutil.copy(toy.ROOT / "project.yml", tmp_path)
    return tmp_path


def test_spacy_train_runs_the_recipe_on_the_sample(clone):
    """This one downloads the real encoder."""
    short = ["--training.max_steps", 2, "--corpora.dev.limit", 4]
    output = python("-m", "spacy", "train", "configs/kpe.cfg", "-o", "out", *short, cwd=clone)
    assert "keyphrase_ngram starts from the starter" in output
    assert "Training on 120 documents for 2 steps" in output
    assert spacy.load(clone / "out" / "model-best").meta["performance"]["kpe_f_5"] > 0


def test_the_all_workflow_gives_a_package_that_loads_offline(clone, encoder, corpus):
    overrides = toy.overrides_for(encoder, corpus)
    config = spacy.util.load_config(clone / "configs" / "kpe.cfg", overrides=overrides)
    config.to_disk(clone / "my toy.cfg")
    flags = ["--vars.config=my toy.cfg", f"--vars.train={corpus}", f"--vars.dev={corpus}"]
    output = python("-m", "spacy", "project", "run", "all", ".", *flags, cwd=clone)
    assert '{"id": 3, "keyphrases": [' in output
    assert json.loads((clone / "training" / "metrics.json").read_text())[corpus]["documents"] == 4

    (wheel,) = clone.glob("packages/*/dist/*.whl")
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", wheel, cwd=clone)
    (metadata,) = clone.glob("site/*.dist-info/METADATA")
    assert "spacy-kpe" in metadata.read_text().replace("_", "-")
    use = "import spacy; print(len(spacy.load('en_keyphrases')('river').spans['keyphrases']))"
    assert python("-c", use, cwd=clone, PYTHONPATH="site", HF_HUB_OFFLINE="1") == "1\n"


def test_the_wheel_holds_every_module_and_the_starter(tmp_path):
    shutil.copytree(toy.ROOT / "spacy_kpe", tmp_path / "spacy_kpe")
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(toy.ROOT / name, tmp_path)
    python("-m", "build", "--wheel", "--no-isolation", cwd=tmp_path)
    (wheel,) = tmp_path.glob("dist/*.whl")
    modules = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("spacy_kpe/**/*.py")}
    with zipfile.ZipFile(wheel) as archive:
        assert modules <= set(archive.namelist())
        assert archive.getinfo("spacy_kpe/weights/starter.safetensors").file_size <= 12_000_000
