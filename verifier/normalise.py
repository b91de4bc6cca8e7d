"""Brings raw text to the cleaned form that the models were trained on."""

import re
import unicodedata

import ftfy
import regex

from verifier.text.lookalikes import repair_lookalikes
from verifier.text.markdown import strip_markdown

# One repair can uncover another (mojibake behind invisible characters). The cap keeps time linear.
_MAX_PASSES = 8

_REPEATED_ESCAPE = re.compile(r"&(?:amp;)+")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cs}\x80-\x84\x86-\x9f]+")
# Sorting combining marks takes quadratic time, and no language stacks more than 30 (Unicode Annex 15).
_EXCESS_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
_TYPED_APOSTROPHE = re.compile("[´′]")
# A line that breaks after a hyphen continues its word, unless it goes on as in "pre- and post-war".
_BREAK_AFTER_HYPHEN = re.compile(r"-(?:(?<=\w-)|(?<=\w--))\r?\n(?=\w)(?!(?:and|or|und|oder)\s)")
_DOUBLED_QUOTE = re.compile("``|''")
_TOKENISER_SPACE = re.compile(r" (?:(?=[,.;:!?%](?: |$)|\)|(?:n't|'(?:s|re|ve|ll|d|m))\b)|(?<=\( ))")
_CHAT_PREAMBLE = re.compile(
    r"\A(?:(?:Sure|Certainly|Of course|Absolutely|Okay)[!,.] [Hh]ere(?:'s| is| are) [^.:!?]{1,150}: )+"
)


def normalise(text: str) -> str:
    """Return `text` on one line, without disguises, Markdown or typographic variation.

    >>> normalise("**Тhe**  “cаt”\\ndid n’t sit .")
    'The "cat" didn\\'t sit.'
    """
    for _ in range(_MAX_PASSES):
        cleaned = _clean(text)
        if cleaned == text:
            break
        text = cleaned
    return text


def _clean(text: str) -> str:
    text = _CONTROLS.sub("", ftfy.fixes.remove_terminal_escapes(text))
    text = ftfy.fixes.unescape_html(_REPEATED_ESCAPE.sub("&", text))
    if not text.isascii():
        text = _repair_characters(text)
    text = strip_markdown(_BREAK_AFTER_HYPHEN.sub("-", text))
    text = _DOUBLED_QUOTE.sub('"', text)
    text = _TOKENISER_SPACE.sub("", " ".join(text.split()))
    return _CHAT_PREAMBLE.sub("", text)


def _repair_characters(text: str) -> str:
    # Mojibake comes first: it is made of characters that the later steps change.
    text = _INVISIBLE.sub("", ftfy.fix_encoding(text))
    text = _TYPED_APOSTROPHE.sub("'", _EXCESS_MARKS.sub(r"\1", text))
    text = repair_lookalikes(text)
    return ftfy.fixes.uncurl_quotes(unicodedata.normalize("NFKC", text))
