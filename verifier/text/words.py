"""What is known of a few languages' words: enough to tell their prose, and a disguise of it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

import regex
from spellchecker import SpellChecker

WORD = regex.compile(r"(\p{L}[\p{L}\p{M}]*)")

_FUNCTION_WORDS = {
    "en": "the a an and or but of to in on at by for with from as that this which is are was were be has had "
    "have will would can not if so it i you he she we they my your his her our their",
    "de": "der die das den dem des ein eine einen einem einer und oder aber von zu in im an am auf mit für "
    "aus bei nach als dass ist sind war wird werden wurde hat haben nicht auch sich es ich er sie wir wie",
    "fr": "le la les l un une des du de d et ou mais à au aux en dans sur par pour avec que qu qui est sont "
    "a ont été ne pas plus se ce cette il elle ils je nous vous on son sa ses",
    "es": "el la los las un una del de y o pero a al en con por para que es son fue ha han no más se lo le "
    "su sus como este esta muy",
    "it": "il lo la i gli le l un una di del della dei e o ma a al alla in nel nella con per da che è sono "
    "ha non più si come questo anche",
    "pt": "o a os as um uma de do da dos das e ou mas ao em no na com por para que é são foi não mais se "
    "seu sua como",
    "nl": "de het een en of maar van te in op aan met voor door bij uit als dat die dit is zijn was werd "
    "wordt heeft niet ook er ik je hij ze we om",
    "ru": "и в не на с что а по как к из у за от о для это он она они я мы но или был была его также",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}
ANY_FUNCTION_WORD = frozenset[str]().union(*FUNCTION_WORDS.values())

# These dictionaries lack most plurals and conjugations, so a word is known by its first letters.
_LISTED_UNINFLECTED, _STEM_LETTERS = ("es", "ru"), 5
_MIN_FUNCTION_SHARE = 0.15
_SAMPLED_CHARACTERS = 400
_ACCENTS = re.compile("[\u0300-\u036f]+")


@cache
def dictionary(language: str) -> Mapping[str, int]:
    """The words of one of `FUNCTION_WORDS`' languages, in lower case, and how often each is so written."""
    counts: Mapping[str, int] = SpellChecker(language).word_frequency.dictionary
    return counts


def is_word(word: str, language: str) -> bool:
    """`word` is in lower case."""
    if language in _LISTED_UNINFLECTED and len(word) >= _STEM_LETTERS:
        return word[: max(_STEM_LETTERS - 1, min(len(word) - 2, _STEM_LETTERS))] in _stems(language)
    return word in dictionary(language)


@cache
def _stems(language: str) -> frozenset[str]:
    return frozenset(
        word[:end] for word in dictionary(language) for end in (_STEM_LETTERS - 1, _STEM_LETTERS)
    )


def function_share(words: Sequence[str], among: frozenset[str] = ANY_FUNCTION_WORD) -> float:
    return sum(map(among.__contains__, words)) / max(len(words), 1)


def guess_language(text: str) -> str | None:
    """By its function words, whatever their case and accents. Quick, but it confuses related languages."""
    sample = unicodedata.normalize("NFD", spread_sample(text, _SAMPLED_CHARACTERS).lower())
    words = _ACCENTS.sub("", sample).split()
    present = list(filter(ANY_FUNCTION_WORD.__contains__, words))
    counts = {language: sum(map(its.__contains__, present)) for language, its in FUNCTION_WORDS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] > _MIN_FUNCTION_SHARE * len(words) else None


def spread_sample(text: str, characters: int) -> str:
    """The opening, the middle and the end, so that a long appendix neither hides nor decides."""
    if len(text) <= characters:
        return text
    third = characters // 3
    return " ".join([text[:third], text[(len(text) - third) // 2 :][:third], text[-third:]])
