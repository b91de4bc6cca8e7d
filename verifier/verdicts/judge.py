"""Holds a text's reading to the thresholds for its language and length."""

from dataclasses import replace

from verifier.detectors.interface import CleanText, Reading
from verifier.errors import VerifierError
from verifier.text.language import identify_language
from verifier.verdicts.calibration import Calibration
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE
from verifier.verdicts.passages import PASSAGE_CHARACTERS, find_passages, strongest_passage
from verifier.verdicts.prose import Prose
from verifier.verdicts.results import Result, Verdict
from verifier.verdicts.screening import why_not_prose
from verifier.verdicts.shading import Alignment
from verifier.verdicts.standards import Standard, Standards

# A flagged text is `mixed` where its machine passages make up less than this: the more lenient share
# for one that is flagged as a whole.
MIXED_BELOW_SHARE, FLAGGED_MIXED_BELOW_SHARE = 0.85, 0.6


class Judge:
    def __init__(
        self,
        calibration: Calibration,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        miss_rate: float = MISS_RATE,
    ) -> None:
        self.calibration, self.false_alarm_rate, self.miss_rate = calibration, false_alarm_rate, miss_rate
        self._standards = {
            language: Standards(its, false_alarm_rate, miss_rate)
            for language, its in calibration.by_language.items()
        }
        # Format 1 was measured on whole documents, and its verdicts must stay.
        self.skips_apparatus = calibration.format_version > 1
        self._shortest = max(its.bands[0].shortest for its in self._standards.values())
        self._refuse_unsupported_rates(self._standards[calibration.language])

    def _refuse_unsupported_rates(self, standards: Standards) -> None:
        """At the default rates, a model trained on few texts still scores, and leaves all `undecided`."""
        humans = max(len(band.human_scores) for band in standards.bands)
        is_default = self.false_alarm_rate == FALSE_ALARM_RATE and self.calibration.model is None
        if humans < standards.humans_needed and not is_default:
            raise VerifierError(f"{_sentence(standards.too_few_humans(humans))}.")
        machines = max(len(band.machine) for band in standards.bands)
        if machines < standards.machines_needed and self.miss_rate != MISS_RATE:
            raise VerifierError(f"{_sentence(standards.too_few_machines(machines))}; choose a higher rate.")

    def wants_reading(self, clean: CleanText) -> bool:
        """In a language with no measured rate, a score could only mislead."""
        if len(clean.text) < self._shortest:
            return not all(map(clean.language.rules_out, self._standards))
        return clean.language.code in self._standards

    def judge(self, prose: Prose, reading: Reading | None) -> Result:
        """`reading` was taken along the prose, if the judge `wants_reading`."""
        clean = prose.clean
        language = clean.language.code if len(clean.text) >= self._shortest else None
        standard = self._standard_for(clean.text, language)
        result = Result(
            verdict="undecided",
            reason=standard if isinstance(standard, str) else None,
            parts=reading.parts if reading else None,
            perplexities=reading.perplexities if reading else {},
            language=language,
            words=len(clean.text.split()),
            false_alarm_rate=self.false_alarm_rate,
            miss_rate=self.miss_rate,
            measured_on=self.calibration.by_language.get(language or "", self.calibration).writers,
            skipped=prose.skipped,
            notes=prose.notes,
        )
        if isinstance(standard, str) or reading is None or language is None:
            return result

        alignment = Alignment.of(prose.given, clean.text)
        is_flagged = reading.log_odds > standard.machine_above
        strongest = strongest_passage(reading.along)
        has_passage = strongest > standard.passage_above
        runs = []
        if is_flagged:
            # Once a text is accused, the question is only which of its passages.
            bar = standard.doubt_above if has_passage else 0.0
            runs = find_passages(reading.along, alignment.edges, bar) or [range(len(alignment.spans))]
        elif has_passage and (accusing := _prose_passages(clean, reading, alignment, standard.passage_above)):
            runs = _prose_passages(clean, reading, alignment, standard.doubt_above) or accusing
        share = sum(map(alignment.characters, runs)) / len(clean.text)
        if runs:
            mixed_below = FLAGGED_MIXED_BELOW_SHARE if is_flagged else MIXED_BELOW_SHARE
            is_mixed = has_passage and (share < mixed_below or reading.log_odds <= 0)
            verdict: Verdict = "mixed" if is_mixed else "machine"
            reason = None
        else:
            reason = self._why_not_human(reading.log_odds, strongest, standard, self._standards[language])
            verdict = "undecided" if reason else "human"
        return replace(
            result,
            verdict=verdict,
            reason=reason,
            standard=standard,
            machine_share=share,
            passages=alignment.passages(runs, reading.along),
            sentences=alignment.sentences(reading.along),
            normalised=clean.text,
            surprise=reading.surprise,
        )

    def _standard_for(self, text: str, language: str | None) -> Standard | str:
        """Or the reason that there is none."""
        if language is None:
            return f"too short: {len(text)} characters, and a verdict needs {self._shortest}"
        if cause := why_not_prose(text, language):
            return f"not prose: {cause}"
        if language not in self._standards:
            return (
                f"no measured rate for its language: it reads as '{language}'; "
                "run verifier calibrate on human texts in that language"
            )
        return self._standards[language].at(len(text))

    def _why_not_human(
        self, log_odds: float, strongest: float, standard: Standard, standards: Standards
    ) -> str | None:
        if strongest > standard.passage_above:
            return "one passage stands out, but it is not prose in the document's language"
        if standard.human_below is None:
            lack = standards.too_few_machines(len(standard.band.machine))
            return f"not flagged, but no measured miss rate: {lack}"
        if log_odds >= standard.human_below:
            return "between the thresholds: both people and machines write texts that score like this"
        if strongest > standard.doubt_above:
            return "one passage stands out, but no more than in some human documents of this length"
        return None


def _prose_passages(clean: CleanText, reading: Reading, alignment: Alignment, above: float) -> list[range]:
    """A refrain, a run of figures or a foreign abstract has no measured rate, within a document or alone."""

    def can_be_judged(sentences: range) -> bool:
        start, end = alignment.edges[[sentences.start, sentences.stop]]
        margin = max(PASSAGE_CHARACTERS - (end - start), 0) // 2
        text, language = clean.text[max(start - margin, 0) : end + margin], clean.language.code
        return identify_language(text).code == language and not why_not_prose(text, language)

    return list(filter(can_be_judged, find_passages(reading.along, alignment.edges, above)))


def _sentence(clause: str) -> str:
    return clause[0].upper() + clause[1:]
