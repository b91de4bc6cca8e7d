"""Made-up calibrations and scores, for testing verdicts without a model. The prose is model-written."""

import random
from pathlib import Path

from verifier.normalise import normalise
from verifier.verdicts.calibration import Band, Calibration, FamilyRecord
from verifier.verdicts.judge import Judge
from verifier.verdicts.results import Parts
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
    families = {"alpha": FamilyRecord(named=40, right=36), "beta": FamilyRecord(named=40, right=20)}
    fields = {"basis": "held-back sources", "language": "en", "bands": bands, "families": families}
    return Calibration(**fields | changes)


def result(log_odds, text=PROSE, perplexities=PERPLEXITIES, judge=None):
    parts = Parts(log_odds / 4, log_odds * 3 / 4, 0.0)
    return (judge or Judge(calibration())).judge(text, parts, perplexities)
