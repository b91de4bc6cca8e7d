"""Finds what is set line by line: code, tables, formulas, and lines behind a quotation's bar."""

import re
from collections.abc import Iterator
from itertools import groupby

from verifier.text.apparatus.labels import LEADER
from verifier.text.apparatus.layout import LINE
from verifier.text.apparatus.wording import ends_sentence
from verifier.text.markdown import FRONT_MATTER
from verifier.text.skipped import Kind, Skipped

_LONGEST_LINE = 400
_FENCES: dict[str, Kind] = {"```": "code", "~~~": "code", "$$": "formula"}
_CODE = re.compile(
    r"(?:def \w+\(|class \w+[:(]|import [\w.]+(?: as \w+)?;?$|from [\w.]+ import |#include|>>> |\$ \w|// "
    r"|</?\w+[ >]|(?:if|for|while|elif|with) [^:]*[=(<>\[].*:$|for \w+ in \w+:$|(?:else|try):$"
    r"|return\b.{0,60}$(?<![.,])|[A-Za-z_][\w.\[\]]* [-+*/]?= \S|[\w.]+\(.*\);?$|SELECT |FROM |WHERE "
    r"|[})\]]+[;,]?$|.*\{$|(?=.*[=(_]).*\S;$(?<![a-z]{3};))"
)
_QUOTED = re.compile(r"(?!>>> )>(?![\d=])")
_RELATION = re.compile(r"[=≈≤≥∑∫]|\\(?:frac|sum|int|begin|end)\b|^\\[\[\]]")
_LONG_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{3,}(?![\w(])")
_COLUMN_GAP = re.compile(r"\t+| {3,}| \| ")
_RULE = re.compile(r"[-=+|:_ ]{5,}")
_FIGURE = re.compile(r"[-+−(<$€£]?\d[\d.,]*[%)]?")
_BULLET = re.compile(r"(?:\W|\w{1,3}[.)]|\[?\d{1,2}\]?)\s+")


def find_displays(text: str) -> Iterator[Skipped]:
    if front_matter := FRONT_MATTER.match(text):
        yield Skipped(*front_matter.span(), "cover")
    lines = list(LINE.finditer(text))
    if len(lines) < 2:
        return
    yield from _fenced(lines)
    kinds = [_kind_of(line[0]) for line in lines]
    for kind, group in groupby(zip(kinds, lines, strict=True), key=lambda each: each[0]):
        run = [line for _, line in group]
        start, end = run[0].start(), run[-1].end()
        # One such line in the middle of a sentence is only where the text was wrapped.
        if kind and (len(run) > 1 or (kind in ("formula", "quotation") and _stands_alone(text, start, end))):
            yield Skipped(start, end, kind)


def _fenced(lines: list[re.Match[str]]) -> Iterator[Skipped]:
    fence, start = None, 0
    for line in lines:
        if fence is None:
            fence = next(
                (each for each in _FENCES if line[0].startswith(each) and line[0].count(each) == 1), None
            )
            start = line.start()
        elif line[0].endswith(fence):
            yield Skipped(start, line.end(), _FENCES[fence])
            fence = None


def _kind_of(line: str) -> Kind | None:
    if _QUOTED.match(line):
        return "quotation"
    if line.startswith("|") and line.endswith("|"):
        return "table"
    if len(line) > _LONGEST_LINE or (LEADER.search(line[-30:]) and "\t" not in line):
        return None
    long_words = len(_LONG_WORD.findall(line))
    if _CODE.match(line) and long_words < 8 and not (line.endswith(".") and long_words > 2):
        is_equation = long_words < 2 and _RELATION.search(line) and len(line.split(maxsplit=1)[0]) < 3
        return "formula" if is_equation else "code"
    if _RELATION.search(line) and long_words < 3 and "://" not in line and "===" not in line:
        return "formula"
    return "table" if _is_row(line) else None


def _is_row(line: str) -> bool:
    if _RULE.fullmatch(line):
        return True
    if ends_sentence(line) or line.endswith(","):
        return False
    unmarked = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    cells, tokens = _COLUMN_GAP.split(unmarked), unmarked.split()
    if len(cells) > 1 and len(tokens) <= 4 * len(cells) and sum(map(len, tokens)) > 1.5 * len(tokens):
        return True
    figures = sum(_FIGURE.fullmatch(token) is not None for token in tokens)
    return figures > 1 and 2 * figures >= len(tokens)


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 80, 0) : start], text[end : end + 80]
    is_after_blank = before[len(before.rstrip()) :].count("\n") > 1
    return is_after_blank or before.rstrip()[-1:] in ".:" or after[: -len(after.lstrip())].count("\n") > 1
