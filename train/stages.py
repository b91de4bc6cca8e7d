"""Keeps the result of each training stage on disk, so that a killed run resumes where it was."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import joblib
import torch
from torch import Tensor

import verifier
from verifier.progress import track

from .corpus import Sample

Result = TypeVar("Result")
Item = TypeVar("Item")
LIBRARIES = ("torch", "transformers", "tokenizers", "peft", "scikit-learn", "numpy", "ftfy", "disarm")


class Stages:
    """Results are tensors and plain containers of them, so loading one runs no code."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    @classmethod
    def for_run(cls, cache: Path, samples: Sequence[Sample], *settings: object) -> "Stages":
        """A change to the corpus, the settings, the code or a library starts a new folder in `cache`."""
        digest = hashlib.sha256(joblib.hash([repr(settings), *map(version, LIBRARIES)]).encode())
        for sample in samples:
            digest.update(repr(sample).encode())
        for package in (Path(verifier.__file__).parent, Path(__file__).parent):
            for source in sorted(package.rglob("*.py")):
                digest.update(source.read_bytes())
        return cls(cache / digest.hexdigest()[:16])

    def has(self, name: str) -> bool:
        return self._file(name).exists()

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}.pt"

    def load(self, name: str) -> Any:
        """What was last saved under `name`, or None."""
        return torch.load(self._file(name), map_location="cpu", weights_only=True) if self.has(name) else None

    def save(self, name: str, result: object) -> None:
        unfinished = self.folder / f"{name}.{os.getpid()}.partial"
        with unfinished.open("wb") as stream:
            torch.save(result, stream)
        unfinished.replace(self._file(name))

    def run(self, name: str, compute: Callable[[], Result]) -> Result:
        result: Result | None = self.load(name)
        if result is None:
            result = compute()
            self.save(name, result)
        return result

    def map(
        self,
        name: str,
        compute: Callable[[Sequence[Item]], dict[str, Tensor]],
        items: Sequence[Item],
        chunk: int = 512,
    ) -> dict[str, Tensor]:
        """Runs `compute` on a chunk of items at a time, and joins the tensors that it returns."""
        parts = [
            self.run(f"{name}-{start}", partial(compute, items[start : start + chunk]))
            for start in track(range(0, len(items), chunk), name)
        ]
        return {key: torch.cat([part.pop(key) for part in parts]) for key in list(parts[0])}
