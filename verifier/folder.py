"""The model folder: one JSON manifest, and the safetensors files that it lists with their checksums."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel as Record
from pydantic import StringConstraints, TypeAdapter, ValidationError
from safetensors.torch import load_file, save_file
from torch import Tensor

from verifier.base_models import BaseModel
from verifier.errors import VerifierError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
REMEDY = "copy the model folder again, or reinstall verifier for the shipped one"

Settings = TypeVar("Settings")
Tensors = Mapping[str, Tensor]
# A plain name, so that a manifest cannot point outside its folder.
FileName = Annotated[str, StringConstraints(pattern=r"^[\w-]+\.safetensors$")]


class Manifest(Record, frozen=True):
    format_version: int = FORMAT_VERSION
    recipe: Literal["default", "paper"]
    seed: int
    base_models: list[BaseModel]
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


def shipped_model() -> Path:
    package = Path(__file__).parent
    installed = package / "models"
    return installed if installed.is_dir() else package.parent / "models"


def require_vacant(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise VerifierError(f"{path} exists and is not an empty folder; choose another, or move it away.")


def write_folder(path: Path, manifest: Manifest, files: Iterable[tuple[str, Tensors]]) -> None:
    """Moves the files into place once all are written, the manifest last, so half a model never opens."""
    require_vacant(path)
    path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=path) as scratch:
        checksums = {}
        for name, tensors in files:
            file = Path(scratch, f"{name}.safetensors")
            save_file({key: value.detach().cpu().contiguous() for key, value in tensors.items()}, file)
            checksums[file.name] = _checksum(file)
        finished = manifest.model_copy(update={"checksums": checksums})
        Path(scratch, MANIFEST).write_text(finished.model_dump_json(indent=2) + "\n", encoding="utf-8")
        # safetensors makes its files private, and a container runs as any user.
        mode = Path(scratch, MANIFEST).stat().st_mode
        for name in (*checksums, MANIFEST):
            Path(scratch, name).rename(path / name).chmod(mode)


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
