import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from toy import toy_text

from verifier.train.data.copies import without_copies
from verifier.train.data.mining import mine_hard_pairs
from verifier.train.data.samples import Crop, Pair


def pair(topic, machine_text, source="plain"):
    texts = {"human": toy_text("human", topic, 2), "alpha": machine_text}
    return Pair(
        *(Crop(text, family, str(topic), source, "news", "en", None) for family, text in texts.items())
    )


def plain_pairs(count):
    return [pair(topic, toy_text("alpha", topic, 2)) for topic in range(count)]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 20), st.integers(1, 25))
def test_mining_keeps_pairs_whole_and_draws_none_twice(size, count):
    pairs = plain_pairs(size)
    mined = mine_hard_pairs(pairs, count, random.Random(0))
    assert len(set(mined) & set(pairs)) == len(mined) == min(size, count)


def test_hard_pairs_are_favoured():
    pairs = plain_pairs(300) + [
        pair(topic, toy_text("human", -topic, 2), "hard") for topic in range(300, 330)
    ]
    sources = Counter(each.machine.source for each in mine_hard_pairs(pairs, 80, random.Random(0)))
    assert sources["hard"] / 30 > 2 * sources["plain"] / 300 > 0


def test_a_machine_text_that_mostly_copies_its_source_is_left_out():
    fresh, copied = pair(1, toy_text("alpha", 1, 2)), pair(2, f"{toy_text('human', 2, 2)} Crucial indeed.")
    assert without_copies([*fresh, *copied]) == [*fresh, copied.human]
