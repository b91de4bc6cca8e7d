"""Writes scores.jsonl, which gets that name only once every row is accounted for."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from verifier.errors import VerifierError
from verifier.pan.answers import AnswerFile, Kept, claimed
from verifier.pan.cases import Dataset, answered_ids
from verifier.pan.parts import ScoredPart, Tally, write_parts
from verifier.progress import say, track
from verifier.shards.inputs import open_shards

SCORES = "scores.jsonl"
UNFINISHED = "scores.unfinished"
_NOTE = ".verifier-shards"

ScoreAll = Callable[[Sequence[Dataset], Kept], Generator[ScoredPart, None, None]]


def write_scores(sources: Sequence[Path], folder: Path, score: ScoreAll, resume: bool = False) -> Tally:
    """The slow `score` is called only once the shards and the folder prove usable."""
    finished = folder / SCORES
    shards = open_shards(sources, {finished.resolve(), (folder / UNFINISHED).resolve()})
    with claimed(folder):
        is_finished = os.path.lexists(finished)
        output = AnswerFile(finished if is_finished else folder / UNFINISHED, "score", folder / _NOTE)
        if output.has_answers and not resume:
            raise VerifierError(f"{output.path} exists; add --resume, or choose another output folder.")
        inputs = {
            f"shard-{number}": f"{shard.digest()} {shard.size} {str(shard.path)!a}"
            for number, shard in enumerate(track(shards, "Reading shards"))
        }
        kept = _kept(output, shards, inputs) if output.has_answers else Kept()
        rows = sum(shard.size for shard in shards)
        with closing(score(shards, kept)) as parts:
            tally = write_parts(output, inputs, kept, _each_once(parts, rows), rows)
        if not is_finished:
            with output.path.open("r+b") as file:
                os.fsync(file.fileno())
            if os.path.lexists(finished):
                raise VerifierError(f"{finished} appeared during the run; move it away, and add --resume.")
            output.path.rename(finished)
    return replace(tally, path=finished)


def _kept(output: AnswerFile, shards: Sequence[Dataset], inputs: Mapping[str, str]) -> Kept:
    """Finished shards must be as they were. The one that a run stopped in may have been repaired since."""
    refusal = VerifierError(
        f"{output.path} holds scores from other shards; give the same ones, or choose another output folder."
    )
    same = len(list(takewhile(lambda key: output.noted.get(key) == inputs[key], inputs)))
    if output.path.name == SCORES and same < len(shards):
        raise refusal
    kept, surplus = output.follow(answered_ids(shards[:same]))
    if surplus:
        before, now = (note.get(f"shard-{same}", "").split(" ", 2) for note in (output.noted, inputs))
        if len(before) < 3 or before[2:] != now[2:] or surplus >= int(before[1]):
            raise refusal
        say(f"{shards[same].path} has changed, and is scored again.")
    return kept


def _each_once(parts: Iterable[ScoredPart], rows: int) -> Iterator[ScoredPart]:
    """Ray retries work, so its promise of each result once and in order is checked here."""
    first = None
    for number, part in enumerate(parts):
        if part.number != number:
            raise VerifierError(f"Ray gave part {part.number} for part {number}; run again with --resume.")
        first = first or part.maker
        if part.maker.model != first.model:
            raise VerifierError("The workers loaded different models; put the same one on every machine.")
        if part.maker != first:
            raise VerifierError(
                f"Workers compute in {first.arithmetic} and in {part.maker.arithmetic}, which give different "
                "scores; use machines of one kind."
            )
        rows -= part.rows
        yield part
    if rows:
        raise VerifierError(f"Ray finished with {rows:,} rows unanswered; run again with --resume.")
