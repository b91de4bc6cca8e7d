"""Shares the model among requests.

A request hands in one *turn* of its texts at a time, and all waiting turns make the next batch. So a long
upload has no more of a batch than a short text. The model cannot be interrupted within a text, so turns of
very different sizes go to separate *lanes*, which run side by side.
"""

import asyncio
from bisect import bisect
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from verifier.chunks import chunks

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Task = Callable[[Sequence[Item]], list[Answer]]  # equal tasks share a batch
# The sizes, in turns, from which the second and the third lane are used.
LANE_EDGES = (2, 20)


@dataclass(frozen=True)
class _Turn:
    task: Task[Any, Any]
    items: Sequence[Any]
    answers: asyncio.Future[list[Any]]


class _Lane:
    def __init__(self) -> None:
        self._waiting: list[_Turn] = []
        self._thread = ThreadPoolExecutor(1)
        self._working: asyncio.Task[None] | None = None

    async def answer(self, task: Task[Item, Answer], items: Sequence[Item]) -> list[Answer]:
        turn = _Turn(task, items, asyncio.get_running_loop().create_future())
        self._waiting.append(turn)
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await turn.answers

    async def _work(self) -> None:
        while waiting := [turn for turn in self._waiting if not turn.answers.cancelled()]:
            task = waiting[0].task
            self._waiting = [turn for turn in waiting if turn.task != task]
            await self._run(task, [turn for turn in waiting if turn.task == task])
        self._waiting = []

    async def _run(self, task: Task[Any, Any], turns: Sequence[_Turn]) -> None:
        items = [item for turn in turns for item in turn.items]
        try:
            answers = iter(await asyncio.wrap_future(self._thread.submit(task, items)))
        except Exception as error:
            for turn in turns:
                if len(turns) > 1:  # alone, so that no request fails for, or learns of, another's text
                    await self._run(task, [turn])
                elif not turn.answers.cancelled():
                    turn.answers.set_exception(error)
            return
        for turn in turns:
            its_answers = [next(answers) for _ in turn.items]
            if not turn.answers.cancelled():
                turn.answers.set_result(its_answers)


class Batches:
    def __init__(self, turn_characters: int) -> None:
        self._turn_characters = turn_characters
        self._lanes = [_Lane() for _ in range(len(LANE_EDGES) + 1)]

    async def answers(
        self, task: Task[Item, Answer], items: Iterable[Item], length: Callable[[Item], int]
    ) -> AsyncIterator[Answer]:
        """In order. Nothing more is computed once the caller stops asking."""
        for turn in chunks(items, length, self._turn_characters):
            lane = self._lanes[bisect(LANE_EDGES, sum(map(length, turn)) / self._turn_characters)]
            for answer in await lane.answer(task, turn):
                yield answer
