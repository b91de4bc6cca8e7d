import json
import math
import pickle
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import toy_text

from verifier import VerifierError, api
from verifier.detectors.fused.settings import Branch
from verifier.normalise import normalise

quick = settings(max_examples=25, derandomize=True, deadline=None)
texts = st.one_of(
    st.text(max_size=60),
    st.builds(toy_text, st.sampled_from(["human", "alpha", "beta"]), st.integers(), st.integers(1, 40)),
)


def test_the_trained_model_tells_unseen_toy_texts_apart(toy_verifier):
    pairs = [(toy_text("alpha", seed), toy_text("human", seed)) for seed in range(100, 120)]
    assert sum(p > 0.5 for p in toy_verifier.compare_all(pairs)) >= 19
    assert sum(p > 0.5 for p in toy_verifier.score([machine for machine, _ in pairs])) >= 17
    assert sum(p < 0.5 for p in toy_verifier.score([human for _, human in pairs])) >= 17


def test_each_signal_separates_the_classes_alone(toy_verifier):
    signals = toy_verifier.model.detector.signals
    texts = [[toy_text(family, seed) for seed in range(100, 120)] for family in ("human", "beta")]
    human, machine = (signals.read(side, Branch.MAIN) for side in texts)
    assert (machine.margin > human.margin).sum() >= 17
    assert (machine.distances[:, 0] > human.distances[:, 0]).sum() >= 17


def test_texts_are_read_a_chunk_at_a_time(toy_verifier, monkeypatch):
    sizes, read = [], toy_verifier.model.detector.read
    monkeypatch.setattr(toy_verifier, "chunk_characters", 1600)
    monkeypatch.setattr(
        toy_verifier.model.detector,
        "read",
        lambda texts, along: sizes.append(len(texts)) or read(texts, along),
    )
    texts = [toy_text("human", seed, 2) for seed in range(20)]
    answers = (
        toy_verifier.score(texts),
        toy_verifier.check_all(texts),
        toy_verifier.compare_all(pairwise(texts)),
    )
    assert list(map(len, answers)) == [20, 20, 19]
    assert max(sizes) <= 5


@quick
@given(texts, texts)
def test_swapping_a_pair_gives_the_complement(toy_verifier, first, second):
    forward = toy_verifier.compare(first, second)
    assert math.isfinite(forward)
    assert forward + toy_verifier.compare(second, first) == pytest.approx(1, abs=1e-5)


@quick
@given(st.lists(texts, min_size=2, max_size=6))
def test_a_score_does_not_depend_on_its_neighbours(toy_verifier, batch):
    alone = [toy_verifier.score([text])[0] for text in batch]
    assert toy_verifier.score(batch) == pytest.approx(alone, abs=1e-4)


def test_empty_text_abstains(toy_verifier):
    assert toy_verifier.score(["", " \n\u200b"]) == [0.5, 0.5]
    assert toy_verifier.compare("", toy_text("alpha", 1)) == 0.5
    assert toy_verifier.score([]) == []


def test_the_end_of_a_long_text_is_read(toy_verifier):
    opening = toy_text("human", 1, sentences=150)
    human_end, machine_end = (f"{opening} {toy_text(family, 2, 150)}" for family in ("human", "alpha"))
    assert toy_verifier.compare(machine_end, human_end) > 0.6


def test_a_disguise_changes_nothing(toy_verifier):
    text = toy_text("alpha", 3)
    disguised = text.replace("e", "е").replace("o", "о\u200b")
    assert toy_verifier.score([disguised]) == toy_verifier.score([text])


def test_misuse_is_refused(toy_verifier, monkeypatch):
    with pytest.raises(TypeError, match="list of texts"):
        toy_verifier.score("one text")
    monkeypatch.setattr(api, "MAX_TEXT_CHARACTERS", 10)
    with pytest.raises(VerifierError, match="limit is 10"):
        toy_verifier.score(["eleven long"])


def test_what_would_iterate_as_something_else_is_refused(toy_verifier):
    table = pd.DataFrame({"text": ["One text.", math.nan]})
    for method in (toy_verifier.score, toy_verifier.check_all, toy_verifier.calibrate):
        with pytest.raises(TypeError, match="not a table"):
            method(table)
        with pytest.raises(TypeError, match=r"Text 1 .* is nan"):
            method(table["text"])
    with pytest.raises(TypeError, match="Pair 0 is not two texts"):
        toy_verifier.compare_all(("ab", "cd"))


def test_a_verifier_pickles_as_its_model_and_device(toy_verifier):
    pickled, texts = pickle.dumps(toy_verifier), [toy_text("alpha", 1)]
    assert len(pickled) < 500
    assert pickle.loads(pickled).score(texts) == toy_verifier.score(texts)
    with pytest.raises(VerifierError, match="not the one that was pickled"):
        pickle.loads(pickled.replace(toy_verifier.fingerprint.encode(), b"0" * 64))


@pytest.mark.parametrize(
    "text",
    [
        "a",
        "😀",
        "\ud800",
        "\u200b",
        "**",
        "\ufffd" * 300,
        "<s></s>",
        "😀 中文 " * 200,
        "```\nx = 1\n```",
        ". " * 400,
    ],
    ids=lambda text: ascii(text[:8]),
)
def test_odd_texts_have_finite_scores_along_them_alone_and_within_prose(toy_verifier, text):
    for whole in (text, f"{text} {toy_text('human', 1, 30)}{text}\n\n{toy_text('alpha', 1, 30)} {text}"):
        sentences, tokens = toy_verifier.sentences(whole), toy_verifier.surprise(whole)
        assert "".join(token.text for token in tokens) == normalise(whole)
        assert "".join(whole[each.start : each.end] for each in sentences) == (whole if tokens else "")
        numbers = [each.probability for each in sentences] + [token.bits for token in tokens]
        assert all(map(math.isfinite, numbers))
        json.dumps(toy_verifier.check(whole).as_json(), allow_nan=False)
