"""Made-up calibrations and scores, for testing verdicts without a model. The prose is model-written."""

import random
from pathlib import Path

import numpy as np

from verifier.detectors.interface import CleanText, Parts, Reading, Track
from verifier.normalise import normalise
from verifier.verdicts.calibration import Band, Calibration, Passages
from verifier.verdicts.judge import Judge
from verifier.verdicts.prose import Prose
from verifier.verdicts.screening import BAND_EDGES

ESSAY = (Path(__file__).parent.parent / "examples/model-written-essay.txt").read_text(encoding="utf-8")
PROSE = normalise(ESSAY)
GERMAN = (
    "Die kleine Bücherei am Marktplatz öffnet nur noch an drei Tagen in der Woche, weil der Gemeinde das "
    "Geld fehlt. Trotzdem kommen jeden Nachmittag viele Kinder, um dort ihre Hausaufgaben zu machen, und die "
    "älteren Leute lesen in Ruhe die Zeitung, bis am Abend das Licht ausgeht."
)
PERPLEXITIES = {"human": 30.0, "alpha": 25.0, "beta": 28.0}


def calibration(humans=300, machines=200, **changes):
    rng = random.Random(0)
    bands = [
        Band(
            shortest=edge,
            human={"one": [rng.gauss(-3, 2.2) for _ in range(humans)]},
            machine=[rng.gauss(3.5, 2.6) for _ in range(machines)],
        )
        for edge in BAND_EDGES
    ]
    passages = Passages(characters=3000, human={"one": [rng.gauss(-2, 1.5) for _ in range(humans)]})
    fields = {"basis": "held-back sources", "language": "en", "bands": bands, "passages": passages}
    return Calibration(**fields | changes)


def result(log_odds, text=PROSE, perplexities=PERPLEXITIES, judge=None, machine_part=None):
    """Its score along the text is 8 within `machine_part` and -4 elsewhere, or else `log_odds`."""
    judge, clean = judge or Judge(calibration()), CleanText(normalise(text))
    ends = np.arange(1, len(clean.text) + 1)
    along = np.full(len(ends), -4.0 if machine_part else log_odds)
    if machine_part:
        along[clean.text.index(part := normalise(machine_part)) :][: len(part)] = 8
    reading = Reading(Parts(log_odds / 4, log_odds * 3 / 4, 0.0), perplexities, 1.0, Track(ends, along))
    return judge.judge(Prose(text, clean), reading if judge.wants_reading(clean) else None)
