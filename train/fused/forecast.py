"""Says, before any long work, which verdicts a corpus will support."""

from collections.abc import Sequence
from math import inf

import numpy as np

from verifier.detectors.interface import CleanText, Reading, Track
from verifier.progress import say
from verifier.verdicts.calibration import Calibration
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE, percent
from verifier.verdicts.standards import Standards


def read_nothing(texts: Sequence[CleanText], along: bool) -> list[Reading]:
    """Scores of zero. A calibration made with them has as many texts in each band as the real one will."""
    return [Reading(along=Track(np.array([len(clean.text)]), np.zeros(1, np.float32))) for clean in texts]


def announce_verdicts(calibration: Calibration) -> None:
    is_short = False
    for language, its in calibration.by_language.items():
        say(f"Verdicts in '{language}' will be calibrated on {its.basis}.")
        standards = Standards(its, FALSE_ALARM_RATE, MISS_RATE)
        for band in standards.bands:
            is_short |= len(band.human_scores) < standards.humans_needed
            say(
                f"From {band.shortest:,} characters: {len(band.human_scores):,} human and "
                f"{len(band.machine):,} machine texts, so {_verdicts(standards, band.shortest)}."
            )
    if is_short:
        say(
            "Scores and pairs do not need these. For verdicts, add human texts to the corpus, or run "
            "verifier calibrate on further ones afterwards."
        )


def _verdicts(standards: Standards, characters: int) -> str:
    standard = standards.at(characters)
    if isinstance(standard, str):
        return (
            f"only undecided: a false-alarm rate of {percent(FALSE_ALARM_RATE)} needs "
            f"{standards.humans_needed} human texts"
        )
    flags = "machine, mixed" if standard.passage_above < inf else "machine"
    if standard.human_below is None:
        return f"{flags} or undecided: human needs {standards.machines_needed} machine texts"
    return f"{flags}, human or undecided"
