"""Fits the model's own calibration, for each language with enough unseen human texts for the default rate."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from itertools import chain, islice, repeat, zip_longest

from verifier.detectors.fused.settings import Branch
from verifier.detectors.interface import CleanText
from verifier.runtime.processes import in_other_processes
from verifier.verdicts import calibrating, conformal
from verifier.verdicts.calibrating import DOCUMENT_CHARACTERS, BySource, Read
from verifier.verdicts.calibration import Band, Calibration, HumanScores, Passages, Sources
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE, texts_needed
from verifier.verdicts.screening import BAND_EDGES

from ..data.samples import Sample
from .plan import Split

# Enough texts for the default rate to rest on more than their highest score.
MIN_HELD_BACK_HUMANS = 2 * texts_needed(FALSE_ALARM_RATE)
MISS_MARGINS = (1, 1.25, 1.5, 2, 2.5, 3, 4)
# The miss rate must hold for this share of the machine sources, each left out in turn.
SOURCES_KEEPING_THE_MISS_RATE = 0.75
MIN_MACHINE_SOURCES, MIN_MACHINE_SOURCE_TEXTS = 4, 20


@dataclass(frozen=True)
class Sizes:
    """The most texts to read in one language, as shares of the recipe's."""

    humans: float  # for each band
    machines: float
    documents: float


MAIN_SIZES, FOREIGN_SIZES = Sizes(0.028, 0.006, 0.008), Sizes(0.005, 0.0015, 0.0028)
# In texts. A small budget reads this many all the same, since fewer would leave verdicts `undecided`.
LEAST_SIZES = Sizes(MIN_HELD_BACK_HUMANS, 60, MIN_HELD_BACK_HUMANS)


@dataclass(frozen=True)
class Unseen:
    """One language's texts by source, in random order."""

    held_back: BySource  # human
    held_out: BySource  # human, from familiar sources
    machine: BySource

    @property
    def is_unfamiliar(self) -> bool:
        return _count(self.held_back, BAND_EDGES[-1]) >= MIN_HELD_BACK_HUMANS

    @property
    def human(self) -> BySource:
        return self.held_back if self.is_unfamiliar else {**self.held_out, **self.held_back}


def calibrator(
    splits: Mapping[Branch, Split], main_language: str, texts: int, seed: int, cleaners: int = 0
) -> Callable[[Read], Calibration]:
    """Screens the texts once, for the forecast and for the calibration itself."""
    rng = random.Random(f"{seed} calibration")
    found = {
        branch: _unseen(split.held_back, split.held_out, rng, cleaners) for branch, split in splits.items()
    }
    return partial(_calibrate, found, main_language, texts)


def _calibrate(
    found: Mapping[Branch, Mapping[str, Unseen]], main_language: str, texts: int, read: Read
) -> Calibration:
    native = found[Branch.MAIN].get(main_language) or Unseen({}, {}, {})
    main = _calibration(main_language, native, MAIN_SIZES, texts, read)
    needed = texts_needed(FALSE_ALARM_RATE)
    foreign = {
        language: unseen
        for language, unseen in sorted(found.get(Branch.MULTILINGUAL, {}).items())
        if language != main_language and _count(unseen.human, BAND_EDGES[0]) >= needed
    }
    others = [_calibration(code, unseen, FOREIGN_SIZES, texts, read) for code, unseen in foreign.items()]
    unfamiliar = {source for unseen in foreign.values() for source in unseen.held_back}
    others = [_with_related(each, main, others, unfamiliar) for each in others]
    return main.model_copy(update={"others": others})


def _unseen(
    held_back: Sequence[Sample], held_out: Sequence[Sample], rng: random.Random, cleaners: int
) -> dict[str, Unseen]:
    groups: dict[str, dict[str, dict[str, list[CleanText]]]] = defaultdict(lambda: defaultdict(dict))
    for part, samples in (("held_back", held_back), ("held_out", held_out)):
        mixed = rng.sample(samples, len(samples))
        texts = (sample.text[: 2 * DOCUMENT_CHARACTERS] for sample in mixed)
        for sample, clean in zip(
            mixed, in_other_processes(calibrating.if_judged, texts, len, cleaners), strict=True
        ):
            if clean:
                side = groups[clean.language.code]["machine" if sample.is_machine else part]
                side.setdefault(sample.source, []).append(clean)
    return {code: Unseen(its["held_back"], its["held_out"], its["machine"]) for code, its in groups.items()}


def _calibration(language: str, unseen: Unseen, sizes: Sizes, texts: int, read: Read) -> Calibration:
    def scores(by_source: BySource, edge: int, count: float) -> Sources:
        cut = {source: calibrating.openings(members, edge) for source, members in by_source.items()}
        return calibrating.whole_scores(_in_turns(cut, count), read)

    humans, machines, documents = (
        max(share * texts, least) for share, least in zip(astuple(sizes), astuple(LEAST_SIZES), strict=True)
    )
    machine = {edge: scores(unseen.machine, edge, machines) for edge in BAND_EDGES}
    bands = [
        Band(
            shortest=edge,
            human=scores(unseen.human, edge, humans),
            machine=[*chain(*machine[edge].values())],
        )
        for edge in BAND_EDGES
    ]
    joined = {source: calibrating.documents(members) for source, members in unseen.human.items()}
    strongest = calibrating.passage_scores(_in_turns(joined, documents), read)
    return Calibration(
        basis="held-back sources" if unseen.is_unfamiliar else "held-out topics",
        language=language,
        bands=bands,
        miss_margin=size_miss_margin(machine.values()),
        passages=Passages(characters=DOCUMENT_CHARACTERS, human=strongest) if strongest else None,
    )


def size_miss_margin(bands: Iterable[Sources]) -> float:
    """The least margin with which most sources keep the miss rate, under a threshold set without them."""
    trials = [
        (scores, [score for other, its in sources.items() if other != source for score in its])
        for sources in bands
        if len(sources) >= MIN_MACHINE_SOURCES
        for source, scores in sources.items()
        if len(scores) >= MIN_MACHINE_SOURCE_TEXTS
    ]
    if not trials:
        return float(Calibration.model_fields["miss_margin"].default)

    def keeps(margin: float, left_out: Sequence[float], rest: Sequence[float]) -> bool:
        threshold = min(conformal.lower_threshold(rest, conformal.with_margin(MISS_RATE, margin)), 0)
        return sum(score < threshold for score in left_out) <= MISS_RATE * len(left_out)

    enough = SOURCES_KEEPING_THE_MISS_RATE * len(trials)
    return next(
        (m for m in MISS_MARGINS if sum(keeps(m, *trial) for trial in trials) >= enough), MISS_MARGINS[-1]
    )


def _with_related(
    calibration: Calibration, main: Calibration, all_foreign: Sequence[Calibration], unfamiliar: set[str]
) -> Calibration:
    """A language has few sources, so the others lend it their unfamiliar writers and their generators."""
    miss_margin = max(calibration.miss_margin, main.miss_margin)
    held = conformal.with_margin(MISS_RATE, miss_margin)

    def related(part: Callable[[Calibration], HumanScores | None]) -> Sources:
        return {
            f"{lender.language} {source}": scores
            for lender in (main, *all_foreign)
            if lender is not calibration and (lent := part(lender))
            for source, scores in lent.human.items()
            if lender is main or source in unfamiliar
        }

    def widened(index: int, band: Band) -> Band:
        machine = band.machine
        if len(machine) >= texts_needed(held):
            pooled = [score for each in all_foreign for score in each.bands[index].machine]
            machine = min(machine, pooled, key=partial(conformal.lower_threshold, rate=held))
        return band.model_copy(update={"related": related(lambda it: it.bands[index]), "machine": machine})

    bands = [widened(index, band) for index, band in enumerate(calibration.bands)]
    passages = calibration.passages and calibration.passages.model_copy(
        update={"related": related(lambda it: it.passages)}
    )
    return calibration.model_copy(update={"bands": bands, "passages": passages, "miss_margin": miss_margin})


def _in_turns(by_source: Mapping[str, Iterable[CleanText]], count: float) -> BySource:
    """Equal shares of the sources, as far as each goes."""
    named = (zip(repeat(source), members) for source, members in sorted(by_source.items()))
    chosen: dict[str, list[CleanText]] = defaultdict(list)
    for source, clean in islice(filter(None, chain.from_iterable(zip_longest(*named))), max(1, round(count))):
        chosen[source].append(clean)
    return chosen


def _count(by_source: BySource, characters: int) -> int:
    return sum(len(clean.text) >= characters for members in by_source.values() for clean in members)
