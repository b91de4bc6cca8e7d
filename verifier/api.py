"""The Python interface, which the command line is a thin layer over."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from torch import Tensor

from verifier.detector import Detector
from verifier.errors import VerifierError
from verifier.folder import ModelFolder
from verifier.hardware import Hardware, choose_hardware
from verifier.limits import MAX_TEXT_CHARACTERS
from verifier.normalise import normalise

Case = TypeVar("Case")
ABSTENTION = 0.5


class Verifier:
    """Tells human from machine text. Texts are given as they are; normalising them is part of scoring."""

    def __init__(self, folder: ModelFolder, hardware: Hardware) -> None:
        self.folder, self.hardware = folder, hardware
        self.detector = Detector(folder, hardware)
        self.fingerprint = folder.fingerprint
        self.chunk_characters = self.detector.chunk_characters
        self.scores_single_texts = isinstance(self.detector, Detector)

    @classmethod
    def load(cls, model: Path | str | None = None, device: str = "auto") -> "Verifier":
        """Loads a model folder, or the shipped one. `device` is auto, cpu or cuda."""
        return cls(ModelFolder.open(model), choose_hardware(device))

    def compare(self, text1: str, text2: str) -> float:
        """Given that one text is human and one is not, the probability that `text2` is the human one."""
        return self.compare_all([(text1, text2)])[0]

    def compare_all(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """`compare` for many pairs, in batches. A pair with an empty text gets 0.5."""
        cleaned = [(prepare(first), prepare(second)) for first, second in pairs]
        return _probabilities(self.detector.pair_log_odds, cleaned, all)

    def score(self, texts: Sequence[str]) -> list[float]:
        """The probability that a machine wrote each text, at even prior odds. An empty text gets 0.5."""
        if isinstance(texts, str):
            raise TypeError("score takes a list of texts; put a single text in brackets.")
        return _probabilities(self.single_text_detector().log_odds, [prepare(text) for text in texts], bool)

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
    if len(text) > MAX_TEXT_CHARACTERS:
        raise VerifierError(
            f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}; split it."
        )
    return normalise(text)


def _probabilities(
    log_odds: Callable[[list[Case]], Tensor], cases: list[Case], scorable: Callable[[Case], bool]
) -> list[float]:
    scored = list(filter(scorable, cases))
    answers = iter(log_odds(scored).double().sigmoid().tolist() if scored else [])
    return [next(answers) if scorable(case) else ABSTENTION for case in cases]
