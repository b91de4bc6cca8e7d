"""Progress and messages on stderr, so that stdout holds results alone."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
_SECONDS_BETWEEN_LINES = 10


def say(message: str) -> None:
    """Print one line. Control characters from users' files are shown escaped, never sent to the terminal."""
    shown = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in message)
    print(shown, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield `advance(amount)`, which draws a bar on a terminal and logs a line now and then elsewhere."""
    if not sys.stderr.isatty():
        yield _logger(label, total)
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=total)
        yield lambda amount: bar.advance(task, amount)


def track(items: Sequence[Item], label: str) -> Iterator[Item]:
    with progress(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


def _logger(label: str, total: int) -> Callable[[int], None]:
    started = last_line = monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        now = monotonic()
        if done and now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            left = timedelta(seconds=round((now - started) * max(total - done, 0) / done))
            say(f"{label}: {done:,} of {total:,}, about {left} left")

    return advance
