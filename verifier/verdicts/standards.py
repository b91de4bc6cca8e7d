"""Reads the thresholds for a text of any length off one language's calibration."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf, log

from verifier.verdicts import conformal
from verifier.verdicts.calibration import OWN_WRITERS, Band, Calibration, HumanScores, Passages
from verifier.verdicts.conformal import percent, texts_needed
from verifier.verdicts.passages import PASSAGE_CHARACTERS
from verifier.verdicts.screening import BAND_EDGES

# A shorter text is one passage, and is judged whole.
MIXED_FROM_CHARACTERS = BAND_EDGES[-1]
# A passage that only this share of human documents match accuses nobody, but keeps a text from `human`.
# On training texts, a higher share finds few more machine passages.
DOUBT_RATE = 0.2
# Of the false-alarm rate; passages get the rest. On training texts, the margin for the worst source already
# holds whole texts to this.
WHOLE_TEXT_SHARE = 0.25


@dataclass(frozen=True)
class Standard:
    """The thresholds, in log-odds, that a text is held to."""

    band: Band = field(repr=False)  # the calibration texts nearest below it in length
    machine_above: float
    human_below: float | None  # None where no miss rate was measured
    passage_above: float = inf
    doubt_above: float = inf


@dataclass(frozen=True)
class _PassageThresholds:
    """For a document of the calibration's length."""

    characters: int
    accusing: float
    doubting: float
    tail: float  # how far a threshold rises for a rate e times lower

    def at(self, characters: int) -> tuple[float, float]:
        """A document with n times the chances of a false passage is held to an n-th of the rate."""
        chances = max((characters - PASSAGE_CHARACTERS) / max(self.characters - PASSAGE_CHARACTERS, 1), 1)
        return self.accusing + self.tail * log(chances), self.doubting + self.tail * log(chances)


class Standards:
    """No verdict goes against the probability, and no score earns both. Each cap only lowers a rate."""

    def __init__(self, calibration: Calibration, false_alarm_rate: float, miss_rate: float) -> None:
        self.calibration, self.false_alarm_rate, self.miss_rate = calibration, false_alarm_rate, miss_rate
        self.bands = sorted(calibration.bands, key=lambda band: band.shortest)
        self.humans_needed = texts_needed(false_alarm_rate)
        self._held_miss_rate = conformal.with_margin(miss_rate, calibration.miss_margin)
        self.machines_needed = texts_needed(self._held_miss_rate)
        # Format 1 has one threshold for each band, and its stored verdicts must stay.
        self._is_stepped = calibration.format_version == 1
        self._passages = None
        whole_rates = [false_alarm_rate] * len(self.bands)
        if calibration.passages and calibration.passages.human_scores:
            # Few whole texts cannot bound so low a rate, and then take more of it.
            whole_rates[-1] = max(
                WHOLE_TEXT_SHARE * false_alarm_rate, 1 / (len(self.bands[-1].human_scores) + 1)
            )
            self._passages = self._passage_thresholds(
                calibration.passages, false_alarm_rate - whole_rates[-1]
            )
        self._anchors = list(map(self._anchor, self.bands, whole_rates))

    def at(self, characters: int) -> Standard | str:
        """Or the reason that there is none. Between two bands, thresholds follow the length's logarithm."""
        index = bisect([band.shortest for band in self.bands], characters) - 1
        lower, upper = self._anchors[index], self._anchors[min(index + 1, len(self.bands) - 1)]
        if lower is None:
            return (
                f"no measured rate for its length: {self.too_few_humans(len(self.bands[index].human_scores))}"
            )
        machine_above, human_below = lower.machine_above, lower.human_below
        if upper and upper is not lower and not self._is_stepped:
            share = log(characters / lower.band.shortest) / log(upper.band.shortest / lower.band.shortest)
            machine_above += share * (upper.machine_above - machine_above)
            if human_below is not None and upper.human_below is not None:
                human_below += share * (upper.human_below - human_below)
        is_long = characters >= MIXED_FROM_CHARACTERS
        passages = self._passages.at(characters) if self._passages and is_long else (inf, inf)
        return Standard(lower.band, machine_above, human_below, *passages)

    def _anchor(self, band: Band, rate: float) -> Standard | None:
        if len(band.human_scores) < self.humans_needed:
            return None
        human_below = None
        if len(band.machine) >= self.machines_needed:
            human_below = min(conformal.lower_threshold(band.machine, self._held_miss_rate), 0.0)
        return Standard(band, self._accusing(band, rate), human_below)

    def _passage_thresholds(self, passages: Passages, rate: float) -> _PassageThresholds:
        scores = passages.human_scores
        tail = conformal.tail_scale(scores)

        def extrapolated(count: int, threshold_for: Callable[[float], float]) -> float:
            """Below the rate that `count` documents can bound, a threshold follows the tail."""
            measured = max(rate, 1 / (count + 1))
            return threshold_for(measured) + tail * log(measured / rate)

        accusing = inf
        if rate > 0 and len(scores) >= self.humans_needed:
            accusing = extrapolated(len(scores), partial(self._accusing, passages))
            # A user's own documents are few beside the model's, and must keep the rate all the same.
            if own := passages.human.get(OWN_WRITERS):
                accusing = max(accusing, extrapolated(len(own), partial(conformal.upper_threshold, own)))
        doubting = max(conformal.upper_threshold(scores, DOUBT_RATE), 0.0)
        return _PassageThresholds(passages.characters, accusing, min(doubting, accusing), tail)

    def _accusing(self, scores: HumanScores, rate: float) -> float:
        """All together keep `rate`: the guarantee. As a margin, the worst source keeps the stated rate."""
        sources = [*scores.human.values(), *scores.related.values()]
        worst = conformal.worst_source_threshold(
            sources, self.false_alarm_rate, spares_strays=self._is_stepped
        )
        return max(conformal.upper_threshold(scores.human_scores, rate), worst, 0.0)

    def too_few_humans(self, count: int) -> str:
        return (
            f"a false-alarm rate of {percent(self.false_alarm_rate)} needs {self.humans_needed:,} human "
            f"texts of like length, and the calibration has {count:,}; choose a higher rate, or run "
            "verifier calibrate on more texts"
        )

    def too_few_machines(self, count: int) -> str:
        return (
            f"a miss rate of {percent(self.miss_rate)} needs {self.machines_needed:,} machine texts of like "
            f"length and language, and the calibration has {count:,}"
        )
