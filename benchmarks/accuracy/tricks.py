"""Cheap disguises of a text, each a function of the text and a source of chance."""

import random
import re
from collections.abc import Callable

Trick = Callable[[str, random.Random], str]


def swapping(plain: str, disguised: str, share: float = 1.0) -> Trick:
    table = dict(zip(plain, disguised, strict=True))
    return lambda text, rng: "".join(table.get(old, old) if rng.random() < share else old for old in text)


def inside_words(inserted: str, share: float) -> Trick:
    def insert(text: str, rng: random.Random) -> str:
        return re.sub(
            r"(?<=[^\W\d])(?=[^\W\d])", lambda _: rng.choice(inserted) * (rng.random() < share), text
        )

    return insert


def each_word(change: Trick) -> Trick:
    return lambda text, rng: re.sub(r"[^\W\d]+(?:'[^\W\d]+)?", lambda word: change(word[0], rng), text)


def in_turn(first: Trick, second: Trick) -> Trick:
    return lambda text, rng: second(first(text, rng), rng)


def scrambled(word: str, rng: random.Random) -> str:
    return word if len(word) < 4 else word[0] + "".join(rng.sample(word[1:-1], len(word) - 2)) + word[-1]


# Normalising gives back the plain text.
UNDONE: dict[str, Trick] = {
    "dotless i": swapping("i", "ı"),
    "dotless i, one in five": swapping("i", "ı", 0.2),
    "Cyrillic letters": swapping("aceopxy", "асеорху"),
    "capital I for l": swapping("l", "I"),
    "Braille blanks for spaces": swapping(" ", "\u2800"),
    "Hangul fillers for spaces": swapping(" ", "\u3164", 0.5),
    "thin spaces for spaces": swapping(" ", "\u2009", 0.5),
    "hair spaces inside words": inside_words("\u200a\u2009", 0.2),
    "blanks and hair spaces": in_turn(inside_words("\u200a", 0.2), swapping(" ", "\u2800")),
    "letter-spacing": lambda text, _: " ".join(text),
    "combining marks": inside_words("\u0301\u0307\u0323\u0331", 0.1),
    "accented vowels": swapping("aeiou", "àéïöù", 0.5),
    "underlining marks": lambda text, _: "\u0332".join(text),
    "stored backwards": lambda text, _: f"\u202e{text[::-1]}\u202c",
}
# Normalising gives it back but for the case of some names.
RECASED: dict[str, Trick] = {
    "capitals": lambda text, _: text.upper(),
    "title case": each_word(lambda word, _: word[0].upper() + word[1:]),
    "random case": lambda text, rng: "".join(rng.choice([each.lower(), each.upper()]) for each in text),
}
# Past repair, and so undecided.
MANGLED: dict[str, Trick] = {
    "leetspeak": swapping("aeios", "43105"),
    "a little leetspeak": swapping("eo", "30", 0.3),
    "scrambled letters": each_word(scrambled),
    "no spaces": lambda text, _: text.replace(" ", ""),
    "hyphens for spaces": swapping(" ", "-"),
    "scattered spaces": inside_words(" ", 0.15),
    "evenly spaced letters": lambda text, _: " ".join(text.replace(" ", "")),
    "rn for m, vv for w": lambda text, _: text.replace("m", "rn").replace("w", "vv"),
    "rn for m, vv for w, 1 for l": lambda text, _: (
        text.replace("m", "rn").replace("w", "vv").replace("l", "1")
    ),
}
