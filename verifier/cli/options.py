"""Options that several commands share. Use as `model: ModelOption = None, device: DeviceOption = "auto"`."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from verifier.api import Verifier
    from verifier.report.entries import Checker

FINISHED_WITH_FAULTS = 3  # the exit code of a command that had to pass over some input

ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder, in place of the shipped one.")
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option("--device", help="auto takes a GPU where one works.")
]


def load_verifier(model: Path | None, device: str) -> "Verifier":
    # Importing torch makes a great many lasting objects, which every collection would visit.
    gc.disable()
    try:
        from verifier.api import Verifier
        from verifier.runtime.hardware import use_granted_cores

        use_granted_cores()
        return Verifier.load(model, device)
    finally:
        gc.freeze()
        gc.enable()


def load_checker(
    model: Path | None, device: str, false_alarm_rate: float, miss_rate: float, calibration: Path | None
) -> "Checker":
    from verifier.report.entries import Checker
    from verifier.verdicts.calibration import Calibration

    writers = Calibration.load(calibration) if calibration else None
    checker = Checker(load_verifier(model, device), false_alarm_rate, miss_rate, writers)
    checker.require_usable()
    return checker
