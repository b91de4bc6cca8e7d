"""Recognises text that a reader can still make out, but that normalising could not repair.

Each limit lies beyond nearly all of the training corpus, learners' essays and technical prose included.
"""

from itertools import pairwise

import regex

from verifier.text.words import FUNCTION_WORDS, WORD, dictionary, is_word

_MAX_LEET_SHARE = 0.06
_MAX_GLUED_SHARE = 0.2
_MAX_LONE_LETTER_SHARE = 0.3
_MAX_FRAGMENT_SHARE = 0.12
_MAX_DIGRAPH_SHARE = 0.05
_MAX_CAPITALISED_SHARE = 0.85
_MAX_UNKNOWN_SHARE = 0.5
_MIN_WORDS = 20

# Only alphabets that part their words with spaces.
_ALPHABETIC = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")
_LEET = regex.compile(
    r"\p{Ll}[\d@$€!¡|\p{So}\p{Co}]+\p{Ll}|(?<!\S)[01345@$]\p{Ll}{3}|\p{Ll}{2}[0345@$](?!\w)"
)
_GLUED = regex.compile(r"(?<!\S)(?!\S*(?:://|www\.|@))\S{32,}")
_LONE_LETTER = regex.compile(r"(?<![\p{L}\p{M}'])\p{L}(?![\p{L}\p{M}'])")


def how_mangled(text: str, language: str) -> str | None:
    if 2 * len(_ALPHABETIC.findall(text)) < len(text) - text.count(" "):
        return None
    tokens, words = text.split(), WORD.findall(text)
    if sum(map(len, _GLUED.findall(text))) > _MAX_GLUED_SHARE * len(text):
        return "its words run together"
    if sum(bool(_LEET.search(token)) for token in tokens) > _MAX_LEET_SHARE * len(tokens):
        return "digits or symbols stand in for its letters"
    if len(_LONE_LETTER.findall(text)) > _MAX_LONE_LETTER_SHARE * len(words):
        return "its words are broken apart"
    longer = [word for word in words if len(word) > 3]
    if sum(not word.islower() for word in longer) > max(_MAX_CAPITALISED_SHARE * len(longer), _MIN_WORDS):
        return "most of its words have capitals"
    return _how_misspelt(words, longer, language) if language in FUNCTION_WORDS else None


def _how_misspelt(words: list[str], longer: list[str], language: str) -> str | None:
    known = dictionary(language)
    # Two halves of a word are rarer than the whole, unlike "in to".
    fragments = sum(
        known.get(first + second, 0) > min(known.get(first, 0), known.get(second, 0))
        for first, second in pairwise(map(str.lower, words))
    )
    if fragments > _MAX_FRAGMENT_SHARE * len(words):
        return "its words are broken apart"
    joined = ((word, word.replace("rn", "m").replace("vv", "w")) for word in map(str.lower, words))
    if sum(word not in known and meant in known for word, meant in joined) > _MAX_DIGRAPH_SHARE * len(words):
        return "pairs of letters stand in for its m and w"
    # Each once, and no names: a technical text repeats its few terms.
    common = {word.lower() for word in longer if not word.istitle() and not word.isupper()}
    unknown = sum(not is_word(word, language) for word in common)
    if len(common) >= _MIN_WORDS and unknown > _MAX_UNKNOWN_SHARE * len(common):
        return "many of its words are scrambled, misspelt or foreign"
    return None
