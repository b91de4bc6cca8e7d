"""`verifier fetch` against a made-up hub, whose cache is laid out as the real one's."""

import hashlib
from types import SimpleNamespace

import pytest

from verifier.errors import VerifierError
from verifier.runtime import base_models
from verifier.runtime.base_models import FILES, Pretrained

BASE = Pretrained("someone/model", "a" * 40)
CONTENT = dict(zip(FILES, (b"", b"hello\n", b"weights"), strict=True))
# The first two are what git hash-object gives.
CHECKSUMS = {
    "config.json": "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "tokenizer.json": "ce013625030ba8dba906f756967f9e9ca394464a",
    "model.safetensors": hashlib.sha256(b"weights").hexdigest(),
}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    folder = tmp_path / "models--someone--model"
    hub = SimpleNamespace(snapshot=folder / "snapshots" / BASE.revision, links=True, content=dict(CONTENT))
    hub.snapshot.mkdir(parents=True)
    (folder / "blobs").mkdir()

    def download(name, file, revision, force_download=False):
        path = hub.snapshot / file
        if hub.links and not path.is_symlink():
            path.symlink_to(f"../../blobs/{CHECKSUMS[file]}")
        if force_download or not path.exists():
            path.write_bytes(hub.content[file])
        return path

    def metadata(url):
        assert not hub.links
        return SimpleNamespace(etag=CHECKSUMS[url.rpartition("/")[2]])

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(base_models, "hf_hub_download", download)
    monkeypatch.setattr(base_models, "get_hf_file_metadata", metadata)
    return hub


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("file", FILES)
def test_only_a_damaged_file_is_downloaded_again(hub, links, file):
    hub.links = links
    assert BASE.repair() == []
    (hub.snapshot / file).write_bytes(b"weighty")
    assert BASE.repair() == [file]
    assert {path.name: path.read_bytes() for path in hub.snapshot.iterdir()} == CONTENT


def test_a_download_that_stays_damaged_is_reported(hub):
    hub.content["model.safetensors"] = b"a proxy's error page"
    with pytest.raises(VerifierError, match="still damaged"):
        BASE.repair()


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError(28, "No space left on device"), r"cannot be saved in .*No space left.*HF_HUB_CACHE"),
        (PermissionError(13, "Permission denied", "blobs"), "cannot be saved"),
        (RuntimeError("IO Error: File too large (os error 27)"), "cannot be saved"),
        (ConnectionRefusedError(111, "Connection refused"), "access to huggingface.co"),
    ],
)
def test_the_disk_and_the_network_are_each_blamed_for_their_own_faults(hub, monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(base_models, "hf_hub_download", fail)
    with pytest.raises(VerifierError, match=message):
        BASE.folder()
