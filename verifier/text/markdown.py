"""Removes Markdown marks and keeps the words. List numbers stay, as they do in the corpus."""

import re
from functools import cache

from markdown_it import MarkdownIt

# Every span is bounded, so an opening mark that never closes costs constant time.
_FENCE = re.compile(r"```+(?:[a-z+]{1,12}(?=[\r\n]))?")
_SPANS = {
    "`": re.compile(r"`(?<![`\w]`)([^`]{1,200})`(?![`\w])"),
    "_": re.compile(r"_(?<!\w_)_?([^\W_][^_]{0,300})__?(?!\w)"),
    "~": re.compile(r"~~(?<!~~~)([^~\s][^~]{0,300})~~(?!~)"),
}
_FREE_STANDING_MARK = re.compile(r"[#•](?<!\S.)(?:(?<=•)|#{1,5})(?!\S)")
_RULE = re.compile(r"[-=_]{3,}|\|[-:| ]+")
_LEADING_MARKS = re.compile(r"(?:(?:[-+>]|#{1,6})(?:\s+|$))++")

# A few short settings. An essay between two rules is not front matter.
FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\r?\n(?=[\w-]+ ?[:=])"
    r"(?:(?:[\w-]+ ?[:=]|[ \t]+\S|- |#|(?=\r?\n))[^\n]{0,250}\n){1,40}?(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)"
)
# What plain prose never holds: a link's target or definition, and an editor's escapes. LaTeX's are not here.
_LINK = re.compile(r"\](?:\(<?(?:[a-z]+:|[\w%-]*[./#])|: *\n? *<?(?:[a-z]+:|[\w.-]*[./#])\S)")
_ESCAPE = re.compile(r"\\(?:(?<=[\w)]\\)[.!](?!\S)|(?<!\S\\)[-+>#=*](?!\S)|\[\d+\\\]|\*\\\*|_\\_)")
_MAX_UNSHOWN_WORDS = 80
_FOOTNOTE_MARK = re.compile(r"\[\^\w{1,20}\]:?")


def strip_markdown(text: str) -> str:
    if front_matter := FRONT_MATTER.match(text):
        text = _unless_hiding(text, text[front_matter.end() :])
    if ("]" in text and _LINK.search(text)) or ("\\" in text and _ESCAPE.search(text)):
        text = _unless_hiding(text, _without_links_and_escapes(_FOOTNOTE_MARK.sub("", text)))
    lines = (_FENCE.sub("", text) if "`" in text else text).splitlines()
    text = " ".join(_without_block_marks([line.strip() for line in lines])).replace("*", "")
    if "#" in text or "•" in text:
        text = _FREE_STANDING_MARK.sub("", text)
    for mark, span in _SPANS.items():
        if mark in text:
            text = span.sub(r"\1", text)
    return text


def _unless_hiding(text: str, shown: str) -> str:
    """An essay in a setting, a link's title or an image's description is still read."""
    words = len(text.split())
    return text if words - len(shown.split()) > max(_MAX_UNSHOWN_WORDS, words / 3) else shown


def _without_links_and_escapes(text: str) -> str:
    blocks = (block.children for block in _parser().parse(text) if block.children)
    return "\n\n".join("".join(each.content for each in spans if each.type != "image") for spans in blocks)


@cache
def _parser() -> MarkdownIt:
    """It leaves block marks alone: CommonMark would take a wrapped "- " or "2. " for a list."""
    parser = MarkdownIt("zero").enable(["reference", "link", "image", "autolink", "escape", "backticks"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    return parser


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
