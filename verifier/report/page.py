"""Fills the page's template."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from verifier import limits
from verifier.errors import VerifierError
from verifier.outputs import replacing
from verifier.report.charts import perplexity_rows, placement
from verifier.verdicts.conformal import percent
from verifier.verdicts.results import Result, shown_probability

if TYPE_CHECKING:
    from verifier.documents import Document

SHADED_FROM = (0.8, 0.95)  # a passage's probability, for the light and the strong mark
SURPRISE_STEPS = (2, 5, 10)  # bits
# A line that the next one continues was only wrapped, and would look ragged on a narrow screen.
_WRAPPED_LINE = re.compile(r"(?<=[\w,;])\n(?=[a-z])")


@dataclass(frozen=True)
class Entry:
    name: str
    text: str
    result: Result


def explain(verifier: object, name: str, text: str, result: Result) -> Entry:
    """A result holds all that the page shows, so the text is not read again."""
    return Entry(name, text, result)


def within_report_limit(documents: Iterable["Document"]) -> list["Document"]:
    kept, characters = [], 0
    for document in documents:
        kept.append(document)
        characters += len(document.text)
        if characters > limits.MAX_REPORT_CHARACTERS:
            raise VerifierError(
                f"A report holds at most {limits.MAX_REPORT_CHARACTERS:,} characters; "
                "check fewer documents, or leave out --html."
            )
    return kept


def write_report(path: Path | str, entries: Sequence[Entry]) -> None:
    environment = Environment(
        loader=PackageLoader("verifier.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "probability": shown_probability,
        "step": lambda value, steps: bisect(steps, value),
        "unwrap": lambda text: _WRAPPED_LINE.sub(" ", text),
    }
    page = environment.get_template("page.html").render(
        entries=entries,
        shaded_from=SHADED_FROM,
        surprise_steps=SURPRISE_STEPS,
        placement=placement,
        perplexity_rows=perplexity_rows,
    )
    with replacing(path) as unfinished:
        unfinished.write_text(page, encoding="utf-8", errors="replace")  # JSON can hold a lone surrogate
