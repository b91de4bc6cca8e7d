"""The Python interface, which the command line is a thin layer over."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeVar

from torch import Tensor

from verifier.chunks import chunks
from verifier.detector import Detector
from verifier.errors import VerifierError
from verifier.folder import ModelFolder
from verifier.formats import ABSTAIN
from verifier.hardware import Hardware, choose_hardware
from verifier.limits import MAX_TEXT_CHARACTERS
from verifier.normalise import normalise
from verifier.paper.detector import PaperDetector
from verifier.progress import track
from verifier.verdicts.calibration import Calibration, calibrate_on_writers
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE
from verifier.verdicts.evidence import evidence, load_own_calibration
from verifier.verdicts.judge import Judge
from verifier.verdicts.results import Parts, Result, Sentence, Token
from verifier.verdicts.shading import score_sentences
from verifier.verdicts.surprise import token_surprise

Case = TypeVar("Case")


class Verifier:
    """Tells human from machine text. Texts are given as they are; normalising them is part of scoring."""

    def __init__(self, folder: ModelFolder, hardware: Hardware) -> None:
        self.folder, self.hardware = folder, hardware
        load = PaperDetector if folder.manifest.recipe == "paper" else Detector.load
        self.detector = load(folder, hardware)
        self.fingerprint = folder.fingerprint
        self.chunk_characters = self.detector.chunk_characters
        self.scores_single_texts = isinstance(self.detector, Detector)

    @classmethod
    def load(cls, model: Path | str | None = None, device: str = "auto") -> "Verifier":
        """Loads a model folder, or the shipped one. `device` is auto, cpu or cuda."""
        load_on = cache(partial(cls, ModelFolder.open(model)))
        return load_on(
            choose_hardware(device, trial=lambda gpu: load_on(gpu).compare("A trial.", "Another."))
        )

    def compare(self, text1: str, text2: str) -> float:
        """Given that one text is human and one is not, the probability that `text2` is the human one."""
        return self.compare_all([(text1, text2)])[0]

    def compare_all(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """`compare` for many pairs, in batches. A pair with an empty text gets 0.5."""
        cleaned = [(prepare(first), prepare(second)) for first, second in pairs]
        return _probabilities(self.detector.pair_log_odds, cleaned, all)

    def score(self, texts: Sequence[str]) -> list[float]:
        """The probability that a machine wrote each text, at even prior odds. An empty text gets 0.5."""
        return _probabilities(self.single_text_detector().log_odds, _prepare_all(texts), bool)

    def check(
        self,
        text: str,
        *,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        miss_rate: float = MISS_RATE,
        calibration: Calibration | None = None,
    ) -> Result:
        """A verdict that is wrong at most at these rates, for writers like those of the calibration."""
        return self.check_all(
            [text], false_alarm_rate=false_alarm_rate, miss_rate=miss_rate, calibration=calibration
        )[0]

    def check_all(
        self,
        texts: Sequence[str],
        *,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        miss_rate: float = MISS_RATE,
        calibration: Calibration | None = None,
    ) -> list[Result]:
        """`check` for many texts, in batches."""
        detector = self.single_text_detector()
        if calibration is None:
            calibration = self.calibration
        elif calibration != self.calibration and calibration.model != self.fingerprint:
            raise VerifierError(
                "The calibration was made with another model; run verifier calibrate again with this one."
            )
        judge, cleaned = Judge(calibration, false_alarm_rate, miss_rate), _prepare_all(texts)
        found: dict[str, tuple[Parts, dict[str, float]]] = {"": (Parts(), {})}
        if distinct := list(dict.fromkeys(filter(None, cleaned))):
            found.update(
                zip(distinct, evidence(detector.analyse(distinct), detector.settings.authors), strict=True)
            )
        return [judge.judge(text, *found[text]) for text in cleaned]

    @cached_property
    def calibration(self) -> Calibration:
        """The one that training stored with the model."""
        self.single_text_detector()
        return load_own_calibration(self.folder)

    def calibrate(self, human_texts: Sequence[str]) -> Calibration:
        """A calibration for writers like these, in the language that most of them use."""

        def log_odds(texts: Sequence[str]) -> list[float]:
            parts = list(chunks(texts, len, self.chunk_characters))
            return [score for part in track(parts, "Scoring") for score in self._log_odds(part)]

        return calibrate_on_writers(_prepare_all(human_texts), log_odds, self.calibration, self.fingerprint)

    def sentences(self, text: str) -> list[Sentence]:
        """Where in the text the machine-like passages are. No error rate holds for a sentence."""
        return score_sentences(_within_limit(text), self._log_odds)

    def surprise(self, text: str) -> list[Token]:
        """The tokens of the normalised text, and how little the language model expected each."""
        return token_surprise(self.single_text_detector().reader, prepare(text))

    def _log_odds(self, texts: Sequence[str]) -> list[float]:
        """Of normalised texts, 0 for an empty one."""
        scores: list[float] = []
        for chunk in chunks(filter(None, texts), len, self.chunk_characters):
            scores += self.single_text_detector().log_odds(chunk).tolist()
        in_order = iter(scores)
        return [next(in_order) if text else 0.0 for text in texts]

    def single_text_detector(self) -> Detector:
        if not isinstance(self.detector, Detector):
            raise VerifierError(
                f"The model in {self.folder.path} follows the paper recipe, which only compares two texts; "
                "give it pairs, or use a model of the default recipe."
            )
        return self.detector

    def kernel_matrix(self, sentences: Sequence[str]) -> Tensor:
        """The deep kernel between all normalised, non-empty `sentences`: [n, n]."""
        return self.detector.kernel_matrix(sentences)


def prepare(text: str) -> str:
    return normalise(_within_limit(text))


def _prepare_all(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("This method takes a list of texts; put a single text in brackets.")
    return [prepare(text) for text in texts]


def _within_limit(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise VerifierError(
            f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}; split it."
        )
    return text


def _probabilities(
    log_odds: Callable[[list[Case]], Tensor], cases: list[Case], scorable: Callable[[Case], bool]
) -> list[float]:
    scored = list(filter(scorable, cases))
    answers = iter(log_odds(scored).double().sigmoid().tolist() if scored else [])
    return [next(answers) if scorable(case) else ABSTAIN for case in cases]
