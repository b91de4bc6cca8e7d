"""Gives each core work of its own.

Threads that share one operation meet after it, so one that another program displaces stalls them all.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_WAITING_PER_WORKER = 4


def on_each_core(
    run: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. PyTorch lets go of the interpreter's lock while it computes."""
    threads, needs_gradients = torch.get_num_threads(), torch.is_grad_enabled()

    def work(item: Item) -> tuple[Item, Result]:
        with torch.set_grad_enabled(needs_gradients):
            return item, run(item)

    waiting: deque[Future[tuple[Item, Result]]] = deque()
    # The pool lasts for one call, so that a forked process never inherits dead threads.
    pool = ThreadPoolExecutor(workers, initializer=_use_one_thread)
    _use_one_thread()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _WAITING_PER_WORKER * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def _use_one_thread() -> None:
    if torch.get_num_threads() > 1:  # asking also settles a new thread's own count
        torch.set_num_threads(1)
