"""Scores of texts whose authors are known. Thresholds are read off them, for any rate that they allow."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel as Record
from pydantic import Field, FiniteFloat, PositiveInt

from verifier.errors import VerifierError
from verifier.language import identify_language
from verifier.verdicts.screening import BAND_EDGES, band_of, opening, why_not_prose

FORMAT_VERSION = 1
Basis = Literal["held-back sources", "held-out topics", "own writers"]
_WRITERS: dict[Basis, str] = {
    "held-back sources": "human texts from sources that the detector was not trained on",
    "held-out topics": "human texts from the detector's own training sources, on topics kept out of training",
    "own writers": "the human texts given to verifier calibrate",
}


class Band(Record, frozen=True):
    """Log-odds that speak for texts from `shortest` characters up to the next band's."""

    shortest: PositiveInt
    human: dict[str, list[FiniteFloat]]  # by source
    machine: list[FiniteFloat] = Field(default_factory=list)

    @property
    def human_scores(self) -> list[float]:
        return [score for scores in self.human.values() for score in scores]


class FamilyRecord(Record, frozen=True):
    """How often the perplexity array named a family on held-out machine texts, and how often rightly."""

    named: PositiveInt
    right: int


class Calibration(Record, frozen=True):
    format_version: int = FORMAT_VERSION
    model: str | None = None  # the fingerprint; None inside a model folder, whose checksums tie the two
    basis: Basis
    language: str
    bands: list[Band] = Field(min_length=1, repr=False)
    families: dict[str, FamilyRecord] = Field(default_factory=dict, repr=False)

    @property
    def writers(self) -> str:
        """Whom the false-alarm rate was measured on."""
        return _WRITERS[self.basis]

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
        unfinished = Path(f"{path}.partial")
        unfinished.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
        unfinished.replace(path)


def usable_texts(texts: Iterable[str]) -> tuple[str, list[str]]:
    """The commonest language, and the distinct normalised texts in it that `check` would judge."""
    languages = {text: identify_language(text) for text in texts if band_of(text)}
    prose = {text: language for text, language in languages.items() if not why_not_prose(text, language)}
    counts = Counter(prose.values())
    commonest = max(counts, key=counts.__getitem__, default="en")
    return commonest, [text for text, language in prose.items() if language == commonest]


def calibrate_on_writers(
    texts: Iterable[str], log_odds: Callable[[Sequence[str]], list[float]], own: Calibration, model: str
) -> Calibration:
    """Each text counts whole in its own band, and by its opening in each shorter one.

    The machine side is the model's `own`, and only where that is in the same language.
    """
    language, usable = usable_texts(texts)
    if not usable:
        raise VerifierError(
            f"No text is prose of at least {BAND_EDGES[0]} characters; give longer texts to calibrate on."
        )
    same_language = language == own.language
    machine = {band.shortest: band.machine for band in own.bands if same_language}
    bands = []
    for edge in BAND_EDGES:
        members = [
            text if band_of(text) == edge else opening(text, edge) for text in usable if len(text) >= edge
        ]
        # Essays that open by quoting one prompt are one observation, not many.
        scores = log_odds(list(dict.fromkeys(members)))
        bands.append(Band(shortest=edge, human={"own": scores}, machine=machine.get(edge, [])))
    families = own.families if same_language else {}
    return Calibration(model=model, basis="own writers", language=language, bands=bands, families=families)
