"""Holds a scored text to the thresholds for its length."""

from collections.abc import Mapping

from verifier.errors import VerifierError
from verifier.language import identify_language
from verifier.verdicts import conformal
from verifier.verdicts.calibration import Band, Calibration
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE, percent, texts_needed
from verifier.verdicts.results import Family, Parts, Result, Standard, Verdict
from verifier.verdicts.screening import why_not_prose

# A family is named only if training named it this often, and was right in this share of the cases.
MIN_FAMILY_CASES = 20
MIN_FAMILY_RELIABILITY = 0.8


class Judge:
    def __init__(
        self,
        calibration: Calibration,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        miss_rate: float = MISS_RATE,
    ) -> None:
        self.calibration, self.false_alarm_rate, self.miss_rate = calibration, false_alarm_rate, miss_rate
        self.bands = sorted(calibration.bands, key=lambda band: band.shortest)
        self._held_miss_rate = conformal.miss_rate_with_margin(miss_rate)
        self._humans_needed = texts_needed(false_alarm_rate)
        self._machines_needed = texts_needed(self._held_miss_rate)
        self._refuse_unsupported_rates()
        self._standards = {band.shortest: self._standard(band) for band in self.bands}

    def _refuse_unsupported_rates(self) -> None:
        """At the default rates, a model trained on few texts still scores, and leaves all `undecided`."""
        humans = max(len(band.human_scores) for band in self.bands)
        is_default = self.false_alarm_rate == FALSE_ALARM_RATE and self.calibration.model is None
        if humans < self._humans_needed and not is_default:
            raise VerifierError(f"{_sentence(self._too_few_humans(humans))}.")
        machines = max(len(band.machine) for band in self.bands)
        if machines < self._machines_needed and self.miss_rate != MISS_RATE:
            raise VerifierError(f"{_sentence(self._too_few_machines(machines))}; choose a higher rate.")

    def _standard(self, band: Band) -> Standard | None:
        """No verdict goes against the probability, and no score earns both. Each cap only lowers a rate."""
        if len(band.human_scores) < self._humans_needed:
            return None
        machine_above = conformal.threshold_with_margin(band.human.values(), self.false_alarm_rate)
        human_below = None
        if len(band.machine) >= self._machines_needed:
            human_below = min(conformal.lower_threshold(band.machine, self._held_miss_rate), 0.0)
        return Standard(band, max(machine_above, 0.0), human_below)

    def judge(self, text: str, parts: Parts, perplexities: Mapping[str, float]) -> Result:
        """`text` is normalised. `perplexities` lists the human author first."""
        language = identify_language(text) if len(text) >= self.bands[0].shortest else None
        standard = self._standard_for(text, language)
        verdict, reason = (
            ("undecided", standard) if isinstance(standard, str) else self._weigh(parts, standard)
        )
        return Result(
            verdict=verdict,
            reason=reason,
            parts=parts,
            perplexities=dict(perplexities),
            closest_family=self._reliable_family(perplexities) if verdict == "machine" else None,
            language=language,
            words=len(text.split()),
            false_alarm_rate=self.false_alarm_rate,
            miss_rate=self.miss_rate,
            measured_on=self.calibration.writers,
            standard=None if isinstance(standard, str) else standard,
        )

    def _standard_for(self, text: str, language: str | None) -> Standard | str:
        """Or the reason that there is none."""
        if language is None:
            return f"too short: {len(text)} characters, and a verdict needs {self.bands[0].shortest}"
        if cause := why_not_prose(text, language):
            return f"not prose: {cause}"
        if language != self.calibration.language:
            return (
                f"no measured rate for its language: it reads as '{language}', "
                f"and the calibration is for '{self.calibration.language}'"
            )
        band = next(band for band in reversed(self.bands) if band.shortest <= len(text))
        lack = f"no measured rate for its length: {self._too_few_humans(len(band.human_scores))}"
        return self._standards[band.shortest] or lack

    def _weigh(self, parts: Parts, standard: Standard) -> tuple[Verdict, str | None]:
        if parts.log_odds > standard.machine_above:
            return "machine", None
        if standard.human_below is None:
            lack = self._too_few_machines(len(standard.band.machine))
            return "undecided", f"not flagged, but no measured miss rate: {lack}"
        if parts.log_odds < standard.human_below:
            return "human", None
        return (
            "undecided",
            "between the thresholds: both people and machines write texts that score like this",
        )

    def _reliable_family(self, perplexities: Mapping[str, float]) -> Family | None:
        name = closest_family(perplexities)
        record = self.calibration.families.get(name)
        if record is None or record.named < MIN_FAMILY_CASES:
            return None
        reliability = record.right / record.named
        return Family(name, reliability) if reliability >= MIN_FAMILY_RELIABILITY else None

    def _too_few_humans(self, count: int) -> str:
        return (
            f"a false-alarm rate of {percent(self.false_alarm_rate)} needs {self._humans_needed:,} human "
            f"texts of like length, and the calibration has {count:,}; choose a higher rate, or run "
            "verifier calibrate on more texts"
        )

    def _too_few_machines(self, count: int) -> str:
        return (
            f"a miss rate of {percent(self.miss_rate)} needs {self._machines_needed:,} machine texts of like "
            f"length and language, and the calibration has {count:,}"
        )


def closest_family(perplexities: Mapping[str, float]) -> str:
    return min(list(perplexities)[1:], key=perplexities.__getitem__)


def _sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:]
