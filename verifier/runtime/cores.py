"""Gives each core work of its own.

Threads that share one operation meet after it, so one that another program displaces stalls them all.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

from verifier.runtime.processes import in_order

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_each_core(
    run: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. PyTorch lets go of the interpreter's lock while it computes."""
    threads, needs_gradients = torch.get_num_threads(), torch.is_grad_enabled()

    def work(item: Item) -> tuple[Item, Result]:
        with torch.set_grad_enabled(needs_gradients):
            return item, run(item)

    # The pool lasts for one call, so that a forked process never inherits dead threads.
    pool = ThreadPoolExecutor(workers, initializer=_use_one_thread)
    _use_one_thread()
    try:
        yield from in_order(pool, work, items, workers)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def _use_one_thread() -> None:
    if torch.get_num_threads() > 1:  # asking also settles a new thread's own count
        torch.set_num_threads(1)
