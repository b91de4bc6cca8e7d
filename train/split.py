"""Splits a corpus so that each stage is fitted on topics that the earlier stages never saw."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from verifier.errors import VerifierError

from .corpus import HUMAN, Sample

MIN_HELD_BACK_HUMANS = 100


def split_by_topic(samples: Sequence[Sample], shares: Sequence[float], seed: int) -> list[list[Sample]]:
    """One part for each share. A topic lies in one part, and each family is spread by the shares."""
    family_sizes = Counter(sample.family for sample in samples)
    families: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        families[sample.topic].add(sample.family)
    strata: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for topic, present in sorted(families.items()):
        rarest = min(sorted(present - {HUMAN}), key=family_sizes.__getitem__, default=HUMAN)
        strata[HUMAN in present, rarest].append(topic)

    rng = random.Random(seed)
    part_of: dict[str, int] = {}
    for topics in strata.values():
        rng.shuffle(topics)
        # A random offset keeps small strata from all rounding the same way.
        offset = rng.uniform(0.01, 0.99)
        edges = [int(len(topics) * share / sum(shares) + offset) for share in (0, *accumulate(shares))]
        for part, (start, end) in enumerate(pairwise(edges)):
            part_of |= dict.fromkeys(topics[start:end], part)

    parts = [[sample for sample in samples if part_of[sample.topic] == part] for part in range(len(shares))]
    if any(len({sample.is_machine for sample in part}) < 2 for part in parts):
        raise VerifierError(
            "The corpus has too few topics to give every stage both human and machine texts; add more topics."
        )
    return parts


def hold_back_sources(samples: Sequence[Sample], share: float) -> tuple[list[Sample], list[Sample]]:
    """Returns the rest, and whole sources with up to `share` of either class: writers the model never meets.

    Small sources go first, for variety. One that shares many topics with others would not be unfamiliar.
    """
    sources_of: dict[str, set[str]] = defaultdict(set)
    by_source: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        sources_of[sample.topic].add(sample.source)
        by_source[sample.source].append(sample)
    classes = {source: Counter(s.is_machine for s in texts) for source, texts in by_source.items()}
    room = {label: share * count for label, count in Counter(s.is_machine for s in samples).items()}

    held_back: list[Sample] = []
    for source in sorted(by_source, key=lambda source: (classes[source][False], source)):
        texts, counts = by_source[source], classes[source]
        shared = sum(len(sources_of[sample.topic]) > 1 for sample in texts)
        fits = all(count <= room[label] for label, count in counts.items())
        if counts[False] >= MIN_HELD_BACK_HUMANS and shared < len(texts) / 10 and fits:
            held_back += texts
            room = {label: left - counts[label] for label, left in room.items()}
    topics = {sample.topic for sample in held_back}
    return [sample for sample in samples if sample.topic not in topics], held_back
