"""Moves pure Python, which threads cannot share out, to processes that need no PyTorch."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import cache, partial
from itertools import chain, islice
from typing import TypeVar

from joblib.externals.loky import ProcessPoolExecutor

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
    return chain.from_iterable(_in_pool(partial(_run_all, run), chain(first, pieces), workers))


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


@cache
def _pool(workers: int) -> Executor:
    """Not loky's reusable one: joblib takes that for its own, and fails on one that it did not make."""
    pool: Executor = ProcessPoolExecutor(workers, timeout=IDLE_SECONDS)
    return pool


def _in_pool(run: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    try:
        yield from in_order(_pool(workers), run, items, workers)
    except BrokenExecutor:
        _pool.cache_clear()  # a killed worker fails this call, and no later one
        raise


def _run_all(run: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(map(run, items))
