"""Draws training crops in which only the author tells the classes apart: not genre, topic or length."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from tokenizers import Tokenizer

from verifier.normalise import normalise

from .corpus import Sample
from .noise import add_noise

# A group of n texts is drawn in proportion to n to this power, so large sources do not drown small ones.
TEMPERING = 0.5
# Models without chat tuning are one family in thirteen, yet write unlike all the others.
FAMILY_WEIGHTS = {"base": 2.5}
SAME_TOPIC_SHARE = 0.5
TRIES_FOR_AN_UNUSED_TEXT = 3


@dataclass(frozen=True)
class Cropping:
    min_tokens: int
    max_tokens: int
    noisy_share: float


class Urn:
    """Draws texts with their groups' sizes tempered, and prefers texts that it has not drawn yet."""

    def __init__(self, samples: Sequence[Sample], group: Callable[[Sample], Hashable]) -> None:
        sizes = Counter(map(group, samples))
        self.samples = samples
        weights = (sizes[group(s)] ** (TEMPERING - 1) * FAMILY_WEIGHTS.get(s.family, 1) for s in samples)
        self.cumulative = list(accumulate(weights))
        self.drawn: Counter[Sample] = Counter()

    def draw(self, rng: random.Random) -> Sample:
        candidates = rng.choices(self.samples, cum_weights=self.cumulative, k=TRIES_FOR_AN_UNUSED_TEXT)
        sample = min(candidates, key=self.drawn.__getitem__)
        self.drawn[sample] += 1
        return sample


def draw_pairs(samples: Sequence[Sample], count: int, rng: random.Random) -> Iterator[tuple[Sample, Sample]]:
    """A human and a machine text of one domain and language, and often of one topic."""
    cells = _cells(samples)
    humans = [Urn([s for s in cell if not s.is_machine], lambda s: s.source) for cell in cells]
    machines = [Urn([s for s in cell if s.is_machine], lambda s: (s.source, s.family)) for cell in cells]
    human_on = {(sample.topic, sample.lang): sample for sample in samples if not sample.is_machine}
    weights = [
        min(len(h.samples), len(m.samples)) ** TEMPERING for h, m in zip(humans, machines, strict=True)
    ]
    for cell in rng.choices(range(len(cells)), weights, k=count):
        machine = machines[cell].draw(rng)
        human = human_on.get((machine.topic, machine.lang))
        # A few topics have dozens of machine texts, and their human text would be learnt by heart.
        if human is None or humans[cell].drawn[human] or rng.random() > SAME_TOPIC_SHARE:
            human = humans[cell].draw(rng)
        else:
            humans[cell].drawn[human] += 1
        yield human, machine


def _cells(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Groups by domain and language. Groups with one class join `other`, or all form one if it needs them."""
    classes: dict[tuple[str, str], set[bool]] = defaultdict(set)
    for sample in samples:
        classes[sample.domain, sample.lang].add(sample.is_machine)
    cells: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in samples:
        domain = sample.domain if len(classes[sample.domain, sample.lang]) == 2 else "other"
        cells[domain, sample.lang].append(sample)
    balanced = [cell for cell in cells.values() if len({sample.is_machine for sample in cell}) == 2]
    return balanced or [list(samples)]


def draw_crops(
    samples: Sequence[Sample], count: int, cropping: Cropping, tokenizer: Tokenizer, rng: random.Random
) -> list[Sample]:
    """About `count` normalised crops: a human one, then a machine one of its length, and so on."""
    return [
        crop
        for pair in draw_pairs(samples, max(1, count // 2), rng)
        for crop in crop_alike(pair, cropping, tokenizer, rng)
    ]


def draw_author_crops(
    samples: Sequence[Sample],
    family: str,
    count: int,
    cropping: Cropping,
    tokenizer: Tokenizer,
    rng: random.Random,
) -> list[Sample]:
    urn = Urn([sample for sample in samples if sample.family == family], lambda s: (s.source, s.domain))
    draws = [urn.draw(rng) for _ in range(count if urn.samples else 0)]
    return [crop for sample in draws for crop in crop_alike([sample], cropping, tokenizer, rng)]


def crop_alike(
    samples: Sequence[Sample], cropping: Cropping, tokenizer: Tokenizer, rng: random.Random
) -> list[Sample]:
    """Crops of one length and position, with the same noise. None if a text is blank once normalised."""
    texts = [normalise(sample.text) for sample in samples]
    if rng.random() < cropping.noisy_share:
        noise_seed = rng.random()
        texts = [add_noise(text, random.Random(noise_seed)) for text in texts]
    if not all(texts):
        return []
    offsets = [tokenizer.encode(text, add_special_tokens=False).offsets for text in texts]
    # Never the whole of the shorter text: having both ends would give it away.
    length = max(1, min(rng.randint(cropping.min_tokens, cropping.max_tokens), min(map(len, offsets)) - 2))
    position = rng.choices([0.0, 1.0, rng.random()], [0.3, 0.15, 0.55])[0]
    crops = []
    for sample, text, spans in zip(samples, texts, offsets, strict=True):
        first = round(position * (len(spans) - length))
        start = spans[first - 1][1] if first else 0
        crops.append(replace(sample, text=text[start : spans[first + length - 1][1]] or text))
    return crops
