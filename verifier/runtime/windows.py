"""Cuts texts into token windows, and runs a network over them in batches of like length."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from math import ceil
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import pad

from verifier.chunks import chunks
from verifier.runtime.cores import on_each_core
from verifier.runtime.hardware import Hardware

Result = TypeVar("Result")
# Tokenising takes about a hundred bytes a character, so a long text goes in pieces.
PIECE_CHARACTERS = 100_000
# Enough text to fill a GPU's batches while the next as much is tokenised.
ROUND_CHARACTERS = 500_000
# Scores along a text change at most this often: about a sentence.
STRETCH_TOKENS = 21


@dataclass(frozen=True)
class Window:
    text_index: int
    start: int  # in the text's tokens
    tokens: NDArray[np.int64]


@dataclass(frozen=True)
class Batch:
    windows: Sequence[Window]
    ids: Tensor  # [windows, length]: framed by the special tokens, padded on the right
    mask: Tensor  # [windows, length]: false on padding
    # The flat places in `ids` of the windows' own tokens. Picking by a mask would wait for a GPU to count it.
    own: Tensor

    def at_own(self, values: Tensor, shift: int = 0) -> Tensor:
        """From [windows, length, ...] to [tokens, ...], window after window; `shift` places further on."""
        return values.flatten(0, 1).index_select(0, self.own + shift)


@dataclass(frozen=True)
class Framing:
    """The special tokens that a network expects around a window."""

    opening: tuple[int, ...]
    closing: tuple[int, ...]
    padding: int

    def length(self, window: Window) -> int:
        return len(self.opening) + len(window.tokens) + len(self.closing)

    def batch(self, windows: Sequence[Window], device: str, length: int | None = None) -> Batch:
        lengths = np.array([self.length(window) for window in windows])
        ids = np.full((len(windows), length or lengths.max()), self.padding)
        places, ends = np.arange(ids.shape[1]), lengths - len(self.closing)
        own = np.flatnonzero((places >= len(self.opening)) & (places < ends[:, None]))
        ids.flat[own] = np.concatenate([window.tokens for window in windows])
        ids[:, : len(self.opening)] = self.opening
        for offset, token in enumerate(self.closing):
            ids[np.arange(len(ids)), ends + offset] = token
        return Batch(windows, *(to_device(each, device) for each in (ids, places < lengths[:, None], own)))


def to_device(array: NDArray[Any], device: str | torch.device) -> Tensor:
    """From pinned memory, a copy is queued behind a GPU's work instead of waiting for it."""
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if torch.device(device).type == "cuda" else tensor).to(
        device, non_blocking=True
    )


def tokenise(tokenizer: Tokenizer, texts: Sequence[str]) -> list[NDArray[np.int64]]:
    heads = tokenizer.encode_batch_fast([next(_pieces(text)) for text in texts], add_special_tokens=False)
    tokenised = []
    for text, head in zip(texts, heads, strict=True):
        rest = (tokenizer.encode(piece, add_special_tokens=False).ids for piece in list(_pieces(text))[1:])
        tokens = np.concatenate([np.array(ids, dtype=np.int64) for ids in (head.ids, *rest)])
        # SentencePiece drops a few characters, such as U+FFFD, so a text may leave no token.
        tokenised.append(tokens if len(tokens) or not text else tokenise(tokenizer, ["?"])[0][-1:])
    return tokenised


def token_ends(tokenizer: Tokenizer, text: str) -> Tensor:
    """Where each token that `tokenise` gives ends, in characters. The last ends with the text."""
    ends, start = [], 0
    for piece in _pieces(text):
        offsets = tokenizer.encode(piece, add_special_tokens=False).offsets
        ends.append(np.array([start + end for _, end in offsets], dtype=np.int64))
        start += len(piece)
    joined = np.maximum.accumulate(np.concatenate(ends))
    return torch.from_numpy(np.append(joined[:-1], len(text)))


def _pieces(text: str) -> Iterator[str]:
    """Cuts before a space, where byte-level BPE starts a new token anyway."""
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        space = text.rfind(" ", start + 1, start + PIECE_CHARACTERS)
        end = space if space > 0 else start + PIECE_CHARACTERS
        yield text[start:end]
        start = end
    yield text[start:]


def cut_windows(tokenizer: Tokenizer, texts: Sequence[str], size: int, first_index: int = 0) -> list[Window]:
    """Every token of every text, once, in windows of at most `size` that are even within a text."""
    windows = []
    for index, tokens in enumerate(tokenise(tokenizer, texts), first_index):
        count = ceil(len(tokens) / size)
        edges = [len(tokens) * part // max(count, 1) for part in range(count + 1)]
        windows += [Window(index, start, tokens[start:end]) for start, end in pairwise(edges)]
    return windows


def run_texts(
    run: Callable[[Batch], Result],
    tokenizer: Tokenizer,
    texts: Sequence[str],
    size: int,
    framing: Framing,
    hardware: Hardware,
) -> Iterator[tuple[Batch, Result]]:
    """`run_batches` on the texts' windows. Later texts are tokenised while the network reads earlier ones."""
    rounds = list(chunks(texts, len, ROUND_CHARACTERS))
    firsts = accumulate(map(len, rounds), initial=0)
    with ThreadPoolExecutor(1) as cutter:
        for windows in cutter.map(
            lambda part, first: cut_windows(tokenizer, part, size, first), rounds, firsts
        ):
            yield from run_batches(run, windows, framing, hardware)


def run_batches(
    run: Callable[[Batch], Result], windows: Sequence[Window], framing: Framing, hardware: Hardware
) -> Iterator[tuple[Batch, Result]]:
    """Runs the longest windows first, and halves the batch when a GPU runs out of memory.

    A window's padded length follows from its own length alone. On a CPU its result is then the same,
    bit for bit, whatever shares its batch, which int8 needs: rounding would magnify the least change.
    """

    def padded_length(window: Window) -> int:
        return ceil(framing.length(window) / hardware.length_step) * hardware.length_step

    groups: dict[int, list[Window]] = defaultdict(list)
    for window in windows:
        groups[padded_length(window)].append(window)
    # A single text is spread over the cores too.
    all_tokens = sum(length * len(group) for length, group in groups.items())
    batch_tokens = min(hardware.batch_tokens, ceil(all_tokens / hardware.workers))

    def batches(waiting: Sequence[Window], length: int) -> Iterator[Batch]:
        done = 0
        while done < len(waiting):
            batch = framing.batch(
                waiting[done : done + max(1, batch_tokens // length)], hardware.device, length
            )
            done += len(batch.windows)
            yield batch

    def run_or_halve(batch: Batch) -> Iterator[tuple[Batch, Result]]:
        nonlocal batch_tokens
        try:
            result = run(batch)
        except torch.OutOfMemoryError:
            if len(batch.windows) == 1:
                raise
            batch_tokens = batch.ids.numel() // 2
        else:
            yield batch, result
            return
        for smaller in batches(batch.windows, batch.ids.shape[1]):
            yield from run_or_halve(smaller)

    every_batch = (
        batch for length in sorted(groups, reverse=True) for batch in batches(groups[length], length)
    )
    if hardware.workers > 1:
        return on_each_core(run, every_batch, hardware.workers)
    return chain.from_iterable(map(run_or_halve, every_batch))


class TextMeans:
    """Averages values of windows over each text, in flat memory. A window weighs as much as its tokens."""

    def __init__(self, texts: int, width: int, device: str = "cpu") -> None:
        self.sums = torch.zeros(texts, 1 + width, dtype=torch.float64, device=device)

    def add(self, windows: Sequence[Window], values: Tensor) -> None:
        places = np.array([(window.text_index, len(window.tokens)) for window in windows])
        texts, tokens = to_device(places, values.device).T
        self.add_rows(texts, tokens, values)

    def add_rows(self, texts: Tensor, tokens: Tensor, values: Tensor) -> None:
        self.sums.index_add_(0, texts, pad(values.double(), (1, 0), value=1) * tokens[:, None])

    def result(self) -> Tensor:
        """[texts, width], on the CPU."""
        return (self.sums[:, 1:] / self.sums[:, :1]).float().cpu()


@dataclass(frozen=True)
class Stretches:
    """Values along one text."""

    ends: Tensor  # [stretches], in characters
    values: Tensor  # [stretches, width]


class TextStretches:
    """Gathers values of stretches, which come in no set order. They stay on their device until `result`."""

    def __init__(self) -> None:
        self.places: list[NDArray[np.int64]] = []  # [stretches, 2]: each one's text and last token
        self.values: list[Tensor] = []

    def add(self, windows: Sequence[Window], values: Tensor, size: int = STRETCH_TOKENS) -> None:
        """`values` has a row for each stretch of at most `size` tokens, window after window."""
        last = [window.start + stretch_edges(window, size)[1:] - 1 for window in windows]
        texts = np.repeat([window.text_index for window in windows], list(map(len, last)))
        self.places.append(np.stack([texts, np.concatenate(last)], axis=1))
        self.values.append(values)

    def result(self, ends: Sequence[Tensor]) -> list[Stretches]:
        """`ends` are each text's `token_ends`."""
        texts, last = np.concatenate(self.places).T
        order, counts = torch.from_numpy(np.lexsort((last, texts))), np.bincount(texts).tolist()
        columns = (
            each[order].split(counts) for each in (torch.from_numpy(last), torch.cat(self.values).cpu())
        )
        return [Stretches(its[tokens], rows) for its, tokens, rows in zip(ends, *columns, strict=True)]


def stretch_edges(window: Window, size: int = STRETCH_TOKENS) -> NDArray[np.int64]:
    """Cuts a window's tokens evenly."""
    count = ceil(len(window.tokens) / size)
    return len(window.tokens) * np.arange(count + 1) // count


def stretch_means(windows: Sequence[Window], values: Tensor) -> Tensor:
    """From a row for each of the windows' own tokens to one for each stretch, window after window."""
    sizes = np.concatenate([np.diff(stretch_edges(window)) for window in windows])
    owners = to_device(np.repeat(np.arange(len(sizes)), sizes), values.device)
    sums = values.new_zeros(len(sizes), values.shape[1]).index_add(0, owners, values)
    return sums / to_device(sizes, values.device)[:, None]


def weighted_means(values: Tensor, owners: Tensor, weights: Tensor) -> Tensor:
    """For each owner from 0 up, the mean of its rows of `values`."""
    means = TextMeans(int(owners.max()) + 1, values.shape[1])
    means.add_rows(owners, weights, values)
    return means.result()
