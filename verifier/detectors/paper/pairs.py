"""From what was measured on each text to the two signals of a pair."""

from collections.abc import Sequence

import torch
from torch import Tensor

from verifier.detectors.svm import RbfSvm


def index_pairs(pairs: Sequence[tuple[str, str]]) -> tuple[list[str], Tensor]:
    """The distinct texts, so that each is read once, and each pair as [pairs, 2] places among them."""
    texts = sorted({text for pair in pairs for text in pair})
    place = {text: index for index, text in enumerate(texts)}
    return texts, torch.tensor([[place[first], place[second]] for first, second in pairs])


def paired_arrays(arrays: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
    """The SVM's input, [pairs, 2 · authors], for the pairs as given and for the pairs swapped."""
    return arrays[places].flatten(1), arrays[places.flip(1)].flatten(1)


def pair_signals(svm: RbfSvm, arrays: Tensor, distances: Tensor, places: Tensor) -> Tensor:
    """[pairs, 2]: the SVM's margin over both orders, and how much nearer to the reference set text2 lies."""
    given, swapped = paired_arrays(arrays, places)
    margin = (svm.margin(given) - svm.margin(swapped)) / 2
    return torch.stack([margin, distances[places[:, 0]] - distances[places[:, 1]]], dim=1)
