"""Tells a case that the model cannot read from a machine that cannot run the model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from verifier.errors import VerifierError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Plain prose, long enough to be judged, so that it passes through all of the model.
CONTROL_TEXT = (
    "The ferry left the harbour a little after six, with a dozen passengers and a van full of bread. "
    "It had rained in the night, and the benches on the upper deck were still too wet to sit on. "
    "Most people stayed inside, where a boy was selling tea from a dented urn. By the time that the "
    "island came into view, the cloud had lifted, and someone was already waiting on the pier."
)
# PyTorch reports all of these as a RuntimeError.
_OF_THE_MACHINE = re.compile(r"CUDA|cuDNN|CUBLAS|out of memory|allocate memory|not enough memory|bad_alloc")


@dataclass(frozen=True)
class Failure:
    cause: str


class MachineFault(VerifierError):
    """Scoring failed through no fault of the text, so no answer may be recorded for it."""

    def __init__(self, cause: str, item: object = None) -> None:
        super().__init__(f"This machine cannot run the model ({cause}); mend that and run again.")
        self.cause, self.item = cause, item


def isolating(
    run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], control: Any = CONTROL_TEXT
) -> list[Result | Failure]:
    """`run`'s result for each item. A failing batch is halved until the culprit is alone.

    An item takes the blame only if `run` still succeeds on `control`, an item that is known to be good.
    """
    if not items:
        return []
    try:
        return [result for _, result in zip(items, run(items), strict=True)]
    except VerifierError:
        raise  # a base model is missing or damaged, which is no fault of these items
    except Exception as error:
        cause = _describe(error)
        if len(items) == 1 and _is_of_the_machine(error):
            raise MachineFault(cause, items[0]) from error
    # Outside the handler, whose traceback would hold on to the failed batch's memory.
    if len(items) > 1:
        middle = len(items) // 2
        return isolating(run, items[:middle], control) + isolating(run, items[middle:], control)
    try:
        run([control])
    except Exception as error:
        raise MachineFault(_describe(error), items[0]) from error
    return [Failure(cause)]


def _is_of_the_machine(error: BaseException | None) -> bool:
    if error is None:
        return False
    return (
        isinstance(error, OSError | MemoryError | ImportError)
        or (isinstance(error, RuntimeError) and _OF_THE_MACHINE.search(str(error)) is not None)
        or _is_of_the_machine(error.__cause__)
    )


def _describe(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}".removesuffix(": ")
