"""The training pairs on which each peer's sign and scale are fitted."""

import random
from collections import defaultdict
from collections.abc import Sequence

from torch import Tensor

from verifier.normalise import normalise
from verifier.train.data.samples import Sample
from verifier.train.logistic import pair_weights

PAIRS = 150
WORDS = (30, 130)


def calibration_pairs(samples: Sequence[Sample]) -> tuple[list[str], set[str]]:
    """Texts that alternate a human one and a machine one of its topic; and those topics.

    Each source of machine text is as likely as any other.
    """
    rng = random.Random(0)
    human_on = {(sample.topic, sample.lang): sample for sample in samples if not sample.is_machine}
    sources = defaultdict(list)
    for sample in samples:
        if sample.is_machine and (sample.topic, sample.lang) in human_on:
            sources[sample.source].append(sample)
    machines = [rng.choice(source) for source in rng.choices(list(sources.values()), k=PAIRS)]
    texts = [
        text
        for machine in machines
        for text in openings((human_on[machine.topic, machine.lang], machine), rng.randint(*WORDS))
    ]
    return texts, {machine.topic for machine in machines}


def openings(pair: Sequence[Sample], most_words: int) -> list[str]:
    """Normalised, and with equally many words."""
    texts = [normalise(sample.text).split() for sample in pair]
    return [" ".join(words[: min(most_words, *map(len, texts))]) for words in texts]


def signed_scale(scores: Tensor) -> float:
    """Turns a difference of two scores into log-odds. Scores alternate human and machine."""
    # At unit spread the fit's penalty is slight, and the same for every peer.
    differences = scores.view(-1, 2).diff()
    spread = differences.square().mean().sqrt()
    return float(pair_weights(differences / spread)[0] / spread) if spread else 0.0
