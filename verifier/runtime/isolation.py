"""Finds the case that a batch fails on, so that the others are still answered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from verifier.errors import VerifierError

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    cause: str


def isolating(run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result | Failure]:
    """`run`'s result for each item. A failing batch is halved until the culprit is alone."""
    if not items:
        return []
    try:
        return [result for _, result in zip(items, run(items), strict=True)]
    except VerifierError:
        raise  # a base model is missing or damaged, which is no fault of these items
    except Exception as error:
        if len(items) == 1:
            return [Failure(f"{type(error).__name__}: {error}")]
    # Outside the handler, whose traceback would hold on to the failed batch's memory.
    middle = len(items) // 2
    return isolating(run, items[:middle]) + isolating(run, items[middle:])
