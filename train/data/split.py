"""Splits a corpus so that each stage is fitted on topics that the earlier stages never saw."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from verifier.errors import VerifierError

from .pairing import PLAIN, kind_of
from .samples import HUMAN, Sample

MIN_HELD_BACK_TEXTS = 100
HELD_BACK_SHARES = {False: 0.31, True: 0.08}  # of a domain's human texts, and of its machine ones
MAX_TAKEN_ALONG = 1.5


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


def hold_back_sources(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Returns the rest, and whole sources: writers and generators that the networks never meet.

    Each domain gives up its smallest sources, so that the held-back writers are of many genres. A source
    takes all texts on its topics along; one that would take many others is not unfamiliar, and stays.
    """
    on_topic: dict[str, list[Sample]] = defaultdict(list)
    by_source: dict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        on_topic[sample.topic].append(sample)
        by_source[sample.source].append(sample)
    sizes = Counter((sample.domain, sample.is_machine) for sample in samples)
    room = {cell: HELD_BACK_SHARES[cell[1]] * size for cell, size in sizes.items()}

    topics: set[str] = set()
    for _, texts in sorted(by_source.items(), key=lambda item: (len(item[1]), item[0])):
        own_topics = {sample.topic for sample in texts}
        taken = sum(len(on_topic[topic]) for topic in own_topics)
        domain = Counter(sample.domain for sample in texts).most_common(1)[0][0]
        needed = Counter((domain, sample.is_machine) for sample in texts)
        fits = all(count <= room.get(cell, 0) for cell, count in needed.items())
        # The scarce kinds of machine text are needed for tuning.
        is_scarce = sum(s.is_machine and kind_of(s) != PLAIN for s in texts) > len(texts) / 2
        if (
            len(texts) >= MIN_HELD_BACK_TEXTS
            and taken <= MAX_TAKEN_ALONG * len(texts)
            and fits
            and not is_scarce
        ):
            topics |= own_topics
            room = {cell: left - needed[cell] for cell, left in room.items()}
    return [s for s in samples if s.topic not in topics], [s for s in samples if s.topic in topics]
