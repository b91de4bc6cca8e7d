"""A file of answers in whole lines, and a hidden note of the run that writes it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from verifier.documents.fields import CaseId
from verifier.documents.jsonl import at_line
from verifier.errors import VerifierError
from verifier.outputs import replacing
from verifier.pan.cases import require_local
from verifier.pan.formats import ABSTAIN

ANSWERS = "answers.jsonl"
_LOCK = ".verifier-lock"


@dataclass(frozen=True)
class Kept:
    """The answers of an earlier run that this one builds on."""

    count: int = 0
    abstentions: frozenset[CaseId] = frozenset()  # a failure may have caused them, so they are tried again


@dataclass(frozen=True)
class Maker:
    """What two answers must share to be comparable."""

    model: str  # its fingerprint
    arithmetic: str  # the precision, the device and its instruction set


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keeps other runs out of the folder. The system frees the lock however this process ends."""
    require_local(folder)
    if folder.exists() and not folder.is_dir():
        raise VerifierError(f"{folder} is a file; give a folder for the answers.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise VerifierError(f"Another run is writing to {folder}; wait for it, or choose another.") from None
    with held:
        yield


class AnswerFile:
    """Changes nothing on disk until `start`. Its folder must be `claimed`."""

    def __init__(self, path: Path, key: str, note: Path) -> None:
        self.path, self._key, self._note = path, key, note
        self.has_answers = path.exists() and path.stat().st_size > 0
        if path.is_symlink() or (self.has_answers and not note.exists()):
            raise VerifierError(f"{path} was not written by this command; move it or choose another folder.")
        lines = note.read_text(encoding="utf-8", errors="replace").splitlines() if self.has_answers else []
        self.noted = dict(line.partition(" ")[::2] for line in lines)
        self._has_started = False

    def follow(self, ids: Iterable[CaseId]) -> tuple[Kept, int]:
        """The whole answers for the first of `ids`, and how many more there are once `ids` ends.

        Resuming skips the cases that are kept, which is right only if nobody has edited the file.
        """
        count, abstentions = 0, set()
        with self.path.open("rb") as file:
            lines = (line for line in file if line.endswith(b"\n"))
            for case_id, line in zip(ids, lines, strict=False):
                count += 1
                found, score = self._parse(line)
                if found != case_id:
                    raise self.out_of_step(count)
                if score == ABSTAIN:
                    abstentions.add(case_id)
            return Kept(count, frozenset(abstentions)), sum(1 for _ in lines)

    def out_of_step(self, line: int) -> VerifierError:
        cause = "the answers no longer follow the input; delete the file, or choose another folder"
        return VerifierError(at_line(self.path, line, cause))

    def require_maker(self, maker: Maker) -> None:
        remedy = "delete the file, or choose another folder"
        if "arithmetic" not in self.noted:
            raise VerifierError(
                f"{self.path} was begun by an earlier release, which did not record its precision; {remedy}."
            )
        if self.noted.get("model") != maker.model:
            raise VerifierError(f"{self.path} holds answers from another model; {remedy}.")
        if self.noted["arithmetic"] != maker.arithmetic:
            raise VerifierError(
                f"{self.path} holds answers made in {self.noted['arithmetic']}, which differ from those in "
                f"{maker.arithmetic}; resume on such a machine, {remedy}."
            )

    def start(self, inputs: Mapping[str, str], maker: Maker, kept: Kept) -> None:
        """Drops all but the answers that are `kept`, and notes the run. A second call does nothing."""
        if self._has_started:
            return
        note = {**inputs, "model": maker.model, "arithmetic": maker.arithmetic}
        with self._writing():
            # In this order, a kill never leaves old answers beside the new run's note.
            if kept.count:
                self._truncate(kept.count)
            else:
                self.path.unlink(missing_ok=True)
            with replacing(self._note) as scratch:
                scratch.write_text("".join(f"{key} {value}\n" for key, value in note.items()), "utf-8")
            self.path.touch()
        self._has_started = True

    def append(self, answers: Iterable[tuple[CaseId, float]]) -> None:
        with self._writing():
            try:
                with self.path.open("ab") as file:
                    file.write(b"".join(self._line(*answer) for answer in answers))
            except OSError:
                with suppress(OSError):
                    self._truncate()
                raise

    def mend(self, scores: Mapping[CaseId, float]) -> None:
        """Gives answers that are already written these scores."""
        with (
            self._writing(),
            replacing(self.path) as scratch,
            self.path.open("rb") as old,
            scratch.open("wb") as new,
        ):
            for line in old:
                case_id, _ = self._parse(line)
                new.write(self._line(case_id, scores[case_id]) if case_id in scores else line)

    def _line(self, case_id: CaseId, score: float) -> bytes:
        return (json.dumps({"id": case_id, self._key: score}) + "\n").encode()

    def _parse(self, line: bytes) -> tuple[Any, Any]:
        try:
            fields = json.loads(line)
            return fields["id"], fields[self._key]
        except (ValueError, KeyError, TypeError):
            return None, None

    def _truncate(self, lines: int | None = None) -> None:
        """To so many lines, or to all the whole ones."""
        with self.path.open("r+b") as file:
            file.truncate(sum(len(line) for line in islice(file, lines) if line.endswith(b"\n")))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise VerifierError(
                f"{self.path} cannot be written ({error.strerror}); mend that and run again with --resume."
            ) from error
