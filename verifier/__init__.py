"""Detects machine-written text. Start with `Verifier.load()`."""

from typing import TYPE_CHECKING

from verifier.errors import VerifierError

if TYPE_CHECKING:
    from verifier.api import Verifier

__all__ = ["Verifier", "VerifierError"]


def __getattr__(name: str) -> object:
    # PyTorch takes seconds to import, which `verifier --help` should not wait for.
    if name == "Verifier":
        from verifier.api import Verifier

        return Verifier
    raise AttributeError(f"module 'verifier' has no attribute {name!r}")
