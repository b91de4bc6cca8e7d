"""Thresholds for an adapted model. Only its own scores vouch for a rate; the old ones can raise the bar."""

from typing import TypeVar

from verifier.detectors.fused.settings import Branch
from verifier.verdicts.calibrating import Read
from verifier.verdicts.calibration import Calibration, HumanScores

from ..fused.calibration import calibrator
from ..fused.plan import Split
from .plan import Plan
from .recipe import AdaptRecipe

Scores = TypeVar("Scores", bound=HumanScores)


def adapt_calibration(stored: Calibration, plan: Plan, recipe: AdaptRecipe, read: Read) -> Calibration:
    """The main branch shares its SVM with the other, so adapting it changes the scores of all languages."""
    splits = plan.for_thresholds
    is_main_kept = Branch.MAIN not in plan.parts and plan.language in stored.by_language
    if is_main_kept:
        splits[Branch.MAIN] = Split([], [], [], [])
    measured = calibrator(splits, plan.language, recipe.texts, recipe.seed)(read)
    main, *others = (
        _no_laxer_than(stored.by_language.get(code), its) for code, its in measured.by_language.items()
    )
    return (stored.by_language[plan.language] if is_main_kept else main).model_copy(update={"others": others})


def _no_laxer_than(old: Calibration | None, new: Calibration) -> Calibration:
    if old is None:
        return new
    bands = {band.shortest: band for band in old.bands}
    return new.model_copy(
        update={
            "bands": [_sparing(bands.get(band.shortest), band) for band in new.bands],
            "passages": new.passages and _sparing(old.passages, new.passages),
            "miss_margin": max(old.miss_margin, new.miss_margin),
        }
    )


def _sparing(old: HumanScores | None, new: Scores) -> Scores:
    if old is None:
        return new
    # The pool is a source too, since small sources count only there.
    sources = {**old.related, **old.human, "pool": old.human_scores}
    earlier = {f"earlier {name}": scores for name, scores in sources.items()}
    return new.model_copy(update={"related": new.related | earlier})
