"""Guesses which words of a sentence that lost its case are names, acronyms or German nouns."""

import re

from verifier.text.words import dictionary, is_word

_ENGLISH_NAMES = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|april|june|july|august|september|october"
    r"|november|december|english|british|french|spanish|chinese|japanese|christmas|mrs?|dr|congress|democrats?"
    r"|(?:americ|germ|europe|afric|asi|indi|russi|itali|canadi|australi|christi|republic)a(?:ns?)?"
)
_LONGEST_ACRONYM = 3
_VOWEL = re.compile("[aeiouyà-ÿ]")
# The dictionaries count only lower-case uses, so they find a name or a German noun rare.
_RAREST_ENGLISH_WORD, _RAREST_GERMAN_WORD = 2500, 1000
_ENGLISH_ABSTRACTION = re.compile(
    r".*(?:ity|ism|ness|ion|ment|[ae]nc[ey]|ing|ogy|ship|ure|ics?|sis|[aeo]ry|al)"
)
_GERMAN_ARTICLE = re.compile(r"\b(?:de[mnrs]|das|k?eine?[mnrs]?|[ai]m|zu[mr]|vom|beim) $", re.IGNORECASE)
_GERMAN_ENDING = re.compile(r"(?:e[mnrs]?|e?s?t|te[nt]?)$")


def cased_by_dictionary(word: str, before: str, after: str, language: str | None) -> str:
    """`word` is in lower case. `before` and `after` reach to its neighbours."""
    if language is None or before[-1:].isdigit() or after.lower() == "'t":
        return word
    known = dictionary(language)
    is_short = language == "en" and len(word) <= _LONGEST_ACRONYM
    if word not in known and word.isascii() and len(word) > 1 and (is_short or not _VOWEL.search(word)):
        return word.upper()
    if language == "de":
        if word not in known and word.replace("ss", "ß") in known:
            word = word.replace("ss", "ß")
        is_capitalised = _is_german_noun(word, _GERMAN_ARTICLE.search(before) is not None)
    elif language == "en":
        is_date = word in ("march", "may") and after[1:2].isdigit()
        is_capitalised = is_date or _is_english_name(word)
    else:
        is_capitalised = len(word) > 3 and not is_word(word, language)
    return word.capitalize() if is_capitalised else word


def _is_english_name(word: str) -> bool:
    known = dictionary("en")
    if _ENGLISH_NAMES.fullmatch(word):
        return True
    if known.get(word, 0) > _RAREST_ENGLISH_WORD or _ENGLISH_ABSTRACTION.fullmatch(word):
        return False
    if word not in known:
        return not word.endswith(("ed", "ly", "ive", "ble", "ous", "s"))
    # A name has a possessive, but no plural and no past tense.
    forms = (f"{word}s", f"{word}es", f"{word[:-1]}ies", f"{word.removesuffix('e')}ed")
    return f"{word}'s" in known and not any(form in known for form in forms)


def _is_german_noun(word: str, follows_article: bool) -> bool:
    known = dictionary("de")
    if known.get(word, 0) > _RAREST_GERMAN_WORD:
        return False
    stem = _GERMAN_ENDING.sub("", word)
    is_adjective = any(f"{each}em" in known and f"{each}es" in known for each in (word, stem))
    is_verb = word.endswith(("t", "te", "ten", "en")) and f"{stem}end" in known
    return not is_adjective and (follows_article or not is_verb)
