"""A peer's scores of each text, as a table."""

from collections.abc import Callable, Sequence
from functools import cache

import pandas as pd
from torch import Tensor

from benchmarks.cache import for_each_text

Peer = Callable[[Sequence[str]], dict[str, Tensor]]


def cached_scores(name: str, load: Callable[[], Peer], texts: Sequence[str]) -> pd.DataFrame:
    """A row for each text. The peer is loaded only if some text is new to it."""
    peer = cache(load)
    return pd.DataFrame(for_each_text(name, lambda new: pd.DataFrame(peer()(new)).to_dict("records"), texts))
