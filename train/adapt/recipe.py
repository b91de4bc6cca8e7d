"""The settings of an adaptation."""

from dataclasses import dataclass

from ..fused.tuning import TuningSettings

# A corpus of one or two generators gives the family's classifier nothing to learn.
ADAPT_TUNING = TuningSettings(rank=8, pairs_per_step=4, gpu_pairs_per_step=8, family_weight=0.0)


@dataclass(frozen=True)
class Anchors:
    """What it costs the tuning to move away from the starting model."""

    features: float = 0.3  # for the extractor's features of the user's texts
    references: float = 3.0  # for φ of the stored references, which stand in for the first corpus


@dataclass(frozen=True)
class AdaptRecipe:
    seed: int = 0
    texts: int = 40_000  # crops drawn at most, over all stages
    tuning: TuningSettings = ADAPT_TUNING
    anchors: Anchors = Anchors()
