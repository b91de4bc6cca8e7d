"""Finds the passages of a document that a machine wrote."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from verifier.detectors.interface import Track

# A passage is tested by its best run of this many characters: about 120 words.
PASSAGE_CHARACTERS = 700
# What a change of author costs, in log-odds times characters: a sentence or two of clear evidence.
SWITCH_COST = 300


def strongest_passage(along: Track) -> float:
    """The highest mean log-odds of any run of `PASSAGE_CHARACTERS`."""
    return float(_runs(along)[1].max())


def find_passages(along: Track, edges: NDArray[np.int64], above: float) -> list[range]:
    """The runs of sentences that read as machine-written and hold the middle of a passage over `above`.

    `edges` are where each sentence starts, and where the last ends.
    """
    starts, means = _runs(along)
    middles = starts[means > above] + min(PASSAGE_CHARACTERS, along.length) // 2
    flagged = np.zeros(len(edges) - 1, bool)
    flagged[np.searchsorted(edges, middles, "right").clip(1, len(flagged)) - 1] = True
    is_machine = _likeliest_authors(np.diff(along.sums(edges)).tolist())
    if flagged.any() and not (is_machine & flagged).any():
        is_machine = flagged
    passages, start = [], 0
    for machine, run in groupby(is_machine):
        end = start + len(list(run))
        if machine and flagged[start:end].any():
            passages.append(range(start, end))
        start = end
    return passages


def _runs(along: Track) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The start and the mean of each run that begins with a stretch or ends with the text."""
    size = min(PASSAGE_CHARACTERS, along.length)
    starts = np.unique(np.append(0, along.ends).clip(max=along.length - size))
    return starts, along.means(starts, starts + size)


def _likeliest_authors(evidence: Sequence[float]) -> NDArray[np.bool_]:
    """Viterbi's path through two states, machine and human, from each sentence's evidence for machine."""
    leads = []  # of the best path that ends in machine, over the best that ends in human
    lead = 0.0
    for amount in evidence:
        lead = min(max(lead, -SWITCH_COST), SWITCH_COST) + amount
        leads.append(lead)
    path, is_machine = [], lead > 0
    for lead in reversed(leads):
        is_machine = lead > 0 if abs(lead) > SWITCH_COST else is_machine
        path.append(is_machine)
    return np.array(path[::-1])
