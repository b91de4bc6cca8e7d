"""`verifier train`, with the tiny models standing in the hub's cache for the real ones."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from toy import GERMAN, SHARED, toy_text
from typer.testing import CliRunner

from verifier import Verifier
from verifier.cli import app
from verifier.runtime.base_models import GPT2, OPENAI_DETECTOR
from verifier.train import pipeline
from verifier.train.fused.recipe import ENCODERS, DefaultRecipe
from verifier.train.paper.recipe import PaperRecipe


@pytest.mark.parametrize(
    ("options", "recipe"),
    [
        ("", DefaultRecipe()),
        ("--recipe paper", PaperRecipe()),
        ("--texts 90 --epochs 3 --seed 7", DefaultRecipe(texts=90, epochs=3, seed=7)),
    ],
)
def test_options_change_only_what_they_name(options, recipe, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(pipeline, "train", lambda *arguments: calls.append(arguments))
    result = CliRunner().invoke(app, ["train", "a", "b", "--out", str(tmp_path), *options.split()])
    assert result.exit_code == 0
    [(corpora, _, given, *_)] = calls
    assert (list(map(str, corpora)), given) == (["a", "b"], recipe)


@pytest.mark.parametrize("option", ["--texts 0", "--epochs 0", "--seed -1", "--recipe other"])
def test_a_senseless_option_is_refused(option, tmp_path):
    result = CliRunner().invoke(app, ["train", "a", "--out", str(tmp_path), *option.split()])
    assert result.exit_code == 2
    assert option.split()[0] in result.output


def test_two_processes_under_torchrun_write_one_model(base_models, toy_corpus, tmp_path, monkeypatch):
    hub, out = tmp_path / "hub", tmp_path / "model"
    for real, tiny in zip((GPT2, OPENAI_DETECTOR), base_models, strict=True):
        repository = hub / f"models--{real.name.replace('/', '--')}"
        shutil.copytree(tiny.folder(), repository / "snapshots" / real.revision)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    options = "--recipe paper --texts 20 --epochs 1 --device cpu"
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    result = subprocess.run(
        [
            sys.executable,
            *launcher.split(),
            "-m",
            "verifier",
            "train",
            toy_corpus,
            "--out",
            out,
            *options.split(),
        ],
        env=os.environ | {"HF_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": "1", "GLOO_SOCKET_IFNAME": loopback},
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stderr
    assert (result.stderr.count("Stage 1 of"), result.stderr.count("Stage 2 of")) == (2, 1)
    manifest = json.loads((out / "manifest.json").read_text())
    assert manifest["training"]["authors"] == {"alpha": 8, "beta": 8}
    assert {file.name for file in out.iterdir()} == {"manifest.json", *manifest["checksums"]}
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub))
    assert 0 < Verifier.load(out, "cpu").compare(toy_text("alpha", 100), toy_text("human", 100)) < 1


@pytest.mark.parametrize(
    ("words", "option", "encoder"),
    [
        (SHARED, "", "openai-detector"),
        (GERMAN, "", "xlm-roberta"),
        (GERMAN, "openai-detector", "openai-detector"),
    ],
)
def test_the_encoder_follows_the_commonest_language(words, option, encoder, tmp_path, monkeypatch):
    rows = [{"text": toy_text(f, n, shared=words), "label": f} for f in ("human", "alpha") for n in range(25)]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    recipes = []
    monkeypatch.setattr(pipeline, "fit_default", lambda _, recipe, *rest: recipes.append(recipe) or ())
    monkeypatch.setattr(pipeline, "write_folder", lambda out: None)
    options = ["--out", str(tmp_path / "out"), *(["--encoder", option] if option else [])]
    CliRunner().invoke(app, ["train", str(tmp_path), *options], catch_exceptions=False)
    assert [recipe.extractor for recipe in recipes] == [ENCODERS[encoder]]
