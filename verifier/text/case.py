"""Restores the case of prose in capitals, in Title Case On Every Word, or in rAnDoM case."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter

import regex

from verifier.text.names import cased_by_dictionary
from verifier.text.words import FUNCTION_WORDS, WORD, dictionary, function_share, guess_language, is_word

# A heading, a title or a shouted sentence in ordinary text is shorter, and stays as it is.
_MIN_PASSAGE_WORDS, _MIN_TEXT_WORDS = 40, 8
_MIN_FUNCTION_SHARE = 0.1
_WINDOW_CHARACTERS = 150
_ALL_BUT_CAPITALS = bytes(set(range(256)) - set(string.ascii_uppercase.encode()))

_TITLES = "mr|mrs|ms|dr|prof|st|gov|sen|rep|gen|lt|sgt|rev"
_SENTENCE_BREAK = regex.compile(
    rf"""(?<=[.!?]["')»]?)(?<!\b(?:\p{{L}}|{_TITLES}|vs|etc|inc|jr|al|bzw|ca)\.) """, regex.IGNORECASE
)
_AFTER_TITLE = regex.compile(rf"\b(?:{_TITLES})\. \Z", regex.IGNORECASE)
_DOTTED_IN_LOWER_CASE = frozenset(["a.m", "p.m", "e.g", "i.e"])
_CAPITAL_I_FOR_L = regex.compile(r"\b(?=\p{L}*\p{Ll}I)\p{L}+")
_I_AFTER_LOWER_CASE = re.compile("I(?<=[a-z]I)")
_MIN_WORDS_WITH_I = 3


def restore_case(text: str) -> str:
    """`text` is on one line."""
    if not _has_many_capitals(text):
        return text
    language = guess_language(text)
    small = FUNCTION_WORDS.get(language or "", frozenset())
    sentences = _SENTENCE_BREAK.split(text)
    grouped = groupby(zip(sentences, _which_are_odd(sentences, small), strict=True), key=itemgetter(1))
    runs = [(is_odd, [sentence for sentence, _ in run]) for is_odd, run in grouped]
    sizes = [_words_if_prose(" ".join(run), small) if is_odd else 0 for is_odd, run in runs]
    is_throughout = sum(sizes) >= max(_MIN_TEXT_WORDS, 0.7 * text.count(" "))
    shortest = 1 if is_throughout else _MIN_PASSAGE_WORDS
    if not is_throughout:
        sizes = [
            size if size and _is_mostly_miscased(run, small) else 0
            for size, (_, run) in zip(sizes, runs, strict=True)
        ]
    if max(sizes) < shortest:
        return text
    marked = [(each, size >= shortest) for size, (_, run) in zip(sizes, runs, strict=True) for each in run]
    seen = {word.lower(): word for each, is_odd in marked if not is_odd for word in WORD.findall(each)[1:]}
    # Turkish pairs I with ı, and İ with i.
    lower = str.maketrans("Iİ", "ıi") if language is None and "İ" in text else str.maketrans("İ", "i")
    return " ".join(_recased(each, language, seen, lower) if is_odd else each for each, is_odd in marked)


def repair_capital_i(text: str) -> str:
    """In most sans-serif fonts, "peopIe" looks like "people"."""
    if text.count("I") < _MIN_WORDS_WITH_I or not _I_AFTER_LOWER_CASE.search(text):
        return text
    suspects = set(_CAPITAL_I_FOR_L.findall(text))
    if len(suspects) < _MIN_WORDS_WITH_I or not (language := guess_language(text)):
        return text
    known = dictionary(language)

    def mended(word: str) -> str:
        if len(word) > 1 and word.isupper():
            return word
        readings = (word[0] + word[1:].replace("I", "l"), word.replace("I", "l"))
        return max(readings, key=lambda reading: known.get(reading.lower(), 0))

    if sum(is_word(mended(word).lower(), language) for word in suspects) <= len(suspects) / 2:
        return text
    return WORD.sub(lambda word: mended(word[0]), text)


def _has_many_capitals(text: str) -> bool:
    """Anywhere. Nearly every text ends here, so it is counted in bytes."""
    for start in range(0, max(len(text) - _WINDOW_CHARACTERS // 2, 1), _WINDOW_CHARACTERS):
        window = text[start : start + _WINDOW_CHARACTERS]
        capitals = len(window.encode().translate(None, _ALL_BUT_CAPITALS))
        if (capitals > 6 and capitals > 0.8 * window.count(" ") > 3) or window.isupper():
            return True
    return False


def _which_are_odd(sentences: Sequence[str], function_words: frozenset[str]) -> Iterator[bool]:
    """A sentence of a few words goes with the one before it, unless its case is plainly ordinary."""
    is_odd = False
    for sentence in sentences:
        words = WORD.findall(sentence)[1:]
        capitalised = [word for word in words if not word.islower()]
        small = [word for word in words if len(word) > 1 and word.lower() in function_words]
        if sentence.isupper() and 2 * sum(map(str.isupper, sentence)) > len(sentence):
            is_odd = True
        elif 3 * len(capitalised) < len(words) or any(map(_is_caseless, capitalised)):
            is_odd = False
        elif small:
            is_odd = 3 * sum(not word.islower() for word in small) >= len(small)
        elif len(words) > 6:  # a list of names, unless the capitals are inside the words
            is_odd = 2 * sum(not word.istitle() and not word.isupper() for word in capitalised) > len(words)
        yield is_odd


def _is_mostly_miscased(sentences: Sequence[str], function_words: frozenset[str]) -> bool:
    """A row of headlines or titles leaves most of its function words in lower case."""
    small = [word for each in sentences for word in WORD.findall(each)[1:] if word.lower() in function_words]
    return 3 * sum(map(str.islower, small)) <= len(small)


def _words_if_prose(passage: str, function_words: frozenset[str]) -> int:
    """How many it has. A list of names counts as none."""
    words = passage.lower().split()
    is_list = function_words and function_share(words, function_words) < _MIN_FUNCTION_SHARE
    return 0 if is_list else len(words)


def _is_caseless(word: str) -> bool:
    return word.lower() == word.upper()


def _recased(sentence: str, language: str | None, seen: Mapping[str, str], lower: Mapping[int, int]) -> str:
    pieces = WORD.split(sentence)
    # Title case leaves acronyms as they were.
    keeps_acronyms = 2 * sum(map(str.istitle, pieces[1::2])) > len(pieces[1::2]) + 1
    for at in range(1, len(pieces), 2):
        given, word = pieces[at], pieces[at].translate(lower).lower()
        before, after = "".join(pieces[max(at - 3, 0) : at]), "".join(pieces[at + 1 : at + 3])
        if language == "en" and at > 1 and pieces[at - 1] == "'":
            pieces[at] = word
        elif len(word) == 1 and _is_letter_in_capitals(word, before, after, language):
            pieces[at] = given.upper()
        elif language and word in FUNCTION_WORDS[language]:
            pieces[at] = word
        elif keeps_acronyms and given.isupper() and len(given) > 1:
            pieces[at] = given
        elif _AFTER_TITLE.search(before) or _AFTER_TITLE.match(word + after[:2]):
            pieces[at] = word.capitalize()
        else:
            pieces[at] = seen.get(word) or cased_by_dictionary(word, before, after, language)
        if at == 1 or before.endswith((', "', ': "')):
            pieces[at] = given[0].upper()[0] + pieces[at][1:]
    return "".join(pieces)


def _is_letter_in_capitals(letter: str, before: str, after: str, language: str | None) -> bool:
    """The pronoun I, an initial, or a letter of "U.S." but not of "p.m." or "e.g."."""
    if not _DOTTED_IN_LOWER_CASE.isdisjoint([before[-2:].lower() + letter, letter + after.lower()]):
        return False
    return (letter == "i" and language == "en") or after.startswith(".")
