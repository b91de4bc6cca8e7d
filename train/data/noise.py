"""Noise for texts of both classes, so that no typo, loss of case or punctuation habit counts as evidence."""

import random
import re
import string
from collections.abc import Callable

DASH = re.compile(r" ?(?:—|--| [-–] ) ?")
SENTENCE_START = re.compile(r"""(?:^|[.!?]["')]? )["(]?\w|\bi\b""")
RECASED_SHARE = 0.15


def add_noise(text: str, rng: random.Random) -> str:
    """Generators in equal states choose the same kind and strength of noise."""
    dash = rng.choice([", ", " - ", "—", " — ", " – "])
    text = _recase(text) if rng.random() < RECASED_SHARE else text
    change = rng.choice([None, None, None, _typo, _typo, _flip_case, _drop, _strip_punctuation])
    rate = rng.uniform(0.02, 0.15)
    text = DASH.sub(dash, text)
    return text if change is None else _change_words(text, change, rate, rng)


def _recase(text: str) -> str:
    """What is left of a text's case once it has been in capitals."""
    return SENTENCE_START.sub(lambda found: found[0].upper(), text.lower())


def _change_words(
    text: str, change: Callable[[str, random.Random], str], rate: float, rng: random.Random
) -> str:
    words = (change(word, rng) if rng.random() < rate else word for word in text.split())
    return " ".join(word for word in words if word)


def _typo(word: str, rng: random.Random) -> str:
    at = rng.randrange(len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    stray = rng.choice(string.ascii_lowercase)
    return head + rng.choice([tail, stray + tail, letter + stray + tail, tail[:1] + letter + tail[1:]])


def _flip_case(word: str, _: random.Random) -> str:
    return word[0].swapcase() + word[1:]


def _drop(word: str, _: random.Random) -> str:
    return ""


def _strip_punctuation(word: str, _: random.Random) -> str:
    return word.strip(string.punctuation)
