"""Crops from one part of a corpus. Each draw has a seed of its own, and is kept as a stage."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from functools import cached_property
from typing import Any

from verifier.runtime.base_models import Pretrained

from ..stages import Stages
from .cropping import Cropping, crop_alike, splice
from .mining import mine_hard_pairs
from .pairing import Pairing, draw_author_texts
from .samples import Crop, Pair, Sample

CANDIDATES_PER_MINED_PAIR = 2.5


class Draws:
    def __init__(self, samples: Sequence[Sample], base: Pretrained, seed: int, stages: Stages) -> None:
        """Lengths are counted in the tokens of `base`."""
        self.samples, self.tokenizer, self.seed = samples, base.tokenizer(), seed
        self.stages = stages.reading(Draws, samples, base, seed)

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing(self.samples)

    def pairs(self, count: int, cropping: Cropping, mined: bool = False) -> list[Pair]:
        def draw(rng: random.Random) -> list[Pair]:
            if not mined:
                return self._pairs(count, cropping, rng)
            return mine_hard_pairs(
                self._pairs(round(count * CANDIDATES_PER_MINED_PAIR), cropping, rng), count, rng
            )

        return [Pair(*crops) for crops in self._kept(draw, "pairs", count, cropping, mined)]

    def splices(self, count: int, cropping: Cropping) -> list[list[Crop]]:
        """`count` twos of spliced crops. `cropping` is that of each half."""
        return self._kept(
            lambda rng: splice(self._pairs(2 * count, cropping, rng), rng), "splices", count, cropping
        )

    def by_author(self, counts: Mapping[str, int], cropping: Cropping) -> list[Crop]:
        def draw(rng: random.Random) -> list[list[Crop]]:
            texts = [
                s for name, count in counts.items() for s in draw_author_texts(self.samples, name, count, rng)
            ]
            return [crop_alike([sample], cropping, self.tokenizer, rng) for sample in texts]

        return [crop for crops in self._kept(draw, "authors", counts, cropping) for crop in crops]

    def _pairs(self, count: int, cropping: Cropping, rng: random.Random) -> list[Pair]:
        cropped = (
            crop_alike(texts, cropping, self.tokenizer, rng) for texts in self._pairing.draw(count, rng)
        )
        return [Pair(*crops) for crops in cropped if crops]

    def _kept(
        self, draw: Callable[[random.Random], Sequence[Sequence[Crop]]], *request: object
    ) -> list[list[Crop]]:
        def rows() -> list[list[tuple[object, ...]]]:
            return [list(map(astuple, crops)) for crops in draw(random.Random(repr((self.seed, request))))]

        kept: list[list[tuple[Any, ...]]] = self.stages.reading(Draws, request).run("crops", rows)
        return [[Crop(*row) for row in crops] for crops in kept]
