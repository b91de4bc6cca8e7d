"""How much of a piece of text is sentences. It reads no word's meaning, so a disguise changes little."""

import regex

from verifier.text.words import WORD, function_share

MIN_SENTENCE_WORDS = 5
# Past this, what has no full stop is still no title.
MAX_TITLE_WORDS = 30
MAX_LINE_WORDS = 14  # of a heading, or a line of an address
# Under this share of function words, a text is names and figures in any of the languages.
NAMES_SHARE = 0.17

# Chinese and Japanese take about two characters a word, and nothing takes twenty.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s\u2800\u3164\uffa0\p{Han}\p{Hiragana}\p{Katakana}]{1,20}"
)
_WORDY = regex.compile(r"\W{0,4}\p{L}[\p{L}\p{M}'’-]*\W{0,4}")
_STOP = r"""[.!?…。！？।؟]["'”’“»«)*_]{0,3}(?:\[\^?\d{1,3}\]|[⁰¹²³⁴-⁹]{1,3}|(?<=\p{Ll}\.)\d{1,2})?"""
_SENTENCE_BREAK = regex.compile(r"(?<=[.!?…][\x22'”’»)]?)[\s\u2800\u3164]+|(?<=[。！？।؟])")
_ENDS_SENTENCE = regex.compile(rf"{_STOP}\Z")


def count_words(text: str) -> int:
    return len(_TOKEN.findall(text))


def ends_sentence(text: str) -> bool:
    return _ENDS_SENTENCE.search(text[-12:]) is not None


def running_words(text: str) -> int:
    """The words that stand in sentences."""
    total = 0
    for piece in _SENTENCE_BREAK.split(text):
        tokens = _TOKEN.findall(piece)
        if len(tokens) >= MIN_SENTENCE_WORDS and (ends_sentence(piece) or len(tokens) > MAX_TITLE_WORDS):
            wordy = sum(_WORDY.fullmatch(token) is not None for token in tokens)
            total += len(tokens) if 3 * wordy >= 2 * len(tokens) else 0
    return total


def small_word_share(text: str) -> float:
    """Of function words in lower case: a third or more in prose, and few in names, titles and figures."""
    return function_share(WORD.findall(text))
