"""Which normalised texts can be judged at all."""

import regex

from verifier.text.mangling import how_mangled
from verifier.text.words import FUNCTION_WORDS, WORD, spread_sample

# The lengths, in characters, at which thresholds are measured. The last serves all longer texts.
BAND_EDGES = (250, 600, 1200)

_EXAMINED_CHARACTERS = 20_000
_LETTER = regex.compile(r"[\p{L}\p{M} ]")
_CODE_SYMBOL = regex.compile(r"[{}\[\]<>=_|\\^~]")
_MIN_LETTER_SHARE = 0.8
_MAX_CODE_SHARE = 0.025
_REPEAT_CHARACTERS = 40
_MIN_FRESH_SHARE = 0.6
_MIN_FUNCTION_WORD_SHARE = 0.12
# A template's gaps: "[Your Name]" or a line to write on, but not "values[key]".
_PLACEHOLDER = regex.compile(r"(?<![\w\])])\[(\p{L}[\p{L}\p{M}\d '/,.:&-]{1,80})\]|(?<!\w)_{3,}(?!\w)")


def why_not_prose(text: str, language: str) -> str | None:
    """The detector has only met running prose; on anything else its score means nothing."""
    text = _PLACEHOLDER.sub(r"\1", spread_sample(text, _EXAMINED_CHARACTERS))
    if len(_LETTER.findall(text)) < _MIN_LETTER_SHARE * len(text):
        return "much of it is numbers or symbols"
    if len(_CODE_SYMBOL.findall(text)) > _MAX_CODE_SHARE * len(text):
        return "it looks like code, markup or formulas"
    starts = range(len(text) - _REPEAT_CHARACTERS)
    if len({text[start : start + _REPEAT_CHARACTERS] for start in starts}) < _MIN_FRESH_SHARE * len(starts):
        return "it repeats itself"
    if mangled := how_mangled(text, language):
        return mangled
    function_words = sum(word in FUNCTION_WORDS["en"] for word in WORD.findall(text.lower()))
    if language == "en" and function_words < _MIN_FUNCTION_WORD_SHARE * len(text.split()):
        return "it is a list of words, not sentences"
    return None


def opening(text: str, characters: int) -> str:
    """The first `characters`, and the rest of the word that they end in."""
    return text[:characters] + regex.split(r"\W", text[characters : characters + 30], maxsplit=1)[0]
