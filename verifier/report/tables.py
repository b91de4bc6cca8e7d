"""Verdicts and calibrations as tables for the terminal."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil, isfinite

from rich import box
from rich.console import Console
from rich.table import Column, Table

from verifier.report.page import shown_share
from verifier.verdicts.calibration import OWN_WRITERS, Calibration
from verifier.verdicts.conformal import MISS_RATE, percent, texts_needed
from verifier.verdicts.results import Result, probability_of, shown_probability
from verifier.verdicts.standards import Standards

_PIPED_WIDTH = 160


def print_verdicts(rows: Iterable[tuple[str, Result]]) -> None:
    """Keeps only the cells of each row, and prints nothing if there is none."""
    figures = ("Probability", "Share", "Perplexity", "Kernel")
    table = _table("Document", "Verdict", *figures, "Note", right=figures)
    table.columns[1].no_wrap = True
    languages: dict[tuple[float, str], set[str]] = defaultdict(set)
    miss_rates = set()
    for name, result in rows:
        # Beside a text that could not be judged, a high figure would read as an accusation.
        shown = list("----")
        if result.standard and (parts := result.parts):
            probability = shown_probability(probability_of(parts.log_odds))
            share = shown_share(result.machine_share) if result.machine_share else "-"
            shown = [probability, share, f"{parts.perplexity:+.1f}", f"{parts.kernel:+.1f}"]
            languages[result.false_alarm_rate, result.measured_on].add(result.language or "")
        if result.verdict == "human":
            miss_rates.add(result.miss_rate)
        note = "; ".join(filter(None, [result.reason, *result.notes]))
        table.add_row(*map(_printable, [name, result.verdict, *shown, note]))
    if table.rows:
        _print(table, *_verdict_notes(languages, miss_rates))


def _verdict_notes(languages: dict[tuple[float, str], set[str]], miss_rates: set[float]) -> Iterator[str]:
    if not languages:
        yield "No error rate is known for these texts, so no score is shown."
        return
    yield "Probability is that of a machine author; perplexity and kernel are its parts, in log-odds."
    yield "Share is how much of the prose lies in passages that read as machine-written."
    for (rate, writers), codes in languages.items():
        scope = f"In {', '.join(sorted(codes))}, at most" if len(languages) > 1 else "At most"
        yield (
            f"{scope} {percent(rate)} of human texts are called machine or mixed, if their writers are like "
            f"those measured: {writers}."
        )
    for rate in miss_rates:
        yield f"Human means no sign of machine writing: up to {percent(rate)} of machine texts show none."
    yield "A verdict is evidence, not proof."


def print_calibration(calibration: Calibration, given: int, rate: float) -> None:
    needed, standards = texts_needed(rate), Standards(calibration, rate, MISS_RATE)
    table = _table("Threshold for", "Your texts", "Lowest rate", f"At {percent(rate)}")
    for band in standards.bands:
        count = len(band.human_scores)
        lack = f"undecided: needs {needed - count:,} more of this length or longer"
        length = f"{band.shortest:,} characters{' or more' if band is standards.bands[-1] else ''}"
        table.add_row(length, f"{count:,}", _lowest_rate(count), "ready" if count >= needed else lack)
    notes = [
        f"A false-alarm rate of {percent(rate)} needs {needed:,} texts of each length. "
        "Between two lengths, the threshold moves smoothly.",
        f"Texts given: {given:,}. Only distinct prose in '{calibration.language}' counts.",
    ]

    passages = calibration.passages
    own = len(passages.human.get(OWN_WRITERS, ())) if passages else 0
    standard = standards.at(passages.characters) if passages else ""
    is_ready = not isinstance(standard, str) and isfinite(standard.passage_above)
    state = "ready" if is_ready else "no text is called mixed: needs more long texts"
    table.add_row("Passages", f"{own:,}", "-", state)
    if passages and (borrowed := len(passages.human_scores) - own):
        notes.append(f"The threshold for passages also rests on {borrowed:,} of the model's own documents.")
    if not any(band.machine for band in calibration.bands):
        notes.append("No miss rate is known for this language, so no text will be called human.")
    if others := sorted(other.language for other in calibration.others):
        notes.append(f"Other languages keep the model's own thresholds: {', '.join(others)}.")
    _print(table, *notes)


def _lowest_rate(count: int) -> str:
    return percent(ceil(10_000 / (count + 1)) / 10_000) if count > 1 else "-"


def _printable(cell: str) -> str:
    """Escapes control characters, and those that the output's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return (cell if cell.isprintable() else repr(cell)).encode(encoding, "backslashreplace").decode(encoding)


def _table(*titles: str, right: tuple[str, ...] = ()) -> Table:
    # Folded, since the mark of a shortened cell is not in every encoding.
    columns = (
        Column(title, overflow="fold", justify="right" if title in right else "left") for title in titles
    )
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _print(table: Table, *notes: str) -> None:
    # Names come from users' files, and must not be read as styles or emoji codes.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(table, "", *notes, sep="\n")
