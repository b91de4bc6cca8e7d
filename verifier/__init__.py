"""Detects machine-written text. Start with `Verifier.load()`."""

from importlib import import_module
from typing import TYPE_CHECKING

from verifier.errors import VerifierError

if TYPE_CHECKING:
    from verifier.api import Verifier
    from verifier.verdicts.calibration import Calibration
    from verifier.verdicts.results import Result, as_table

__all__ = ["Calibration", "Result", "Verifier", "VerifierError", "as_table"]
_HOMES = {
    "Calibration": "verdicts.calibration",
    "Result": "verdicts.results",
    "Verifier": "api",
    "as_table": "verdicts.results",
}


def __getattr__(name: str) -> object:
    # PyTorch takes seconds to import, which `verifier --help` should not wait for.
    if name in _HOMES:
        return getattr(import_module(f"verifier.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'verifier' has no attribute {name!r}")
