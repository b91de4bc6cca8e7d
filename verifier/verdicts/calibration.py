"""Scores of texts whose authors are known. Thresholds are read off them, for any rate that they allow."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt

from verifier.errors import VerifierError
from verifier.outputs import replacing

FORMAT_VERSION = 2
CALIBRATION_FILE = "calibration"  # in a model folder
OWN_WRITERS = "own"  # the source of the texts given to `calibrate`
Basis = Literal["held-back sources", "held-out topics", "own writers"]
Sources = dict[str, list[FiniteFloat]]
_WRITERS: dict[Basis, str] = {
    "held-back sources": "human texts from sources that the detector was not trained on",
    "held-out topics": "human texts from the detector's own training sources, on topics kept out of training",
    "own writers": "the human texts given to verifier calibrate",
}


class HumanScores(BaseModel, frozen=True):
    human: Sources
    # Writers of other languages whom the threshold must spare too. They count toward no rate.
    related: Sources = Field(default_factory=dict)

    @property
    def human_scores(self) -> list[float]:
        return [score for scores in self.human.values() for score in scores]


class Band(HumanScores, frozen=True):
    """Log-odds of texts of `shortest` characters."""

    shortest: PositiveInt
    machine: list[FiniteFloat] = Field(default_factory=list)


class Passages(HumanScores, frozen=True):
    """The strongest passage of each of many human documents of one length."""

    characters: PositiveInt


class Calibration(BaseModel, frozen=True, extra="allow"):
    """For one language, with those for further languages in `others`."""

    format_version: int = FORMAT_VERSION
    model: str | None = None  # the fingerprint; None inside a model folder, whose checksums tie the two
    basis: Basis
    language: str
    bands: list[Band] = Field(min_length=1, repr=False)
    # The machine texts are held to the miss rate over this, since unfamiliar generators are missed more.
    miss_margin: float = Field(default=2, ge=1, allow_inf_nan=False)
    passages: Passages | None = Field(default=None, repr=False)
    others: list["Calibration"] = Field(default_factory=list, repr=False)

    @property
    def writers(self) -> str:
        """Whom the false-alarm rate was measured on."""
        return _WRITERS[self.basis]

    @property
    def by_language(self) -> dict[str, "Calibration"]:
        return {each.language: each for each in (self, *self.others)}

    @classmethod
    def load(cls, path: Path | str) -> "Calibration":
        return cls.parse(Path(path).read_bytes(), path)

    @classmethod
    def parse(cls, data: bytes, origin: Path | str) -> "Calibration":
        try:
            fields = json.loads(data)
            if fields["format_version"] > FORMAT_VERSION:
                raise VerifierError(
                    f"{origin} has calibration format {fields['format_version']}, and this release reads up "
                    f"to {FORMAT_VERSION}; upgrade verifier."
                )
            return cls.model_validate(fields)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise VerifierError(
                f"{origin} is not a valid calibration; make one with verifier calibrate."
            ) from error

    def save(self, path: Path | str) -> None:
        """A failed write leaves an earlier file as it was."""
        with replacing(path) as unfinished:
            unfinished.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
