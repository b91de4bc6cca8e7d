"""Verdicts and calibrations as tables for the terminal."""

from collections.abc import Sequence
from math import ceil

from rich import box
from rich.console import Console
from rich.table import Column, Table

from verifier.verdicts.calibration import Calibration
from verifier.verdicts.conformal import percent, texts_needed
from verifier.verdicts.results import Result, probability_of, shown_probability

_PIPED_WIDTH = 160


def print_verdicts(rows: Sequence[tuple[str, Result]]) -> None:
    figures = (Column(title, justify="right") for title in ("Probability", "Share", "Perplexity", "Kernel"))
    table = _table(
        Column("Document", overflow="fold"), Column("Verdict", no_wrap=True), *figures, Column("Note")
    )
    for name, result in rows:
        # Beside a text that could not be judged, a high figure would read as an accusation.
        shown = list("----")
        if result.standard and (parts := result.parts):
            probability, share = (
                shown_probability(probability_of(parts.log_odds)),
                f"{result.machine_share:.0%}",
            )
            shown = [probability, share, f"{parts.perplexity:+.1f}", f"{parts.kernel:+.1f}"]
        cells = [name, result.verdict, *shown, result.reason or ""]
        table.add_row(*(cell if cell.isprintable() else ascii(cell) for cell in cells))
    first = rows[0][1]
    _print(
        table,
        "Probability is that of a machine author; perplexity and kernel are its parts, in log-odds.",
        "Share is how much of the text lies in passages that read as machine-written.",
        f"At most {percent(first.false_alarm_rate)} of human texts are called machine or mixed, if their "
        f"writers are like those measured: {first.measured_on}. A verdict is evidence, not proof.",
    )


def print_calibration(calibration: Calibration, given: int, rate: float) -> None:
    needed = texts_needed(rate)
    table = _table(*map(Column, ("Characters", "Texts", "Lowest rate", f"At {percent(rate)}")))
    for band in calibration.bands:
        count = len(band.human_scores)
        lowest = percent(ceil(10_000 / (count + 1)) / 10_000) if count > 1 else "-"
        state = (
            "ready"
            if count >= needed
            else f"undecided: needs {needed - count:,} more of this length or longer"
        )
        table.add_row(f"from {band.shortest:,}", f"{count:,}", lowest, state)
    notes = [
        f"A false-alarm rate of {percent(rate)} needs {needed:,} texts in a band.",
        f"Texts given: {given:,}. Only distinct prose in '{calibration.language}' counts.",
    ]
    if not any(band.machine for band in calibration.bands):
        notes.append("No miss rate is known for this language, so no text will be called human.")
    _print(table, *notes)


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _print(table: Table, *notes: str) -> None:
    # Names come from users' files, and must not be read as styles or emoji codes.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(table, "", *notes, sep="\n")
