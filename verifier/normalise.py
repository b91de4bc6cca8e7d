"""Brings raw text to the cleaned form that the models were trained on."""

import re
import unicodedata
from functools import lru_cache

import ftfy
import regex

from verifier.text.accents import remove_stray_accents, repair_dotless
from verifier.text.case import repair_capital_i, restore_case
from verifier.text.lookalikes import repair_lookalikes
from verifier.text.markdown import strip_markdown
from verifier.text.spacing import close_letter_spacing, repair_blanks
from verifier.text.words import function_share

# One repair can uncover another (mojibake behind invisible characters). The cap keeps time linear.
_MAX_PASSES = 8

_REPEATED_ESCAPE = re.compile(r"&(?:amp;)+")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cs}\x80-\x84\x86-\x9f]+")
_RIGHT_TO_LEFT_OVERRIDE = re.compile("\u202e([^\u202c\u202e\n]+)")
# Sorting combining marks takes quadratic time, and no language stacks more than 30 (Unicode Annex 15).
_FORWARDS_LEAD = 0.1
_MARK = regex.compile(r"[\p{M}\uff9e\uff9f]")
_EXCESS_MARKS = regex.compile(rf"({_MARK.pattern}{{30}}){_MARK.pattern}+")
_LOW_QUOTE_FOR_COMMA = re.compile(r"‚(?<=\S‚)(?=\s)")
# A line that breaks after a hyphen continues its word, unless it goes on as in "pre- and post-war".
_BREAK_AFTER_HYPHEN = re.compile(r"-(?:(?<=\w-)|(?<=\w--))\r?\n(?=\w)(?!(?:and|or|und|oder)\s)")
_TOKENISER_SPACE = re.compile(r" (?:(?=[,.;:!?%](?: |$)|\)|(?:n't|'(?:s|re|ve|ll|d|m))\b)|(?<=\( ))")
_CHAT_PREAMBLE = re.compile(
    r"(?:(?:Sure|Certainly|Of course|Absolutely|Okay)[!,.] [Hh]ere(?:'s| is| are) [^.:!?]{1,150}: )+"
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
    if not text.isprintable():
        text = _CONTROLS.sub("", ftfy.fixes.remove_terminal_escapes(text))
    if "&" in text:
        text = ftfy.fixes.unescape_html(_REPEATED_ESCAPE.sub("&", text))
    if not text.isascii():
        text = _repair_characters(text)
    text = close_letter_spacing(text)
    text = strip_markdown(_BREAK_AFTER_HYPHEN.sub("-", text) if "\n" in text else text)
    text = text.replace("``", '"').replace("''", '"')
    text = restore_case(repair_capital_i(_TOKENISER_SPACE.sub("", " ".join(text.split()))))
    return text[preamble.end() :] if (preamble := _CHAT_PREAMBLE.match(text)) else text


def _repair_characters(text: str) -> str:
    # Mojibake comes first: it is made of characters that the later steps change.
    text = repair_blanks(_as_displayed(ftfy.fix_encoding(text)))
    if any(map(_is_invisible_or_mark, characters := set(text))):
        text = _EXCESS_MARKS.sub(r"\1", _INVISIBLE.sub("", text))
    text = _LOW_QUOTE_FOR_COMMA.sub(",", text.replace("´", "'").replace("′", "'"))
    text = repair_lookalikes(text, characters)
    text = ftfy.fixes.uncurl_quotes(unicodedata.normalize("NFKC", text))
    # What only composing brings out waits for the next pass.
    return remove_stray_accents(repair_dotless(text), characters)


@lru_cache(maxsize=2**14)
def _is_invisible_or_mark(character: str) -> bool:
    return bool(_INVISIBLE.match(character) or _MARK.match(character))


def _as_displayed(text: str) -> str:
    """Prose that is stored backwards, behind a control character that shows it forwards."""
    if "\u202e" not in text:
        return text
    shown = _RIGHT_TO_LEFT_OVERRIDE.sub(lambda found: found[1][::-1], text)
    stored = _INVISIBLE.sub("", text)
    is_backwards = function_share(shown.split()) > _FORWARDS_LEAD + function_share(stored.split())
    return shown if is_backwards else text
