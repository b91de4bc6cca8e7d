"""Moves pure Python, which threads cannot share out, to processes that need no PyTorch."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from joblib.externals.loky import get_reusable_executor

from verifier.chunks import chunks

Item = TypeVar("Item")
Result = TypeVar("Result")
PIECE_CHARACTERS = 100_000
# Less than this is done sooner than a process starts.
MIN_PIECES = 10
IDLE_SECONDS = 60
_WAITING_PER_WORKER = 4


def in_other_processes(
    run: Callable[[Item], Result], items: Iterable[Item], length: Callable[[Item], int], workers: int
) -> Iterator[Result]:
    """`map`, with up to `workers` processes working ahead of the caller."""
    if not workers:
        return map(run, items)
    pieces = chunks(items, length, PIECE_CHARACTERS)
    first = list(islice(pieces, MIN_PIECES))
    if len(first) < MIN_PIECES:
        return map(run, chain.from_iterable(first))
    pool = get_reusable_executor(workers, timeout=IDLE_SECONDS)
    return chain.from_iterable(in_order(pool, partial(_run_all, run), chain(first, pieces), workers))


def in_order(
    pool: Executor, run: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """`pool.map`, but only a few items ahead of the caller, so that memory stays flat."""
    waiting: deque[Future[Result]] = deque()
    for item in items:
        waiting.append(pool.submit(run, item))
        if len(waiting) > _WAITING_PER_WORKER * workers:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _run_all(run: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(map(run, items))
