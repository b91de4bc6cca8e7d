"""What the page and the API both do with a request's texts and files."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from verifier.documents import Document, Fault, read_bytes
from verifier.errors import VerifierError
from verifier.report.entries import Checker, Entry, characters
from verifier.serve.batches import Answer, Batches, Item, Task
from verifier.serve.schemas import MAX_DOCUMENTS, CheckOptions

# All the documents of one request's files, which are held in memory together.
MAX_UPLOAD_CHARACTERS = 200_000_000
_TURNS_PER_CHUNK = 100  # for each core: a turn is about a second's work


class Service:
    def __init__(self, checker: Checker) -> None:
        self.checker, self.verifier = checker, checker.verifier
        cores = max(self.verifier.hardware.workers, 2)
        self._batches = Batches(self.verifier.chunk_characters * cores // _TURNS_PER_CHUNK)
        self._reader = ThreadPoolExecutor(1)  # one file's contents unpacked at a time

    def checker_with(self, options: CheckOptions) -> Checker:
        """The server's own, but for the options that the request gives."""
        given = {name: getattr(options, name) for name in CheckOptions.model_fields}
        changes = {name: value for name, value in given.items() if value is not None}
        checker = replace(self.checker, **changes)
        if changes:
            try:
                checker.require_usable()
            except VerifierError as error:
                raise HTTPException(422, str(error)) from error
        return checker

    async def read(self, files: Iterable[tuple[str, bytes]], text_column: str) -> list[Document | Fault]:
        """A document at a time, so that a large archive does not hold up another request's file."""
        found, total = [], 0
        for name, data in files:
            documents = read_bytes(name, data, text_column)
            while each := await asyncio.wrap_future(self._reader.submit(next, documents, None)):
                found.append(each)
                total += characters(each)
                if total > MAX_UPLOAD_CHARACTERS or len(found) > MAX_DOCUMENTS:
                    raise HTTPException(
                        413,
                        f"An upload holds at most {MAX_DOCUMENTS:,} documents and {MAX_UPLOAD_CHARACTERS:,} "
                        "characters; split it, or give it to verifier check.",
                    )
        return found

    async def answers(
        self, request: Request, task: Task[Item, Answer], items: Iterable[Item], length: Callable[[Item], int]
    ) -> AsyncIterator[Answer]:
        """Stops when the client has gone."""
        async for answer in self._batches.answers(task, items, length):
            yield answer
            if await request.is_disconnected():
                raise ClientDisconnect

    def outcomes(
        self, request: Request, found: Iterable[Document | Fault], checker: Checker | None = None
    ) -> AsyncIterator[Entry | Fault]:
        return self.answers(request, checker or self.checker, found, characters)

    async def entries(
        self, request: Request, documents: Iterable[Document], checker: Checker | None = None
    ) -> AsyncIterator[Entry]:
        """All or an error, so that no answer is ever matched to the wrong text."""
        async for outcome in self.outcomes(request, documents, checker):
            if isinstance(outcome, Fault):
                raise HTTPException(500, outcome.message)
            yield outcome

    async def compare(self, request: Request, pairs: Iterable[tuple[str, str]]) -> list[float]:
        answers = self.answers(request, self.verifier.compare_all, pairs, lambda pair: sum(map(len, pair)))
        return [answer async for answer in answers]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
