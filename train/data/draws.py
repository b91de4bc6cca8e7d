"""Crops from one part of a corpus. Each draw has a seed of its own, and is kept as a stage."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from functools import cache, cached_property, partial
from typing import Any

from tokenizers import Tokenizer

from verifier.runtime.base_models import Pretrained
from verifier.runtime.processes import in_other_processes

from ..stages import Stages
from .cropping import Cropping, crop_alike, splice
from .mining import mine_hard_pairs
from .pairing import Pairing, draw_author_texts
from .samples import Crop, Pair, Sample

CANDIDATES_PER_MINED_PAIR = 2.5


class Draws:
    def __init__(
        self, samples: Sequence[Sample], base: Pretrained, seed: int, stages: Stages, cleaners: int = 0
    ) -> None:
        """Lengths are counted in the tokens of `base`. How many `cleaners` cut the crops changes none."""
        self.samples, self.base, self.seed, self.cleaners = samples, base, seed, cleaners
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
            return self._cropped([[sample] for sample in texts], cropping, rng)

        return [crop for crops in self._kept(draw, "authors", counts, cropping) for crop in crops]

    def _pairs(self, count: int, cropping: Cropping, rng: random.Random) -> list[Pair]:
        cropped = self._cropped(self._pairing.draw(count, rng), cropping, rng)
        return [Pair(*crops) for crops in cropped if crops]

    def _cropped(
        self, groups: Iterable[Sequence[Sample]], cropping: Cropping, rng: random.Random
    ) -> list[list[Crop]]:
        crop, seeded = partial(_crop, cropping, self.base), ((group, rng.random()) for group in groups)
        return list(in_other_processes(crop, seeded, lambda each: len(each[0][0].text), self.cleaners))

    def _kept(
        self, draw: Callable[[random.Random], Sequence[Sequence[Crop]]], *request: object
    ) -> list[list[Crop]]:
        def rows() -> list[list[tuple[object, ...]]]:
            return [list(map(astuple, crops)) for crops in draw(random.Random(repr((self.seed, request))))]

        kept: list[list[tuple[Any, ...]]] = self.stages.reading(Draws, request).run("crops", rows)
        return [[Crop(*row) for row in crops] for crops in kept]


def _crop(cropping: Cropping, base: Pretrained, seeded: tuple[Sequence[Sample], float]) -> list[Crop]:
    samples, seed = seeded
    return crop_alike(samples, cropping, _tokenizer(base), random.Random(seed))


@cache
def _tokenizer(base: Pretrained) -> Tokenizer:
    return base.tokenizer()
