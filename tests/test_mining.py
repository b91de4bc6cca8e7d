import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from toy import toy_text

from verifier.train.corpus import Sample
from verifier.train.mining import mine_hard_pairs


def pair(topic, machine_text, source="plain"):
    texts = {"human": toy_text("human", topic, 2), "alpha": machine_text}
    return [Sample(text, family, str(topic), source, "news", "en", None) for family, text in texts.items()]


def plain_pairs(count):
    return [crop for topic in range(count) for crop in pair(topic, toy_text("alpha", topic, 2))]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 20), st.integers(2, 50))
def test_mining_keeps_pairs_whole_and_draws_none_twice(pairs, count):
    crops = plain_pairs(pairs)
    mined = mine_hard_pairs(crops, crops, count, random.Random(0))
    assert len(set(mined)) == len(mined) == 2 * min(pairs, count // 2)
    assert [crop.topic for crop in mined[::2]] == [crop.topic for crop in mined[1::2]]
    assert [crop.is_machine for crop in mined] == [False, True] * (len(mined) // 2)


def test_hard_pairs_are_favoured_and_copied_ones_left_out():
    crops = plain_pairs(300)
    for topic in range(300, 330):
        crops += pair(topic, toy_text("human", -topic, 2), "hard")
        crops += pair(topic + 100, toy_text("human", topic + 100, 2), "copied")
    sources = Counter(crop.source for crop in mine_hard_pairs(crops, crops, 160, random.Random(0))[::2])
    assert sources["hard"] / 30 > 2 * sources["plain"] / 300 > 0
    assert sources["copied"] == 0
