"""Removes Markdown marks and keeps the words. List numbers stay, as they do in the corpus."""

import re

# Every span is bounded, so an opening mark that never closes costs constant time.
_FENCE = re.compile(r"```+(?:[a-z+]{1,12}(?=[\r\n]))?")
_SPANS = (
    re.compile(r"!?\[([^\[\]]{1,300})\]\((?:https?:|mailto:|[/#])[^()\s]{0,500}\)"),
    re.compile(r"`(?<![`\w]`)([^`]{1,200})`(?![`\w])"),
    re.compile(r"_(?<!\w_)_?([^\W_][^_]{0,300})__?(?!\w)"),
    re.compile(r"~~(?<!~~~)([^~\s][^~]{0,300})~~(?!~)"),
)
_FREE_STANDING_MARK = re.compile(r"[#•](?<!\S.)(?:(?<=•)|#{1,5})(?!\S)")
_RULE = re.compile(r"[-=_]{3,}|\|[-:| ]+")
_LEADING_MARKS = re.compile(r"(?:(?:[-+>]|#{1,6})(?:\s+|$))++")


def strip_markdown(text: str) -> str:
    lines = _FENCE.sub("", text).splitlines()
    text = " ".join(_without_block_marks([line.strip() for line in lines]))
    text = _FREE_STANDING_MARK.sub("", text.replace("*", ""))
    for span in _SPANS:
        text = span.sub(r"\1", text)
    return text


def _without_block_marks(lines: list[str]) -> list[str]:
    """Drop bullets, headings, rules and table bars, but not a dash that wrapping put first on a line."""
    kept = []
    block_may_start, in_block = True, False
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if not line or (len(lines) > 1 and _RULE.fullmatch(line)):
            block_may_start, in_block = True, False
            continue
        marks = _LEADING_MARKS.match(line)
        opens_list = previous.endswith((".", "!", "?")) and _LEADING_MARKS.match(following)
        if marks and (block_may_start or in_block or opens_list):
            in_block = True
            line = line[marks.end() :]
        if len(lines) > 1 and line.startswith("|") and line.endswith("|"):
            line = line.replace("|", " ")
        block_may_start = line.endswith((":", "**")) or (block_may_start and line[:1].isdigit())
        kept.append(line)
    return kept
