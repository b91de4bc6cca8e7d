"""Pairs for the genres that have few machine texts: a human opening, and a base model's twin of it.

Without them, a formulaic encyclopedia lead or abstract reads as the most human text of all, whoever wrote it.
"""

import random
from collections.abc import Sequence
from functools import cache, partial

from verifier.progress import track
from verifier.runtime.base_models import Pretrained

from ..data.cropping import Cropping, crop_alike
from ..data.samples import Crop, Sample
from ..data.twins import BATCH_TEXTS, TwinWriter, one_sided_humans, twin_of
from ..stages import Stages
from .tuning import Tuning

TWINS_PER_PAIR = 0.05
MIN_TWINS = 100
OPENING = Cropping(30, 62, noisy_share=0.1, opening_share=1)


def twin_pairs(
    samples: Sequence[Sample], other_pairs: int, writer: Pretrained, tuning: Tuning, stages: Stages
) -> list[list[Crop]]:
    """None, and no download, if few `samples` are one-sided."""
    rng, tokenizer = random.Random(f"{tuning.seed} twins"), tuning.extractor.base.tokenizer()
    humans = one_sided_humans(samples, round(TWINS_PER_PAIR * other_pairs), rng)
    if len(humans) < MIN_TWINS:
        return []
    pairs = zip(humans, _twins(humans, writer, tuning, stages), strict=True)
    return [crops for pair in pairs if (crops := crop_alike(pair, OPENING, tokenizer, rng))]


def _twins(humans: Sequence[Sample], base: Pretrained, tuning: Tuning, stages: Stages) -> list[Sample]:
    profile_text = " ".join(human.text[:200] for human in humans[:12])
    writer = cache(partial(TwinWriter, base, profile_text, tuning.hardware))
    stages = stages.reading(TwinWriter, humans, base, tuning.hardware, tuning.seed)
    size = BATCH_TEXTS[tuning.hardware.device]

    def write(start: int) -> list[str]:
        return writer().write(humans[start : start + size], tuning.seed + start)

    starts = track(range(0, len(humans), size), "writing twins")
    texts = [text for start in starts for text in stages.run(str(start), partial(write, start))]
    return list(map(twin_of, humans, texts))
