"""Keeps the result of each training stage on disk, so that a killed run resumes where it was."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor

from verifier.outputs import replacing
from verifier.progress import track

Result = TypeVar("Result")
Item = TypeVar("Item")
LIBRARIES = ("torch", "transformers", "tokenizers", "peft", "scikit-learn", "numpy", "ftfy", "disarm")
# They carry results and messages, and compute none.
PLUMBING = {"verifier.errors", "verifier.outputs", "verifier.progress", "verifier.runtime.folder", __name__}


class Stages:
    """Results are tensors and plain containers of them, so loading one runs no code."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def reading(self, code: Callable[..., object], *inputs: object) -> "Stages":
        """A folder for what `code` makes of `inputs`, and of all that this folder's own stages read.

        A change to an input, a library, or any module that `code` imports starts a new one.
        """
        sources = [_logic(module) for module in sorted(_imported_by(code.__module__))]
        return Stages(
            self.folder / f"{code.__name__}-{_digest([sources, *map(_version, LIBRARIES), inputs])}"
        )

    def call(self, compute: Callable[..., Result], *arguments: object) -> Result:
        return self.reading(compute, *arguments).run("result", partial(compute, *arguments))

    def has(self, name: str) -> bool:
        return self._file(name).exists()

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}.pt"

    def load(self, name: str) -> Any:
        """What was last saved under `name`, or None."""
        return torch.load(self._file(name), map_location="cpu", weights_only=True) if self.has(name) else None

    def save(self, name: str, result: object) -> None:
        with replacing(self._file(name)) as unfinished, unfinished.open("wb") as stream:
            torch.save(result, stream)

    def run(self, name: str, compute: Callable[[], Result]) -> Result:
        result: Result | None = self.load(name)
        if result is None:
            result = compute()
            self.save(name, result)
        return result

    def map(
        self,
        label: str,
        compute: Callable[[Sequence[Item]], dict[str, Tensor]],
        items: Sequence[Item],
        chunk: int = 512,
    ) -> dict[str, Tensor]:
        """Runs `compute` on a chunk of items at a time, and joins the tensors that it returns."""
        chunks = [items[start : start + chunk] for start in range(0, len(items), chunk)]
        parts = [self.run(_digest([label, part]), partial(compute, part)) for part in track(chunks, label)]
        return {key: torch.cat([part.pop(key) for part in parts]) for key in list(parts[0])}


def _digest(value: object) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(piece)
    return digest.hexdigest()[:16]


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, Tensor):
        yield repr((value.dtype, value.shape)).encode() + value.detach().cpu().numpy().tobytes()
    elif isinstance(value, Mapping):
        yield from _pieces(list(value.items()))
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        for member in value:
            yield from _pieces(member)
    else:
        yield repr(value).encode() + b","


_version = cache(version)


def _imported_by(module: str) -> set[str]:
    """The module, and those of the project that it imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name not in PLUMBING:
            found.add(name)
            waiting += _imports(name)
    return found


@cache
def _imports(module: str) -> list[str]:
    package = module.rpartition(".")[0]
    nodes = (node for node in ast.walk(_tree(module)) if isinstance(node, ast.ImportFrom))
    names = (resolve_name("." * node.level + (node.module or ""), package) for node in nodes)
    return [name for name in names if name.startswith(f"{package.partition('.')[0]}.")]


@cache
def _logic(module: str) -> str:
    """The module without its comments, docstrings and layout."""
    tree = _tree(module)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


def _tree(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(import_module(module)))
