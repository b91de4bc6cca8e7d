"""Which texts each stage of the default recipe is fitted on. Later stages get topics of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from verifier.detectors.fused.settings import Branch

from ..data.copies import without_copies
from ..data.cropping import Cropping
from ..data.draws import Draws
from ..data.languages import split_by_language
from ..data.samples import HUMAN, Crop, Pair, Sample
from ..data.split import hold_back_sources, split_by_topic
from ..data.survey import modelled_generators
from ..stages import Stages
from .recipe import DefaultRecipe

TOPIC_SHARES = (0.8, 0.1, 0.1)  # for the networks, for the kernel, and for the fusion and the thresholds
FOREIGN_TOPIC_SHARES = (0.72, 0.1, 0.18)
MAX_CROPS_PER_TEXT = 4
MIN_PAIRS = 8
# Humans are the yardstick for every other author, and far more varied.
HUMAN_AUTHOR_WEIGHT = 4
NOISY_SHARE = 0.3
WINDOW, HALF_WINDOW = Cropping(32, 126, NOISY_SHARE), Cropping(28, 62, NOISY_SHARE, whole_sentences=True)


@dataclass(frozen=True)
class Shares:
    """Of the recipe's `texts`, for one branch."""

    tuning: float
    tuning_splices: float
    kernel: float
    fusion: float
    fusion_splices: float
    validation: float = 0.005


SHARES = {
    Branch.MAIN: Shares(0.2, 0.03, 0.04, 0.036, 0.006),
    Branch.MULTILINGUAL: Shares(0.11, 0.015, 0.025, 0.024, 0.003),
}
# What the multilingual encoder learns from the main language's many generators carries over to the others.
BORROWED_SHARE = 0.065
AUTHORS_SHARE, SVM_SHARE = 0.04, 0.07


@dataclass(frozen=True)
class Split:
    """One branch's texts."""

    networks: list[Sample]
    kernel: list[Sample]
    held_out: list[Sample]  # further topics of the same sources
    held_back: list[Sample]  # whole sources

    @classmethod
    def of(cls, samples: Sequence[Sample], shares: Sequence[float], seed: int) -> "Split":
        familiar, held_back = hold_back_sources(samples)
        networks, kernel, held_out = split_by_topic(familiar, shares, seed)
        return cls(networks, kernel, held_out, held_back)


class Plan:
    def __init__(
        self, samples: Sequence[Sample], recipe: DefaultRecipe, stages: Stages, cleaners: int = 0
    ) -> None:
        self.recipe, self.stages, self.cleaners = recipe, stages, cleaners
        self.authors = (HUMAN, *modelled_generators(samples))
        self.budget = min(recipe.texts, MAX_CROPS_PER_TEXT * len(samples))
        self.language, native, foreign = split_by_language(without_copies(samples))
        self.splits = {Branch.MAIN: Split.of(native, TOPIC_SHARES, recipe.seed)}
        if foreign:
            self.splits[Branch.MULTILINGUAL] = Split.of(foreign, FOREIGN_TOPIC_SHARES, recipe.seed)
        self._networks = {
            branch: self._draws(split.networks, branch) for branch, split in self.splits.items()
        }
        self._unseen = {
            branch: self._draws(split.held_out + split.held_back, branch)
            for branch, split in self.splits.items()
        }

    def tuning(self, branch: Branch) -> list[Sequence[Crop]]:
        """Groups of two crops, which share a step."""
        draws, shares = self._networks[branch], SHARES[branch]
        groups: list[Sequence[Crop]] = [*draws.pairs(self._pairs(shares.tuning), WINDOW, mined=True)]
        groups += draws.splices(self._pairs(shares.tuning_splices), HALF_WINDOW)
        if branch is Branch.MULTILINGUAL:
            groups += self._networks[Branch.MAIN].pairs(self._pairs(BORROWED_SHARE), Cropping(32, 110))
        return groups

    def validation(self, branch: Branch) -> list[Crop]:
        return crops_of(self._unseen[branch].pairs(self._pairs(SHARES[branch].validation), Cropping(32, 80)))

    def kernel(self, branch: Branch) -> list[Crop]:
        draws = self._draws(self.splits[branch].kernel, branch)
        return crops_of(draws.pairs(self._pairs(SHARES[branch].kernel), WINDOW))

    def fusion(self, branch: Branch) -> list[Pair]:
        """Half of them short, where the signals' weights change fastest."""
        half = self._pairs(SHARES[branch].fusion / 2)
        return [
            p
            for ends in ((32, 90), (90, 378))
            for p in self._unseen[branch].pairs(half, Cropping(*ends, 0.15))
        ]

    def fusion_splices(self, branch: Branch) -> list[Crop]:
        halves = Cropping(60, 200, whole_sentences=True)
        return crops_of(self._unseen[branch].splices(self._pairs(SHARES[branch].fusion_splices), halves))

    @cached_property
    def author_crops(self) -> list[Crop]:
        weights = dict.fromkeys(self.authors, 1) | {HUMAN: HUMAN_AUTHOR_WEIGHT}
        each = max(2, round(self.budget * AUTHORS_SHARE / sum(weights.values())))
        counts = {author: each * weight for author, weight in weights.items()}
        return self._networks[Branch.MAIN].by_author(counts, Cropping(64, 200))

    def svm(self) -> list[Crop]:
        """The extractor's topics serve too, except where an author's adapter was fitted on that very text."""
        met = {(crop.topic, crop.family) for crop in self.author_crops}
        split = self.splits[Branch.MAIN]
        unmet = [sample for sample in split.networks if (sample.topic, sample.family) not in met]
        draws = self._draws(unmet + split.kernel, Branch.MAIN)
        half = self._pairs(SVM_SHARE / 2)
        return crops_of(
            [p for ends in ((32, 80), (80, 252)) for p in draws.pairs(half, Cropping(*ends, NOISY_SHARE))]
        )

    def _draws(self, samples: Sequence[Sample], branch: Branch) -> Draws:
        extractor = self.recipe.extractor if branch is Branch.MAIN else self.recipe.multilingual_extractor
        return Draws(samples, extractor.base, self.recipe.seed, self.stages, self.cleaners)

    def _pairs(self, share: float) -> int:
        return max(MIN_PAIRS, round(self.budget * share / 2))


def crops_of(groups: Sequence[Sequence[Crop]]) -> list[Crop]:
    return [crop for crops in groups for crop in crops]
