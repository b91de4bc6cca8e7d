"""Which normalised texts can be judged at all."""

import regex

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
_FUNCTION_WORD = regex.compile(
    r"\b(?:the|an?|and|or|but|of|to|in|on|at|by|for|with|from|as|that|this|which|is|are|was|were|be|ha[sd]|"
    r"have|will|would|can|not|if|so|it|i|you|he|she|we|they|my|your|his|her|our|their)\b",
    regex.IGNORECASE,
)


def why_not_prose(text: str, language: str) -> str | None:
    """The detector has only met running prose; on anything else its score means nothing."""
    # The opening, the middle and the end, so that a long appendix neither hides nor decides.
    third = _EXAMINED_CHARACTERS // 3
    if len(text) > _EXAMINED_CHARACTERS:
        text = " ".join([text[:third], text[(len(text) - third) // 2 :][:third], text[-third:]])
    if len(_LETTER.findall(text)) < _MIN_LETTER_SHARE * len(text):
        return "much of it is numbers or symbols"
    if len(_CODE_SYMBOL.findall(text)) > _MAX_CODE_SHARE * len(text):
        return "it looks like code, markup or formulas"
    starts = range(len(text) - _REPEAT_CHARACTERS)
    if len({text[start : start + _REPEAT_CHARACTERS] for start in starts}) < _MIN_FRESH_SHARE * len(starts):
        return "it repeats itself"
    if language == "en" and len(_FUNCTION_WORD.findall(text)) < _MIN_FUNCTION_WORD_SHARE * len(text.split()):
        return "it is a list of words, not sentences"
    return None


def opening(text: str, characters: int) -> str:
    """The first `characters`, and the rest of the word that they end in."""
    return text[:characters] + regex.split(r"\W", text[characters : characters + 30], maxsplit=1)[0]
