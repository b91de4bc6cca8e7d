"""Removes the accents, strokes and dotless letters that a text's language has no use for."""

import unicodedata
from functools import lru_cache

import disarm
import regex

from verifier.text.language import identify_language
from verifier.text.words import WORD, dictionary, guess_language

_OWN_LETTERS = {
    "en": "",
    "de": "äöüßé",
    "fr": "àâæçéèêëîïôœùûü",
    "es": "áéíóúüñ",
    "it": "àèéìòù",
    "pt": "áàâãçéêíóôõúü",
    "nl": "éèëïóöü",
}
_ORNATE = regex.compile(r"(?V1)[[\p{Latin}--\p{ASCII}--[ªº]][\p{M}&&\p{Inherited}]]")
# Lines through, under, over and around a letter, which spell no language.
_DECORATION = regex.compile(r"[\u0305\u0332-\u0338\u033f\u0488\u0489\u20d0-\u20e2\u20e4-\u20f0]+")
_LOWER_CASE_DOTLESS = regex.compile(r"(?<![\w'’])(?=\p{Ll}*[ıȷ])\p{Ll}{2,}")
_TURKIC = ("tr", "az")
# A few borrowed words are no disguise: "café", "naïve", "rakı".
_MIN_DISGUISED_WORDS, _MIN_DOTLESS_WORDS = 4, 2


def repair_dotless(text: str) -> str:
    """Turkish and Azerbaijani keep their ı, and so do their names in other languages."""
    dotless = text.count("ı") + text.count("ȷ")
    if not dotless or 4 * sum(map(text.count, "ğş")) > dotless:
        return text
    if len(set(_LOWER_CASE_DOTLESS.findall(text))) < _MIN_DOTLESS_WORDS:
        return text
    dotted = text.replace("ı", "i").replace("ȷ", "j").replace("İ", "I")
    return text if identify_language(dotted).code in _TURKIC else dotted


def remove_stray_accents(text: str, characters: set[str]) -> str:
    """Where they spoil ordinary words of the language. `characters` are those of `text`."""
    ornate = set(filter(_is_ornate, characters))
    if sum(map(text.count, ornate)) < _MIN_DISGUISED_WORDS:
        return text
    if any(map(_DECORATION.match, ornate)):
        text = _DECORATION.sub("", text)
    if (language := guess_language(text)) not in _OWN_LETTERS:
        return text
    strays = {letter for letter in ornate if letter.lower() not in _OWN_LETTERS[language]}
    if sum(map(text.count, strays)) < _MIN_DISGUISED_WORDS:
        return text
    spoilt = {word for word in WORD.findall(text) if word.islower() and not strays.isdisjoint(word)}
    if len(spoilt) < _MIN_DISGUISED_WORDS:
        return text
    table, known = {ord(stray): _bare(stray, language) for stray in strays}, dictionary(language)
    mended = sum(word not in known and word.translate(table) in known for word in spoilt)
    if mended < max(_MIN_DISGUISED_WORDS, 0.6 * len(spoilt)):
        return text
    bare = text.translate(table)
    return bare if identify_language(bare).code == language else text


@lru_cache(maxsize=2**14)
def _is_ornate(character: str) -> bool:
    return _ORNATE.match(character) is not None


def _bare(stray: str, language: str) -> str:
    """An accent that the language does use stays under one that it does not."""
    if unicodedata.category(stray).startswith("M"):
        return ""
    simpler = unicodedata.normalize("NFC", unicodedata.normalize("NFD", stray)[:-1])
    return simpler if simpler and simpler.lower() in _OWN_LETTERS[language] else disarm.transliterate(stray)
