"""Pretrained networks, named by hub id and revision or by a local folder."""

import errno
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import nn

from verifier.errors import VerifierError

Config = TypeVar("Config")
FILES = ("config.json", "tokenizer.json", "model.safetensors")
_DISK_FAULTS = ("ENOSPC", "EDQUOT", "EFBIG", "EROFS", "EACCES", "EPERM", "ENOTDIR", "EEXIST", "EIO")
_SHA256_DIGITS = 64
# Saved with a head, a network has one of these before the name of each weight.
_UNDER_A_HEAD = re.compile(r"^(transformer|roberta|model)\.")


@dataclass(frozen=True)
class Pretrained:
    """`name` is a hub id where there is a `revision`, and a local folder where there is none."""

    name: str
    revision: str | None = None

    def folder(self) -> Path:
        """The folder that holds the weights. The network is used only for a file that is not cached."""
        if self.revision is None:
            return Path(self.name)
        files = [self._fetch(file) for file in FILES]
        return files[0].parent

    def repair(self) -> list[str]:
        """Downloads again each file that differs from the hub's checksum, and returns their names."""
        damaged = [file for file in FILES if not self._is_intact(file)] if self.revision else []
        for file in damaged:
            with self._reaching_the_hub(f"has a damaged {file}, which could not be downloaded again"):
                hf_hub_download(self.name, file, revision=self.revision, force_download=True)
            if not self._is_intact(file):
                raise VerifierError(
                    f"{self._fetch(file)} is still damaged after a new download; check disk and proxy."
                )
        return damaged

    def _fetch(self, file: str) -> Path:
        cached = try_to_load_from_cache(self.name, file, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        with self._reaching_the_hub("is not on this machine and could not be downloaded"):
            return Path(hf_hub_download(self.name, file, revision=self.revision))

    def _is_intact(self, file: str) -> bool:
        path = self._fetch(file)
        if path.is_symlink() and path.readlink().parent.name == "blobs":
            expected = path.readlink().name  # the cache names a blob by its checksum
        else:
            with self._reaching_the_hub("is a plain copy, whose checksums could not be downloaded"):
                expected = str(get_hf_file_metadata(hf_hub_url(self.name, file, revision=self.revision)).etag)
        # The hub gives SHA-256 for large files, and git's own hash for the others.
        is_large = len(expected) == _SHA256_DIGITS
        digest = hashlib.sha256() if is_large else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, lambda: digest).hexdigest() == expected

    @contextmanager
    def _reaching_the_hub(self, problem: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub client lets its HTTP library's errors through
            if cause := _disk_fault(error):
                raise VerifierError(
                    f"The base model {self.name} cannot be saved in {constants.HF_HUB_CACHE} ({cause}); "
                    "mend that, or set HF_HUB_CACHE to another folder."
                ) from error
            raise VerifierError(
                f"The base model {self.name} {problem} ({type(error).__name__}); "
                "run `verifier fetch` once with access to huggingface.co."
            ) from error

    def tokenizer(self) -> Tokenizer:
        path = self.folder() / "tokenizer.json"
        try:
            tokenizer: Tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises plain Exception
            raise self._damaged(error) from error
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a typed "</s>" is text
        return tokenizer

    def config(self, kind: type[Config]) -> Config:
        try:
            return TypeAdapter(kind).validate_json((self.folder() / "config.json").read_bytes())
        except OSError as error:
            raise self._damaged(error) from error
        except ValidationError as error:
            raise self._damaged("config.json describes no network that verifier runs") from error

    def load_into(self, network: nn.Module) -> None:
        """Gives each of the network's parameters its published value, in float32, and freezes it.

        The values are views of a new mapping of the file. An earlier one leaves memory with its last view.
        """
        try:
            stored = load_file(self.folder() / "model.safetensors")
            weights = {_UNDER_A_HEAD.sub("", name): each for name, each in stored.items()}
            wanted = {name: weights[name].float() for name, _ in network.named_parameters()}
        except (OSError, SafetensorError) as error:
            raise self._damaged(error) from error
        except KeyError as error:
            raise self._damaged(f"it has no weight named {error}") from error
        network.load_state_dict(wanted, strict=False, assign=True)
        network.eval().requires_grad_(False)

    def network(self, architecture: Any = None, **overrides: Any) -> Any:
        """Transformers' network, frozen, in float32. `overrides` change its configuration."""
        from transformers import AutoModel

        try:
            with _quiet_transformers():
                network = (architecture or AutoModel).from_pretrained(
                    self.folder(),
                    dtype=torch.float32,
                    use_safetensors=True,
                    local_files_only=True,
                    trust_remote_code=False,
                    **overrides,
                )
        except (OSError, SafetensorError) as error:
            raise self._damaged(error) from error
        return network.eval().requires_grad_(False)

    def _damaged(self, cause: Exception | str) -> VerifierError:
        remedy = "`verifier fetch` checks and repairs it" if self.revision else "restore it if it is damaged"
        return VerifierError(f"The base model in {self.folder()} cannot be loaded ({cause}); {remedy}.")


GPT2 = Pretrained("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e")
DISTILGPT2 = Pretrained("distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa")
OPENAI_DETECTOR = Pretrained(
    "openai-community/roberta-base-openai-detector", "6cba99c003b711c7fe94f8a3aa2be35a792cb6fa"
)
MODERNBERT = Pretrained("answerdotai/ModernBERT-base", "8949b909ec900327062f0ebf497f51aef5e6f0c8")
XLM_ROBERTA = Pretrained("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")


def _disk_fault(error: Exception) -> str | None:
    """By its words, since the hub's downloader for large files is written in Rust and sets no errno."""
    causes = (os.strerror(getattr(errno, name)) for name in _DISK_FAULTS)
    is_local = isinstance(error, OSError | RuntimeError)
    return next((cause for cause in causes if is_local and cause in str(error)), None)


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """We drop heads and layers on purpose, which transformers would report at length."""
    from transformers.utils import logging as transformers_logging

    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()
