"""Cuts crops in which length, position and noise say nothing about the author."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tokenizers import Tokenizer

from verifier.normalise import normalise

from .noise import add_noise
from .samples import Crop, Pair, Sample

SENTENCE_END = re.compile(r"""[.!?]["')]? |[。！？]""")
WORD_END = re.compile(r" |[。，、]")
# About what a token takes, and more than it ever takes on average.
TYPICAL_TOKEN_CHARACTERS, MOST_TOKEN_CHARACTERS = 4, 8
SENTENCE_START_SHARE, SENTENCE_END_SHARE = 0.4, 0.3
# In the other splices the author's class stays, or a change of subject would count as evidence.
CROSSED_SHARE = 0.65


@dataclass(frozen=True)
class Cropping:
    min_tokens: int
    max_tokens: int
    noisy_share: float = 0.0
    whole_sentences: bool = False
    opening_share: float = 0.3  # of crops that start where their texts do


def crop_alike(
    samples: Sequence[Sample], cropping: Cropping, tokenizer: Tokenizer, rng: random.Random
) -> list[Crop]:
    """Crops of one length and position, with the same noise. None if a text is blank once normalised."""
    wanted = rng.randint(cropping.min_tokens, cropping.max_tokens)
    position = 0.0 if rng.random() < cropping.opening_share else rng.random()
    boundary = SENTENCE_END if cropping.whole_sentences or rng.random() < SENTENCE_START_SHARE else WORD_END
    texts = [normalise(_from_position(sample.text, wanted, position, boundary)) for sample in samples]
    if rng.random() < cropping.noisy_share:
        noise_seed = rng.random()
        texts = [add_noise(text, random.Random(noise_seed)) for text in texts]
    if not all(texts):
        return []
    offsets = [tokenizer.encode(text, add_special_tokens=False).offsets for text in texts]
    # Never to the end of the shorter text: its full stop would give it away.
    length = max(1, min(wanted, min(map(len, offsets)) - 2))
    texts = [text[: spans[length - 1][1]] or text for text, spans in zip(texts, offsets, strict=True)]
    if cropping.whole_sentences or rng.random() < SENTENCE_END_SHARE:
        texts = list(map(_to_sentence_end, texts))
    return list(map(Crop.of, samples, texts))


def splice(pairs: Sequence[Pair], rng: random.Random) -> list[tuple[Crop, Crop]]:
    """Joins the crops of two pairs of like genre, most often a human one to a machine one."""
    alike = sorted(pairs, key=lambda pair: (pair.human.lang, pair.human.domain))
    spliced = []
    for first, second in zip(alike[::2], alike[1::2], strict=False):
        endings = second[::-1] if rng.random() < CROSSED_SHARE else second
        spliced.append((_join(first.human, endings[0]), _join(first.machine, endings[1])))
    return spliced


def _join(first: Crop, second: Crop) -> Crop:
    text = f"{first.text} {second.text}"
    start = 0 if first.is_machine or not second.is_machine else len(first.text)
    end = len(text) if second.is_machine else first.machine_end
    return replace(second if second.is_machine else first, text=text, machine_start=start, machine_end=end)


def _from_position(text: str, tokens: int, position: float, boundary: re.Pattern[str]) -> str:
    """Enough text for `tokens`, from the last `boundary` before `position` of the way to the latest start."""
    latest = round(position * max(len(text) - tokens * TYPICAL_TOKEN_CHARACTERS, 0))
    start = max((found.end() for found in boundary.finditer(text, 0, latest)), default=0)
    return text[start : start + tokens * MOST_TOKEN_CHARACTERS]


def _to_sentence_end(text: str) -> str:
    ends = (found.end() for found in SENTENCE_END.finditer(text, len(text) // 2))
    return text[: max(ends, default=None)].rstrip() or text
