"""The Python interface, which the command line is a thin layer over."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import compress
from pathlib import Path
from typing import TypeVar

from torch import Tensor

from verifier.chunks import chunks
from verifier.detectors.interface import CleanText, Detector, Reading, clean_pair, pair_log_odds
from verifier.detectors.loading import load_model
from verifier.documents.document import Document
from verifier.errors import VerifierError
from verifier.limits import MAX_TEXT_CHARACTERS
from verifier.progress import track
from verifier.runtime.folder import ModelFolder, shipped_model
from verifier.runtime.hardware import Hardware, choose_hardware
from verifier.runtime.processes import in_other_processes
from verifier.verdicts.calibrating import calibrate_on_writers
from verifier.verdicts.calibration import CALIBRATION_FILE, Calibration
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE
from verifier.verdicts.judge import Judge
from verifier.verdicts.prose import Prose
from verifier.verdicts.results import Result, Sentence, Token, probability_of, tokens_of
from verifier.verdicts.shading import Alignment

Item = TypeVar("Item")


class Verifier:
    """Tells human from machine text. Texts are given as they are; normalising them is part of scoring."""

    def __init__(self, folder: ModelFolder, hardware: Hardware) -> None:
        self.folder, self.hardware = folder, hardware
        self.model = load_model(folder, hardware)
        self.fingerprint = folder.fingerprint
        self.chunk_characters = self.model.chunk_characters
        self.scores_single_texts = self.model.detector is not None

    @classmethod
    def load(cls, model: Path | str | None = None, device: str = "auto") -> "Verifier":
        """Loads a model folder, or the shipped one. `device` is auto, cpu or cuda."""
        load_on = cache(partial(cls, ModelFolder.open(model)))
        return load_on(
            choose_hardware(device, trial=lambda gpu: load_on(gpu).compare("A trial.", "Another."))
        )

    def __reduce__(self) -> tuple[object, ...]:
        """As its model and device: small, and the same on every run, so that `datasets` can cache by it."""
        model = None if self.folder.path == shipped_model() else str(self.folder.path.absolute())
        return _restore, (model, self.hardware.device, self.fingerprint)

    def compare(self, text1: str, text2: str) -> float:
        """Given that one text is human and one is not, the probability that `text2` is the human one."""
        return self.compare_all([(text1, text2)])[0]

    def compare_all(self, pairs: Iterable[tuple[str, str]]) -> list[float]:
        """`compare` for many pairs, in batches. A pair with an empty text gets 0.5."""
        given = (_checked_pair(pair, f"Pair {row}") for row, pair in _rows(pairs, "pairs"))
        cleaned = in_other_processes(
            clean_pair, given, lambda pair: sum(map(len, pair)), self.hardware.cleaners
        )
        answers = []
        for chunk in chunks(
            cleaned, lambda pair: sum(len(each.text) for each in pair), self.chunk_characters
        ):
            is_whole = [bool(first.text and second.text) for first, second in chunk]
            log_odds = iter(self._pair_log_odds(list(compress(chunk, is_whole))))
            answers += [probability_of(next(log_odds) if whole else 0) for whole in is_whole]
        return answers

    def score(self, texts: Iterable[str]) -> list[float]:
        """The probability that a machine wrote each text, at even prior odds. An empty text gets 0.5."""
        return [probability_of(reading.log_odds) for _, reading in self._read(self._clean(texts))]

    def check(
        self,
        text: str | Document,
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
        texts: Iterable[str | Document],
        *,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        miss_rate: float = MISS_RATE,
        calibration: Calibration | None = None,
    ) -> list[Result]:
        """`check` for many texts, in batches."""
        if calibration is None:
            calibration = self.calibration
        elif calibration != self.calibration and calibration.model != self.fingerprint:
            raise VerifierError(
                "The calibration was made with another model; run verifier calibrate again with this one."
            )
        judge = Judge(calibration, false_alarm_rate, miss_rate)
        all_prose = self._prose(texts, judge.skips_apparatus)
        results = []
        for chunk in chunks(all_prose, lambda prose: len(prose.given), self.chunk_characters):
            wanted = [prose.clean for prose in chunk if judge.wants_reading(prose.clean)]
            readings = dict(zip(wanted, self._read_chunk(wanted, along=True), strict=True))
            results += [judge.judge(prose, readings.get(prose.clean)) for prose in chunk]
        return results

    @cached_property
    def calibration(self) -> Calibration:
        """The one that training stored with the model."""
        self._detector()
        return Calibration.parse(self.folder.document(CALIBRATION_FILE), self.folder.path)

    def calibrate(self, human_texts: Iterable[str | Document]) -> Calibration:
        """A calibration for writers like these, in the language that most of them use."""

        def read(texts: Sequence[CleanText], along: bool) -> list[Reading]:
            return [reading for _, reading in self._read(track(texts, "Scoring"), along)]

        texts = (prose.clean for prose in self._prose(human_texts, skips_apparatus=True))
        return calibrate_on_writers(texts, read, self.calibration, self.fingerprint)

    def sentences(self, text: str) -> list[Sentence]:
        """Where in the text the machine-like passages are. No error rate holds for a sentence."""
        [(clean, reading)] = self._read(self._clean([text]), along=True)
        return Alignment.of(text, clean.text).sentences(reading.along) if clean.text else []

    def surprise(self, text: str) -> list[Token]:
        """The tokens of the normalised text, and how little the language model expected each."""
        [(clean, reading)] = self._read(self._clean([text]), along=True)
        return tokens_of(clean.text, reading.surprise)

    def kernel_matrix(self, sentences: Sequence[str | CleanText]) -> Tensor:
        """The deep kernel between all normalised, non-empty `sentences`, each in its language: [n, n]."""
        return self.model.kernel_matrix([CleanText(s) if isinstance(s, str) else s for s in sentences])

    def _clean(self, texts: Iterable[str]) -> Iterator[CleanText]:
        given = (_checked(text, f"Text {row}") for row, text in _rows(texts, "texts"))
        return in_other_processes(CleanText.of, given, len, self.hardware.cleaners)

    def _prose(self, texts: Iterable[str | Document], skips_apparatus: bool) -> Iterator[Prose]:
        prose_of = partial(Prose.of, skips_apparatus=skips_apparatus)
        return in_other_processes(
            prose_of, _documents(texts), lambda it: len(it.text), self.hardware.cleaners
        )

    def _read(self, texts: Iterable[CleanText], along: bool = False) -> Iterator[tuple[CleanText, Reading]]:
        """A chunk at a time, so that memory stays flat."""
        self._detector()
        for chunk in chunks(texts, lambda clean: len(clean.text), self.chunk_characters):
            yield from zip(chunk, self._read_chunk(chunk, along), strict=True)

    def _read_chunk(self, texts: Sequence[CleanText], along: bool = False) -> list[Reading]:
        """A repeated text is read once, and an empty one not at all."""
        distinct = list(dict.fromkeys(clean for clean in texts if clean.text))
        found = dict(zip(distinct, self._detector().read(distinct, along), strict=True))
        return [found.get(clean) or Reading() for clean in texts]

    def _pair_log_odds(self, pairs: Sequence[tuple[CleanText, CleanText]]) -> list[float]:
        if pairs and self.model.pair_scorer:
            return self.model.pair_scorer.pair_log_odds(
                [(first.text, second.text) for first, second in pairs]
            )
        readings = self._read_chunk([clean for pair in pairs for clean in pair]) if pairs else []
        return list(map(pair_log_odds, readings[::2], readings[1::2]))

    def _detector(self) -> Detector:
        if self.model.detector is None:
            raise VerifierError(
                f"The model in {self.folder.path} follows the paper recipe, which only compares two texts; "
                "give it pairs, or use a model of the default recipe."
            )
        return self.model.detector


@lru_cache(maxsize=1)  # a worker may be sent the same one with each task
def _restore(model: str | None, device: str, fingerprint: str) -> Verifier:
    verifier = Verifier.load(model, device)
    if verifier.fingerprint != fingerprint:
        raise VerifierError(
            f"The model in {verifier.folder.path} is not the one that was pickled; load it anew."
        )
    return verifier


def _checked_pair(pair: Iterable[str], name: str) -> tuple[str, str]:
    texts = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str | Mapping) else []
    if len(texts) != 2:
        raise TypeError(f"{name} is not two texts; give a list of pairs, such as [(text1, text2)].")
    return _checked(texts[0], f"{name}'s first text"), _checked(texts[1], f"{name}'s second text")


def _documents(texts: Iterable[str | Document]) -> Iterator[Document]:
    for row, given in _rows(texts, "texts"):
        document = given if isinstance(given, Document) else Document(row, given, f"Text {row}")
        _checked(document.text, document.place)
        yield document


def _rows(items: Iterable[Item], kind: str) -> Iterator[tuple[int, Item]]:
    """Refuses what would iterate as something else: a text as its letters, a table as its columns' names."""
    if isinstance(items, str):
        raise TypeError(f"This method takes a list of {kind}; put a single text in brackets.")
    if isinstance(items, Mapping) or hasattr(type(items), "columns") or hasattr(items, "column_names"):
        remedy = 'table["text"]' if kind == "texts" else 'zip(table["text1"], table["text2"])'
        raise TypeError(f"This method takes a list of {kind}, not a table; give it {remedy}.")
    return enumerate(items)


def _checked(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise TypeError(
            f'{name} (counting from 0) is {text!r:.40}, not a string; drop it, or give "" in its place.'
        )
    if len(text) > MAX_TEXT_CHARACTERS:
        raise VerifierError(
            f"{name} has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}; split it."
        )
    return text
