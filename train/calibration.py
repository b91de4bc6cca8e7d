"""Fits the model's own calibration: human scores from unfamiliar writers, machine scores from the fusion."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from torch import Tensor

from verifier.detector import Analysis
from verifier.normalise import normalise
from verifier.progress import report
from verifier.verdicts.calibration import Band, Basis, Calibration, FamilyRecord, usable_texts
from verifier.verdicts.conformal import FALSE_ALARM_RATE, percent, texts_needed
from verifier.verdicts.evidence import evidence
from verifier.verdicts.judge import closest_family
from verifier.verdicts.screening import BAND_EDGES, band_of, opening

from .corpus import Sample
from .recipe import DefaultRecipe, StageTexts

# 500 crops in each band at the default budget, about 220,000 tokens in all.
RECIPE_TEXTS_PER_CROP = 120


@dataclass(frozen=True)
class HumanCrops:
    basis: Basis
    language: str
    crops: list[Sample]


def draw_human_crops(texts: StageTexts, recipe: DefaultRecipe) -> HumanCrops:
    """Openings of each band's shortest length, where scores scatter most and reading costs least.

    The sources get equal shares. A topic serves once in a band, and those that the fusion met come last.
    """
    basis: Basis = "held-back sources" if texts.held_back else "held-out topics"
    humans = [sample for sample in texts.held_back or texts.fusion_topics if not sample.is_machine]
    humans = [replace(sample, text=normalise(sample.text)) for sample in humans]
    language, usable = usable_texts(sample.text for sample in humans)
    is_usable, met = set(usable), {crop.topic for crop in texts.fusion}
    random.Random(f"{recipe.seed} calibration").shuffle(humans)
    humans = sorted((s for s in humans if s.text in is_usable), key=lambda sample: sample.topic in met)

    crops: list[Sample] = []
    for edge in BAND_EDGES:
        sources: dict[str, dict[str, Sample]] = defaultdict(dict)
        for sample in humans:
            if len(sample.text) >= edge:
                sources[sample.source].setdefault(sample.topic, sample)
        in_turn = filter(None, chain(*zip_longest(*(topics.values() for topics in sources.values()))))
        chosen = islice(in_turn, max(1, recipe.texts // RECIPE_TEXTS_PER_CROP))
        crops += [replace(sample, text=opening(sample.text, edge)) for sample in chosen]
    return HumanCrops(basis, language, crops)


def fit_calibration(
    texts: StageTexts,
    recipe: DefaultRecipe,
    authors: Sequence[str],
    fusion_analysis: Analysis,
    log_odds: Callable[[Sequence[Sample]], Tensor],
) -> Calibration:
    """`log_odds` scores crops with the finished model."""
    humans = draw_human_crops(texts, recipe)
    human_scores: dict[int | None, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for crop, score in zip(
        humans.crops, log_odds(humans.crops).tolist() if humans.crops else [], strict=True
    ):
        human_scores[band_of(crop.text)][crop.source].append(score)

    machine_scores: dict[int | None, list[float]] = defaultdict(list)
    named: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for crop, (parts, perplexities) in zip(texts.fusion, evidence(fusion_analysis, authors), strict=True):
        if crop.is_machine and usable_texts([crop.text]) == (humans.language, [crop.text]):
            machine_scores[band_of(crop.text)].append(parts.log_odds)
            # A family is only ever named for a text that was flagged; with one family it says nothing.
            if parts.log_odds > 0 and len(authors) > 2:
                family = closest_family(perplexities)
                named[family] += 1
                right[family] += family == crop.family

    calibration = Calibration(
        basis=humans.basis,
        language=humans.language,
        bands=[
            Band(shortest=edge, human=human_scores[edge], machine=machine_scores[edge]) for edge in BAND_EDGES
        ],
        families={family: FamilyRecord(named=named[family], right=right[family]) for family in sorted(named)},
    )
    _report(calibration)
    return calibration


def _report(calibration: Calibration) -> None:
    report(f"Verdicts are calibrated on {calibration.basis}, in '{calibration.language}'.")
    needed = texts_needed(FALSE_ALARM_RATE)
    lack = f"; undecided, since a false-alarm rate of {percent(FALSE_ALARM_RATE)} needs {needed} human texts"
    for band in calibration.bands:
        humans = len(band.human_scores)
        report(
            f"From {band.shortest:,} characters: {humans:,} human and {len(band.machine):,} machine texts"
            f"{lack if humans < needed else ''}."
        )
