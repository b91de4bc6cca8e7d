"""The output folder: an answers.jsonl of whole lines, and a hidden note of the run that writes it."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from verifier.documents.fields import CaseId
from verifier.documents.jsonl import at_line, read_records
from verifier.errors import VerifierError
from verifier.pan.cases import Dataset

ANSWERS = "answers.jsonl"
_RUN_NOTE = ".verifier-run"


class AnswerFile:
    def __init__(self, folder: Path, dataset: Dataset) -> None:
        """Refuse a folder where writing could destroy a file or break PAN's one-file rule."""
        self.path = folder / ANSWERS
        self._note = folder / _RUN_NOTE
        self._dataset = dataset
        if folder.exists() and not folder.is_dir():
            raise VerifierError(f"{folder} is a file; give a folder for the answers.")
        if self.path.exists() and self.path.samefile(dataset.path):
            raise VerifierError(f"{self.path} is the input; choose another output folder.")
        for other in folder.glob("[!.]*.jsonl"):
            if other != self.path:
                raise VerifierError(
                    f"{folder} holds {other.name}, and {ANSWERS} must be its only JSONL file; "
                    "choose another output folder."
                )
        if self.path.is_symlink() or (self._has_answers() and not self._note.exists()):
            raise VerifierError(f"{self.path} was not written by verifier; move it or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, fingerprint: str, resume: bool) -> int:
        """Make the file ready to append to, and return how many answers it keeps."""
        with self._dataset.path.open("rb") as file:
            run = {"input": hashlib.file_digest(file, "sha256").hexdigest(), "model": fingerprint}
        if resume and self._has_answers():
            self._require_same(run)
            self._keep_whole_lines()
            return self._count_answers()
        # In this order, a kill never leaves old answers beside the new run's note.
        self.path.unlink(missing_ok=True)
        self._note.write_text("".join(f"{part} {digest}\n" for part, digest in run.items()), encoding="utf-8")
        self.path.touch()
        return 0

    def append(self, answers: Iterable[tuple[CaseId, float]]) -> None:
        key = self._dataset.format.answer_key
        lines = "".join(json.dumps({"id": case_id, key: score}) + "\n" for case_id, score in answers)
        try:
            with self.path.open("ab") as file:
                file.write(lines.encode())
        except OSError as error:
            with suppress(OSError):
                self._keep_whole_lines()
            raise VerifierError(
                f"{self.path} cannot be written ({error.strerror}); mend that and run again with --resume."
            ) from error

    def _has_answers(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def _require_same(self, run: dict[str, str]) -> None:
        note = self._note.read_text(encoding="utf-8", errors="replace").splitlines()
        for part, digest in run.items():
            if f"{part} {digest}" not in note:
                raise VerifierError(
                    f"{self.path} holds answers from another {part}; "
                    "choose another folder, or leave out --resume to replace them."
                )

    def _count_answers(self) -> int:
        """Resuming skips this many cases, which is right only if nobody has edited the file."""
        ids = (case.id for case in self._dataset if case.id is not None)
        count = 0
        for answer in read_records(self.path):
            if answer.fields.get("id") != next(ids, None):
                cause = "the answers no longer follow the input; leave out --resume to replace them"
                raise VerifierError(at_line(self.path, answer.number, cause))
            count += 1
        return count

    def _keep_whole_lines(self) -> None:
        with self.path.open("r+b") as file:
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
