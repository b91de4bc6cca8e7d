import json
import shutil

import pytest
import torch

from verifier import Verifier, VerifierError
from verifier.runtime import base_models
from verifier.runtime.base_models import Pretrained
from verifier.runtime.folder import Manifest, ModelFolder, write_folder
from verifier.runtime.networks.encoders import load_encoder
from verifier.runtime.networks.gpt2 import load_gpt2


@pytest.fixture
def model(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "modèle copy")


def edit_manifest(model, **changes):
    file = model / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def truncate(file):
    file.write_bytes(file.read_bytes()[:-10])


def link_outside(model):
    outside = (model / "svm.safetensors").rename(model.parent / "svm.safetensors")
    (model / "svm.safetensors").symlink_to(outside)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: (model / "kernel.safetensors").unlink(), "kernel.safetensors is missing"),
        (lambda model: (model / "manifest.json").unlink(), "manifest.json is missing"),
        (lambda model: truncate(model / "lora.safetensors"), "truncated or altered"),
        (
            lambda model: shutil.copy(model / "svm.safetensors", model / "fusion.safetensors"),
            "truncated or altered",
        ),
        (lambda model: truncate(model / "manifest.json"), "not a valid manifest"),
        (lambda model: edit_manifest(model, format_version=99), "version 99.*upgrade verifier"),
        (lambda model: edit_manifest(model, settings={}), "invalid settings"),
        (lambda model: edit_manifest(model, checksums={"../x.safetensors": ""}), "not a valid manifest"),
        (link_outside, "outside the model folder"),
    ],
)
def test_a_damaged_folder_gets_one_clear_sentence(model, damage, message):
    damage(model)
    with pytest.raises(VerifierError, match=message):
        Verifier.load(model, "cpu")


def test_a_copy_has_the_same_fingerprint_and_is_readable_by_all(model, toy_verifier):
    assert ModelFolder.open(model).fingerprint == toy_verifier.fingerprint
    assert len({file.stat().st_mode for file in model.iterdir()}) == 1


def test_a_failed_write_leaves_no_model_and_can_be_repeated(tmp_path):
    def files():
        yield "first", {"x": torch.ones(1)}
        raise OSError("disk full")

    manifest = Manifest(recipe="default", seed=0, base_models=[], settings={})
    with pytest.raises(OSError, match="disk full"):
        write_folder(tmp_path, manifest, files())
    assert not list(tmp_path.iterdir())
    write_folder(tmp_path, manifest, [("first", {"x": torch.ones(1)})])
    assert ModelFolder.open(tmp_path).tensors("first")["x"].item() == 1


def test_base_weights_are_downloaded_only_when_absent(monkeypatch, tmp_path):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(base_models, "hf_hub_download", offline)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    base = Pretrained("someone/model", "a" * 40)
    with pytest.raises(VerifierError, match="run `verifier fetch`"):
        base.folder()

    snapshot = tmp_path / "models--someone--model" / "snapshots" / base.revision
    snapshot.mkdir(parents=True)
    for name in base_models.FILES:
        (snapshot / name).write_text("damaged")
    assert base.folder() == snapshot
    for load in (base.tokenizer, base.network, lambda: load_gpt2(base), lambda: load_encoder(base, 1)):
        with pytest.raises(VerifierError, match="cannot be loaded"):
            load()
