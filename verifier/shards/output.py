"""Writes scores.jsonl, which gets that name only once every row is accounted for."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from verifier.errors import VerifierError
from verifier.pan.predict import Tally
from verifier.progress import progress, say
from verifier.shards.worker import ScoredPart

SCORES = "scores.jsonl"
UNFINISHED = "scores.unfinished"


def write_scores(folder: Path, parts: Iterable[ScoredPart], rows: int) -> Tally:
    """`parts` is first asked for a part once the folder proves usable."""
    answers = faults = 0
    with _new_scores_file(folder) as file, progress("Scoring", rows) as advance:
        for part in _each_once(parts, rows):
            file.writelines(json.dumps({"id": key, "score": score}) + "\n" for key, score in part.answers)
            file.flush()
            for fault in part.faults:
                say(fault)
            answers += len(part.answers)
            faults += len(part.faults)
            advance(part.rows)
    return Tally(folder / SCORES, answers, faults)


def _each_once(parts: Iterable[ScoredPart], rows: int) -> Iterator[ScoredPart]:
    """Ray retries work, so its promise of each result once and in order is checked here."""
    models = set()
    for number, part in enumerate(parts):
        if part.number != number:
            raise VerifierError(f"Ray gave part {part.number} in place of part {number}; run again.")
        models.add(part.model)
        if len(models) > 1:
            raise VerifierError("The workers loaded different models; put the same one on every machine.")
        rows -= part.rows
        yield part
    if rows:
        raise VerifierError(f"Ray finished with {rows:,} rows unanswered; run again.")


@contextmanager
def _new_scores_file(folder: Path) -> Iterator[TextIO]:
    finished, unfinished = folder / SCORES, folder / UNFINISHED
    if folder.exists() and not folder.is_dir():
        raise VerifierError(f"{folder} is a file; give a folder for the scores.")
    _require_absent(finished)
    _require_absent(unfinished)
    folder.mkdir(parents=True, exist_ok=True)
    file = unfinished.open("x", encoding="utf-8")  # keeps a second run out of the folder
    try:
        with file:
            yield file
            os.fsync(file.fileno())
        _require_absent(finished)
        unfinished.rename(finished)
    except BaseException:
        if not unfinished.stat().st_size:
            unfinished.unlink()
        raise


def _require_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise VerifierError(f"{path} exists; move it away, or choose another output folder.")
