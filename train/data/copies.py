"""Finds machine texts that mostly copy a human one. Their label is wrong, and they look hard to a miner."""

from collections import defaultdict
from collections.abc import Sequence

from .samples import Sample

RUN_WORDS = 5
MAX_COPIED_SHARE = 0.5


def without_copies(samples: Sequence[Sample]) -> list[Sample]:
    originals: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        if not sample.is_machine:
            originals[sample.topic].append(sample.text)
    return [s for s in samples if not (s.is_machine and _is_copied(s.text, originals[s.topic]))]


def _is_copied(text: str, originals: Sequence[str]) -> bool:
    if not originals:
        return False
    words = text.split()
    runs = [" ".join(words[at : at + RUN_WORDS]) for at in range(0, len(words) - RUN_WORDS + 1, RUN_WORDS)]
    return sum(any(run in original for original in originals) for run in runs) > MAX_COPIED_SHARE * len(runs)
