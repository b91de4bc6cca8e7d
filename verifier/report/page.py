"""Fills the pages' templates."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from verifier import limits
from verifier.documents.document import Document, Fault
from verifier.errors import VerifierError
from verifier.outputs import replacing, require_replaceable
from verifier.report import charts
from verifier.report.entries import Entry, Row, characters
from verifier.report.marks import pieces
from verifier.verdicts.conformal import percent
from verifier.verdicts.results import Token, shown_probability

SURPRISE_STEPS = (2, 5, 10)  # bits
_HEAD_BYTES = 1024
_GENERATOR = b'<meta name="generator" content="verifier">'
# Release 0.2.0 named no generator, and opened each report with just these lines.
_OPENING_WITHOUT_GENERATOR = (
    b'<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    b'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    b'<meta http-equiv="Content-Security-Policy" '
    b"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>Authorship report: "
)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("verifier.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "percent": percent,
        "probability": shown_probability,
        "share": shown_share,
        "thousands": "{:,}".format,
        "sentence": lambda clause: f"{clause[:1].upper()}{clause[1:]}.",
        "surprise": _surprise,
    }
    environment.globals |= {"charts": charts, "pieces": pieces, "surprise_steps": SURPRISE_STEPS}
    return environment


def shown_share(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def article(entry: Entry) -> Markup:
    """One document's report, without the page around it."""
    return Markup(templates().get_template("article.html").render(entry=entry, result=entry.result))


def page(
    rows: Sequence[Row], articles: Sequence[Markup | None] = (), links: Sequence[str | None] = ()
) -> bytes:
    """Each row's article, under an index unless there is only one; or an index alone, with its `links`."""
    html = templates().get_template("page.html").render(rows=rows, articles=articles, links=links)
    return html.encode(errors="replace")  # JSON and file names can hold a lone surrogate


def write_report(path: Path | str, entries: Sequence[Entry | Fault]) -> None:
    """Replaces only an earlier report. A fault is listed in the index, with its cause."""
    require_replaceable(path, (), is_report)
    articles = [article(each) if isinstance(each, Entry) else None for each in entries]
    with replacing(path) as unfinished:
        unfinished.write_bytes(page(list(map(Row.of, entries)), articles))


def is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\r\n", b"\n").lstrip()
    return _GENERATOR in head.partition(b"<title>")[0] or head.startswith(_OPENING_WITHOUT_GENERATOR)


def within_report_limit(found: Iterable[Document | Fault]) -> list[Document | Fault]:
    kept, total = [], 0
    for each in found:
        kept.append(each)
        total += characters(each)
        if total > limits.MAX_REPORT_CHARACTERS:
            raise VerifierError(
                f"A report holds at most {limits.MAX_REPORT_CHARACTERS:,} characters; "
                "check fewer documents, or give --reports in place of --html."
            )
    return kept


def _surprise(tokens: Iterable[Token]) -> Markup:
    """Most of a page's elements are these, so they are short, and made outside the template."""
    return Markup(
        "".join(
            f"<i class=b{bisect(SURPRISE_STEPS, token.bits)} title={token.bits:.1f}>{escape(token.text)}</i>"
            for token in tokens
        )
    )
