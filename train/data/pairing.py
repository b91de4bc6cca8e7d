"""Draws a human and a machine text that only the author tells apart: not genre, topic or language."""

import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from .samples import Sample

# A group of n texts is drawn in proportion to n to this power, so large sources do not drown small ones.
TEMPERING = 0.5
# Shares of the machine side, by family or attack. Each writes unlike the chat models that fill a corpus,
# and at its natural share would not be learnt.
KIND_SHARES = {"base": 0.27, "sound-human": 0.12, "humanizer": 0.04}
PLAIN = "plain"
MAX_BOOST = 20  # over a kind's natural share, or its few texts would be learnt by heart
# Pairs that start from a human text which no machine text answers bring in the other genres.
HUMAN_LED_SHARE = 0.2
# A few topics have dozens of machine texts, and their human text would be learnt by heart.
MAX_DRAWS_ON_TOPIC = 8
ONE_SIDED_WEIGHT = 0.4  # of a machine text whose domain has no human text in its language
CANDIDATES = 48  # for a partner: as many from the text's domain as from all
REUSE_PENALTY = 0.15  # of cosine similarity, for each time that a candidate was drawn before
SUBJECT_CHARACTERS, SUBJECT_SIZE = 500, 96


def kind_of(sample: Sample) -> str:
    return next((name for name in (sample.attack, sample.family) if name in KIND_SHARES), None) or PLAIN


class Urn:
    def __init__(self, rows: Sequence[int], weights: Sequence[float]) -> None:
        self.rows, self.cumulative = rows, list(accumulate(weights[row] for row in rows))

    def draw(self, rng: random.Random, count: int) -> list[int]:
        total = self.cumulative[-1] if self.rows else 0
        return [
            self.rows[bisect(self.cumulative, rng.random() * total)] for _ in range(count if total else 0)
        ]


class Pairing:
    """A machine text meets the human text that it answers, or else the nearest in subject of a few."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples, self.subjects = samples, _subjects(samples)
        weights = _weights(samples)
        self.human_on = {(s.topic, s.lang): row for row, s in enumerate(samples) if not s.is_machine}
        members: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        answered: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row, sample in enumerate(samples):
            kind = kind_of(sample) if sample.is_machine else None
            for key in ((kind,), (kind, sample.lang), (kind, sample.lang, sample.domain)):
                members[key].append(row)
            if sample.is_machine and (sample.topic, sample.lang) in self.human_on:
                answered[sample.source, sample.lang].add(self.human_on[sample.topic, sample.lang])
        self.urns = defaultdict(
            lambda: Urn([], []), {key: Urn(rows, weights) for key, rows in members.items()}
        )
        self.answered_by = {key: Urn(sorted(rows), weights) for key, rows in answered.items()}
        self.unanswered = Urn(sorted(set(members[None,]).difference(*answered.values())), weights)
        sizes = Counter(kind_of(sample) for sample in samples if sample.is_machine)
        self.shares = {
            kind: min(share, MAX_BOOST * sizes[kind] / sizes.total()) for kind, share in KIND_SHARES.items()
        }
        self.shares[PLAIN] = 1 - sum(self.shares.values()) if sizes[PLAIN] else 0

    def draw(self, count: int, rng: random.Random) -> Iterator[tuple[Sample, Sample]]:
        """The human text, then the machine one."""
        drawn = np.zeros(len(self.samples))
        for kind in rng.choices(list(self.shares), list(self.shares.values()), k=count):
            human = machine = None
            if self.unanswered.rows and rng.random() < HUMAN_LED_SHARE:
                human = min(self.unanswered.draw(rng, 3), key=drawn.__getitem__)
                machine = self._nearest(human, self._of_kind(kind, human), drawn, rng)
            if human is None or machine is None:
                machine = min(self.urns[kind,].draw(rng, 3), key=drawn.__getitem__)
                human = self._human_for(machine, drawn, rng)
            drawn[[human, machine]] += 1
            yield self.samples[human], self.samples[machine]

    def _human_for(self, machine: int, drawn: NDArray[np.float64], rng: random.Random) -> int:
        """From the collection that the machine text imitates, whose style would otherwise be evidence."""
        sample = self.samples[machine]
        human = self.human_on.get((sample.topic, sample.lang))
        if human is not None and drawn[human] < MAX_DRAWS_ON_TOPIC:
            return human
        urns = (
            self._of_kind(None, machine) if human is None else [self.answered_by[sample.source, sample.lang]]
        )
        human = self._nearest(machine, urns, drawn, rng)
        return self.urns[None,].draw(rng, 1)[0] if human is None else human  # none is in its language

    def _of_kind(self, kind: str | None, row: int) -> list[Urn]:
        sample = self.samples[row]
        return [self.urns[kind, sample.lang, sample.domain], self.urns[kind, sample.lang]]

    def _nearest(
        self, row: int, urns: Sequence[Urn], drawn: NDArray[np.float64], rng: random.Random
    ) -> int | None:
        candidates = [candidate for urn in urns for candidate in urn.draw(rng, CANDIDATES)]
        if not candidates:
            return None
        fit = self.subjects[candidates] @ self.subjects[row] - REUSE_PENALTY * drawn[candidates]
        return candidates[int(fit.argmax())]


def draw_author_texts(samples: Sequence[Sample], family: str, count: int, rng: random.Random) -> list[Sample]:
    """No text is drawn again while there is one that was not."""
    own = [sample for sample in samples if sample.family == family]
    sizes = Counter((sample.source, sample.domain) for sample in own)
    own.sort(key=lambda sample: rng.expovariate(sizes[sample.source, sample.domain] ** (TEMPERING - 1)))
    return [own[number % len(own)] for number in range(count if own else 0)]


def _weights(samples: Sequence[Sample]) -> list[float]:
    """Tempers each group, and holds back texts of a language or genre in which the other class is scarce."""
    groups = Counter((s.source, s.family, s.lang) for s in samples)
    in_language = Counter((s.lang, s.is_machine) for s in samples)
    human_genres = {(s.lang, s.domain) for s in samples if not s.is_machine}

    def weight(s: Sample) -> float:
        balance = min(1, (in_language[s.lang, not s.is_machine] + 1e-6) / in_language[s.lang, s.is_machine])
        two_sided = 1 if (s.lang, s.domain) in human_genres else ONE_SIDED_WEIGHT
        return float(groups[s.source, s.family, s.lang] ** (TEMPERING - 1) * balance * two_sided)

    return list(map(weight, samples))


def _subjects(samples: Sequence[Sample]) -> NDArray[np.float32]:
    """[samples, size]: unit vectors of latent semantic analysis."""
    vectoriser = HashingVectorizer(
        n_features=2**16, alternate_sign=False, norm=None, binary=True, dtype=np.float32
    )
    words = TfidfTransformer().fit_transform(
        vectoriser.transform(s.text[:SUBJECT_CHARACTERS] for s in samples)
    )
    used = words[:, np.union1d(words.indices, [0])]
    left, strengths, _ = randomized_svd(used, SUBJECT_SIZE, n_iter=2, random_state=0)
    subjects: NDArray[np.float32] = normalize(left * strengths)
    return subjects
