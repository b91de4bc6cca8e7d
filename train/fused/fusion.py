"""Fits a branch's fusion, on topics and sources that no earlier stage saw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import torch
from torch import Tensor

from verifier.detectors.fused.fusion import OTHER_LANGUAGES, Fusion, fusion_terms, signal_terms
from verifier.detectors.fused.signals import Signals
from verifier.text.language import identify_language

from ..data.samples import Crop, Pair
from ..logistic import logistic_weights, pair_weights

# A language with fewer crops of either class, unless it is the commonest, counts as one that was not met.
MIN_LANGUAGE_CROPS = 15
# In such a language the scores keep their order, but a probability says little.
UNMET_LANGUAGE_FACTOR = 0.1
# How many crops' worth of evidence it takes to move a language's factor and shift halfway from the branch's.
LANGUAGE_PRIOR_CROPS = 100


def fit_fusion(
    pairs: Sequence[Pair], humans: Signals, machines: Signals, splices: Sequence[Crop], spliced: Signals
) -> Fusion:
    """`humans` and `machines` have a row for each pair, and `spliced` was read along each splice."""
    sides = [fusion_terms(side.margin, side.distances, side.lengths) for side in (humans, machines)]
    crops = [pair.human for pair in pairs] + [pair.machine for pair in pairs]
    labels = torch.tensor([crop.is_machine for crop in crops])
    weights = logistic_weights(torch.cat(sides).flatten(1), labels).view(sides[0].shape[1:])
    log_odds = (torch.cat(sides) * weights).sum((1, 2))
    languages = _fit_languages(crops, log_odds, labels)
    length_range = humans.lengths.quantile(torch.tensor([0.02, 0.98]))
    fusion = Fusion(weights, torch.zeros(2), _fit_along(splices, spliced), length_range, languages)

    adjustments = torch.stack([fusion.adjustment(identify_language(pair.human.text)) for pair in pairs])
    human, machine = (
        fusion.parts(s.margin, s.distances, s.lengths, adjustments).sum(1) for s in (humans, machines)
    )
    lengths, difference = (humans.lengths + machines.lengths) / 2, machine - human
    return replace(fusion, pair_scale=pair_weights(torch.stack([difference, difference * lengths], dim=1)))


def _fit_languages(crops: Sequence[Crop], log_odds: Tensor, labels: Tensor) -> dict[str, Tensor]:
    codes = [identify_language(crop.text).code for crop in crops]
    languages = {OTHER_LANGUAGES: torch.tensor([UNMET_LANGUAGE_FACTOR, 0])}
    for rank, (code, count) in enumerate(Counter(codes).most_common()):
        rows = torch.tensor([its == code for its in codes])
        scarcer = int(min(labels[rows].sum(), (~labels[rows]).sum()))
        if scarcer >= MIN_LANGUAGE_CROPS:
            own = logistic_weights(torch.stack([log_odds[rows], torch.ones(count)], dim=1), labels[rows])
            languages[code] = torch.tensor([1.0, 0]).lerp(own, count / (count + LANGUAGE_PRIOR_CROPS))
        elif rank == 0:
            languages[code] = torch.tensor([1.0, 0])
    return languages


def _fit_along(splices: Sequence[Crop], spliced: Signals) -> Tensor:
    terms = torch.cat([signal_terms(along.margin, along.distances) for along in spliced.along])
    shares = [
        crop.machine_share(start, end)
        for crop, along in zip(splices, spliced.along, strict=True)
        for start, end in pairwise([0, *along.ends.tolist()])
    ]
    return logistic_weights(terms, torch.tensor(shares) > 0.5)
