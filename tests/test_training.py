import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import toy_recipe, toy_text

from verifier import VerifierError
from verifier.folder import ModelFolder
from verifier.train import stages, tuning
from verifier.train.corpus import Sample, read_corpora
from verifier.train.pipeline import train
from verifier.train.recipe import draw_stage_texts
from verifier.train.sampling import Cropping, draw_crops, draw_pairs
from verifier.train.split import hold_back_sources, split_by_topic
from verifier.train.stages import Stages


def sample(family, topic, source="one", domain="news", text="text"):
    return Sample(text, family, str(topic), source, domain, "en", None)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(25, 80), st.booleans(), st.integers(0, 1000))
def test_a_split_shares_no_topic_and_loses_no_text(topics, paired, seed):
    samples = [
        sample(family, topic if paired else f"{family}{topic}")
        for family in ("human", "a", "b")
        for topic in range(topics)
    ]
    parts = split_by_topic(samples, (0.72, 0.16, 0.12), seed)
    assert Counter(s for part in parts for s in part) == Counter(samples)
    assert sum(len({s.topic for s in part}) for part in parts) == len({s.topic for s in samples})
    assert all({s.family for s in part} == {"human", "a", "b"} for part in parts)


def test_only_small_sources_with_topics_of_their_own_are_held_back():
    samples = [sample(family, topic, "large") for family in ("human", "a") for topic in range(2000)]
    samples += [sample("human", topic, "shares-topics") for topic in range(100)]
    samples += [sample("human", f"own{topic}", "own-topics") for topic in range(120)]
    rest, held_back = hold_back_sources(samples, 0.12)
    assert {s.source for s in held_back} == {"own-topics"}
    assert {s.source for s in rest} == {"large", "shares-topics"}


def test_domain_says_nothing_about_the_class():
    samples = [sample("human", topic, domain="news" if topic < 90 else "essay") for topic in range(100)]
    samples += [sample("a", f"m{topic}", domain="news" if topic < 10 else "essay") for topic in range(100)]
    pairs = list(draw_pairs(samples, 200, random.Random(0)))
    assert all(human.domain == machine.domain for human, machine in pairs)
    assert {(human.family, machine.family) for human, machine in pairs} == {("human", "a")}


def test_length_says_nothing_about_the_class(base_models):
    tokenizer = base_models[1].tokenizer()
    samples = [sample("human", n, text=toy_text("human", n, 3)) for n in range(10)]
    samples += [sample("alpha", n, text=toy_text("alpha", n, 30)) for n in range(10)]
    lengths = [
        len(tokenizer.encode(c.text).ids)
        for c in draw_crops(samples, 60, Cropping(8, 99, 0.5), tokenizer, random.Random(0))
    ]
    assert all(abs(human - machine) <= 1 for human, machine in zip(lengths[::2], lengths[1::2], strict=True))


def test_later_stages_see_other_topics(base_models, toy_corpus):
    crops = draw_stage_texts(read_corpora([toy_corpus]), toy_recipe(*base_models))
    topics = [
        {crop.topic for crop in part} for part in (crops.tuning + crops.authors, crops.signals, crops.fusion)
    ]
    assert sum(map(len, topics)) == len(set.union(*topics))


def test_a_run_killed_while_tuning_resumes_to_the_same_model(
    base_models, toy_corpus, toy_model, tmp_path, monkeypatch
):
    forward, steps = tuning.Classifier.forward, []

    def counted(self, windows):
        steps.append(windows)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return forward(self, windows)

    monkeypatch.setattr(tuning, "STEPS_PER_CHECKPOINT", 5)
    monkeypatch.setattr(tuning.Classifier, "forward", counted)
    arguments = [toy_corpus], tmp_path / "model", toy_recipe(*base_models), tmp_path / "cache", "cpu"
    with pytest.raises(KeyboardInterrupt):
        train(*arguments)
    train(*arguments)
    sixth, first_after_the_kill = ([window.text_index for window in steps[step]] for step in (5, 8))
    assert first_after_the_kill == sixth
    assert ModelFolder.open(tmp_path / "model").fingerprint == ModelFolder.open(toy_model).fingerprint


def test_an_existing_model_is_never_touched(base_models, toy_corpus, toy_model, tmp_path):
    with pytest.raises(VerifierError, match="not an empty folder"):
        train([toy_corpus], toy_model, toy_recipe(*base_models), tmp_path, "cpu")


def test_a_changed_corpus_recipe_or_code_gets_a_new_cache(base_models, tmp_path, monkeypatch):
    code = tmp_path / "package" / "__init__.py"
    code.parent.mkdir()
    code.write_text("before = 1")
    monkeypatch.setattr(stages.verifier, "__file__", str(code))
    samples, recipe = [sample("human", 1)], toy_recipe(*base_models)
    first = Stages.for_run(tmp_path, samples, recipe).folder
    assert Stages.for_run(tmp_path, samples, recipe).folder == first
    assert Stages.for_run(tmp_path, [sample("human", 1, text="other")], recipe).folder != first
    assert Stages.for_run(tmp_path, samples, replace(recipe, seed=1)).folder != first
    code.write_text("after = 1")
    assert Stages.for_run(tmp_path, samples, recipe).folder != first
