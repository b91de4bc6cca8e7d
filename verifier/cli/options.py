"""Options that several commands share. Use as `model: ModelOption = None, device: DeviceOption = "auto"`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder, in place of the shipped one.")
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option("--device", help="auto takes a GPU where one works.")
]
