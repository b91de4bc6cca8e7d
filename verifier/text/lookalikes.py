"""Repairs look-alike letters in Latin-script text, and leaves words of other scripts alone."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache
from itertools import groupby

import disarm
import regex

from verifier.text.words import WORD

# Letters that no reader can tell from Latin ones. disarm's table is far looser (б, π, μ, ø).
_TWINS = dict(
    zip(
        "аеіјорсѕухԁһӏԛԝѵүёїӓӧѐАВЕЅІӀЈКМНОРСТХУҮԚԜЁЇӒӦοϲϳΑΒΕΖΗΙΚΜΝΟΡΤΥΧϹͿɑɡƖ",
        "aeijopcsyxdhlqwvyëïäöèABESIIJKMHOPCTXYYQWËÏÄÖocjABEZHIKMNOPTYXCJagI",
        strict=True,
    )
)

# The phonetic blocks belong to the Latin script, but are a common source of disguises.
_FOREIGN = regex.compile(
    r"(?V1)[[\p{L}--\p{Latin}--\p{Common}]Ɩǀ\u0250-\u02af\u1d00-\u1d2b\ua730\ua731\ua7af]"
)
_SMALL_CAPITAL = regex.compile("LATIN LETTER SMALL CAPITAL ([A-Z])")
_MARKS = regex.compile(r"\p{M}")


def repair_lookalikes(text: str, characters: set[str]) -> str:
    """Put back the Latin letters of a text that is mostly in Latin script, however many were swapped."""
    foreign = set(filter(_is_foreign, characters))
    if {"ə", "ş"} <= characters:  # Azerbaijani
        foreign.remove("ə")
    lookalikes = set(filter(_latin_for, foreign))
    if not lookalikes:
        return text
    pieces = WORD.split(text)
    words = pieces[1::2]
    counts = Counter(words)
    not_latin = foreign.union(_MARKS.findall("".join(characters)))
    with_latin = {word for word in counts if not not_latin.issuperset(word)}
    if not any(_is_disguised(word, lookalikes) for word in with_latin):
        lookalikes &= _TWINS.keys()
    real_letters = foreign - lookalikes
    genuine = {word for word in counts if not real_letters.isdisjoint(word)}
    if sum(counts[word] for word in with_latin - genuine) <= sum(counts[word] for word in genuine):
        return text

    table = str.maketrans({letter: _latin_for(letter) for letter in lookalikes})
    repaired = []
    # A word such as "сор" could be either: it is real if its run of non-Latin words holds a real one.
    for has_latin, group in groupby(words, key=with_latin.__contains__):
        run = list(group)
        is_quotation = not has_latin and not genuine.isdisjoint(run)
        repaired += [word if is_quotation or word in genuine else word.translate(table) for word in run]
    pieces[1::2] = repaired
    return "".join(pieces)


def _is_disguised(word: str, lookalikes: set[str]) -> bool:
    """Whether a look-alike stands inside this Latin word. "TNFα", "IκB" and "μm" are no disguise."""
    return word[1:].islower() and not lookalikes.isdisjoint(word[1:-1])


@lru_cache(maxsize=2**14)
def _is_foreign(letter: str) -> bool:
    return not letter.isascii() and _FOREIGN.match(letter) is not None


@cache
def _latin_for(letter: str) -> str:
    """The Latin letter that `letter` resembles, or the empty string."""
    if letter in _TWINS:
        return _TWINS[letter]
    if small_capital := _SMALL_CAPITAL.fullmatch(unicodedata.name(letter, "")):
        return small_capital[1].lower()
    latin = disarm.normalize_confusables(letter)
    if len(latin) != 1 or not (latin.isascii() and latin.isalpha()):
        return ""
    # Unicode's table of confusables folds I into l.
    return "I" if latin == "l" and letter.isupper() else latin
