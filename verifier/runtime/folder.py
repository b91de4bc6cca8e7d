"""The model folder: one JSON manifest, and the safetensors files that it lists with their checksums."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import torch
from pydantic import BaseModel, StringConstraints, TypeAdapter, ValidationError
from safetensors.torch import load_file, save
from torch import Tensor

from verifier.errors import VerifierError
from verifier.outputs import replacing
from verifier.runtime.base_models import Pretrained

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
REMEDY = "copy the model folder again, or reinstall verifier for the shipped one"

Settings = TypeVar("Settings")
Tensors = Mapping[str, Tensor]
# A plain name, so that a manifest cannot point outside its folder.
FileName = Annotated[str, StringConstraints(pattern=r"^[\w-]+\.safetensors$")]


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    recipe: Literal["default", "paper"]
    seed: int
    base_models: list[Pretrained]
    settings: dict[str, Any]  # what the recipe's detector needs to rebuild its networks
    training: dict[str, Any] = {}  # how the model was made; scoring does not read it
    checksums: dict[FileName, str] = {}


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path | str | None = None) -> "ModelFolder":
        """Opens the shipped model where no path is given."""
        path = shipped_model() if path is None else Path(path)
        file = _member(path, MANIFEST)
        try:
            fields = json.loads(file.read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise VerifierError(
                    f"{path} has format version {fields['format_version']}, and this release reads up to "
                    f"{FORMAT_VERSION}; upgrade verifier."
                )
            return cls(path, Manifest.model_validate(fields))
        except (ValueError, KeyError, TypeError) as error:
            raise VerifierError(f"{file} is not a valid manifest; {REMEDY}.") from error

    @property
    def fingerprint(self) -> str:
        """Changes whenever the scores could."""
        scoring = self.manifest.model_dump(mode="json", include={"recipe", "settings", "checksums"})
        return hashlib.sha256(json.dumps(scoring, sort_keys=True).encode()).hexdigest()

    def settings(self, kind: type[Settings]) -> Settings:
        try:
            return TypeAdapter(kind).validate_python(self.manifest.settings)
        except ValidationError as error:
            raise VerifierError(f"{self.path / MANIFEST} holds invalid settings; {REMEDY}.") from error

    def tensors(self, name: str) -> dict[str, Tensor]:
        file = _member(self.path, f"{name}.safetensors")
        if _checksum(file) != self.manifest.checksums.get(file.name):
            raise VerifierError(f"{file} is truncated or altered (its checksum differs); {REMEDY}.")
        return load_file(file)

    def document(self, name: str) -> bytes:
        """What `as_tensors` stored."""
        return self.tensors(name)["json"].numpy().tobytes()


def as_tensors(document: str) -> Tensors:
    """JSON in the form of a folder's other files, so that the checksums cover it too."""
    return {"json": torch.frombuffer(bytearray(document.encode()), dtype=torch.uint8)}


def shipped_model() -> Path:
    package = Path(__file__).parent.parent
    installed = package / "models"
    return installed if installed.is_dir() else package.parent / "models"


def require_vacant(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise VerifierError(f"{path} exists and is not an empty folder; choose another, or move it away.")


def write_folder(path: Path, manifest: Manifest, files: Iterable[tuple[str, Tensors]]) -> None:
    """Moves the files into place once all are written, the manifest last, so half a model never opens."""
    require_vacant(path)
    path.mkdir(parents=True, exist_ok=True)
    checksums = {}
    with replacing(path / MANIFEST) as manifest_file, ExitStack() as written:
        for name, tensors in files:
            file = written.enter_context(replacing(path / f"{name}.safetensors"))
            file.write_bytes(save({key: value.detach().cpu().contiguous() for key, value in tensors.items()}))
            checksums[f"{name}.safetensors"] = _checksum(file)
        finished = manifest.model_copy(update={"checksums": checksums})
        manifest_file.write_text(finished.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _member(folder: Path, name: str) -> Path:
    file = folder / name
    if not file.is_file():
        raise VerifierError(f"{file} is missing; check the path, {REMEDY}.")
    if file.resolve().parent != folder.resolve():
        raise VerifierError(f"{file} is a link to a file outside the model folder; put a copy in its place.")
    return file


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
