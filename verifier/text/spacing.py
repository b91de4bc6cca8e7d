"""Repairs the spaces of a text: blanks that stand for them, and gaps that were put inside words."""

import re

from verifier.text.words import WORD, guess_language, is_word

# Unicode counts none of these as white space: the Braille blank, Hangul fillers and a null notehead.
_BLANKS = "\u2800\u3164\uffa0\u115f\u1160\U0001d159"
_NARROW_SPACES = "\u2006\u2008\u2009\u200a\u202f\u205f"
_MIN_BROKEN_WORDS = 2

_MIN_SPACED_LETTERS = 12
_LETTER_SPACED = re.compile(rf"(?<!\S)(?:\S\s++){{{_MIN_SPACED_LETTERS},}}+(?:\S(?!\S))?")
_SPACE_BETWEEN_LETTERS = re.compile(r"(?<=\S) (?=\S)")


def repair_blanks(text: str) -> str:
    """A blank or a narrow space is a space, unless those of its kind mostly break words."""
    for kind in (_BLANKS, _NARROW_SPACES):
        if present := [gap for gap in kind if gap in text]:
            for other in present[1:]:
                text = text.replace(other, present[0])
            text = text.replace(present[0], "" if _breaks_words(text, present[0]) else " ")
    return text


def _breaks_words(text: str, gap: str) -> bool:
    tokens = (
        WORD.findall(token.replace(gap, " ")) for token in re.split(rf"[^\w{gap}]+", text) if gap in token
    )
    joined = ["".join(pieces).lower() for pieces in tokens if len(pieces) > 1]
    if len(joined) < _MIN_BROKEN_WORDS or not (language := guess_language(text.replace(gap, ""))):
        return False
    return sum(is_word(word, language) for word in joined) > len(joined) / 2


def close_letter_spacing(text: str) -> str:
    """Joins letters that are one space apart, where a wider gap still parts the words."""
    return _LETTER_SPACED.sub(_closed, text) if "  " in text else text


def _closed(spaced: re.Match[str]) -> str:
    closed = _SPACE_BETWEEN_LETTERS.sub("", spaced[0])
    words = WORD.findall(closed)
    # A row of a grid or of figures has no words of several letters, and a spelt word has no gaps.
    return closed if sum(len(word) > 1 for word in words) > 2 and "  " in closed else spaced[0]
