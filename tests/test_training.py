import inspect
import json
import random
import re
import shutil
from collections import Counter
from dataclasses import replace
from statistics import fmean, median

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import WORDS, toy_recipe, toy_text
from transformers import ModernBertConfig, ModernBertModel

from verifier import Verifier, VerifierError
from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.fused.settings import Branch
from verifier.runtime import processes
from verifier.runtime.base_models import Pretrained
from verifier.runtime.folder import ModelFolder
from verifier.train import stages
from verifier.train.data.corpus import read_corpora
from verifier.train.data.cropping import Cropping
from verifier.train.data.draws import Draws
from verifier.train.data.pairing import HUMAN_LED_SHARE, KIND_SHARES, Pairing
from verifier.train.data.samples import Sample
from verifier.train.data.split import hold_back_sources, split_by_topic
from verifier.train.data.twins import one_sided_humans
from verifier.train.fused import tuning, twin_pairs
from verifier.train.fused.averaging import average_states
from verifier.train.fused.plan import Plan, crops_of
from verifier.train.pipeline import train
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


def test_each_domain_holds_back_its_small_sources_with_topics_of_their_own():
    samples = [sample(family, topic, "large") for family in ("human", "a") for topic in range(2000)]
    samples += [sample("human", topic, "shares-topics") for topic in range(100)]
    samples += [sample("human", f"own{topic}", "own-topics") for topic in range(120)]
    samples += [sample("human", f"poem{topic}", "only-poems", "poetry") for topic in range(110)]
    rest, held_back = hold_back_sources(samples)
    assert {s.source for s in held_back} == {"own-topics"}
    assert {s.source for s in rest} == {"large", "shares-topics", "only-poems"}


def test_subject_says_nothing_about_the_class():
    subjects = ["harbour ferry tide", "enzyme cell protein"]
    samples = [sample("human", n, text=subjects[n < 90]) for n in range(100)]
    samples += [sample("a", f"m{n}", text=subjects[n < 10]) for n in range(100)]
    pairs = list(Pairing(samples).draw(40, random.Random(0)))
    assert sum(human.text[:6] == machine.text[:6] for human, machine in pairs) >= 38
    assert {(human.family, machine.family) for human, machine in pairs} == {("human", "a")}


def test_a_collection_that_many_machine_texts_imitate_stands_on_both_sides():
    samples = [sample(family, n, "imitated") for family in ("human", *"abcdefgh") for n in range(10)]
    samples += [sample("human", f"other{n}", "unanswered") for n in range(500)]
    pairs = list(Pairing(samples).draw(400, random.Random(0)))
    sources = Counter(human.source for human, _ in pairs)
    assert sources["unanswered"] / 400 == pytest.approx(HUMAN_LED_SHARE, abs=0.06)
    assert all(human.topic == machine.topic for human, machine in pairs[:20] if human.source == "imitated")


def test_a_scarce_kind_of_machine_text_gets_its_share():
    samples = [sample(family, f"{family}{n}") for family in ("human", "a") for n in range(500)]
    samples += [replace(sample("a", f"s{n}"), attack="sound-human") for n in range(10)]
    kinds = Counter(machine.attack for _, machine in Pairing(samples).draw(1000, random.Random(0)))
    assert kinds["sound-human"] / 1000 == pytest.approx(KIND_SHARES["sound-human"], abs=0.03)


@pytest.fixture
def draws(base_models, tmp_path):
    samples = [sample("human", n, text=toy_text("human", n, 8)) for n in range(10)]
    samples += [sample("alpha", n, text=toy_text("alpha", n, 30)) for n in range(10)]
    return Draws(samples, base_models[1], 0, Stages(tmp_path))


def test_length_says_nothing_about_the_class(draws):
    pairs = draws.pairs(100, Cropping(8, 99, 0.5))
    tokenizer = draws.base.tokenizer()
    excess = [len(tokenizer.encode(m.text)) - len(tokenizer.encode(h.text)) for h, m in pairs]
    assert median(excess) == 0
    assert abs(fmean(excess)) < 1


def test_cropping_in_other_processes_changes_no_crop(draws, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "PIECE_CHARACTERS", 500)
    monkeypatch.setattr(processes, "IDLE_SECONDS", 3)
    helped = Draws(draws.samples, draws.base, draws.seed, Stages(tmp_path / "helped"), cleaners=1)
    assert helped.pairs(30, Cropping(8, 99, 0.5)) == draws.pairs(30, Cropping(8, 99, 0.5))


def test_a_spliced_crop_knows_which_of_its_words_a_machine_wrote(draws):
    crops = crops_of(draws.splices(20, Cropping(30, 60, whole_sentences=True)))
    assert {crop.is_mixed for crop in crops} == {False, True}
    for crop in crops:
        for word in re.finditer(r"\w+", crop.text):
            if word[0] in WORDS["human"] + WORDS["alpha"]:
                assert crop.machine_share(*word.span()) == (word[0] in WORDS["alpha"])


def test_later_stages_see_other_topics(base_models, toy_corpus, tmp_path):
    plan, main = Plan(read_corpora([toy_corpus]), toy_recipe(*base_models), Stages(tmp_path)), Branch.MAIN
    parts = crops_of(plan.tuning(main)) + plan.author_crops, plan.kernel(main), crops_of(plan.fusion(main))
    topics = [{crop.topic for crop in part} for part in parts]
    assert sum(map(len, topics)) == len(set.union(*topics))


def test_modernbert_can_be_the_encoder(base_models, toy_corpus, tmp_path):
    folder = shutil.copytree(base_models[1].name, tmp_path / "modernbert")
    special = dict.fromkeys(("bos_token_id", "cls_token_id"), 0) | dict.fromkeys(
        ("eos_token_id", "sep_token_id"), 2
    )
    sizes = {"vocab_size": 400, "hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    ModernBertModel(
        ModernBertConfig(num_hidden_layers=3, pad_token_id=1, **sizes, **special)
    ).save_pretrained(folder)
    recipe = toy_recipe(*base_models, extractor=ExtractorSettings(Pretrained(str(folder)), layers=(1, 2)))
    train([toy_corpus], tmp_path / "model", recipe, tmp_path / "cache", "cpu")
    pairs = [(toy_text("alpha", seed), toy_text("human", seed)) for seed in range(100, 120)]
    assert sum(p > 0.5 for p in Verifier.load(tmp_path / "model", "cpu").compare_all(pairs)) >= 18


def test_only_one_sided_genres_get_twins():
    samples = [sample(family, n, domain="news") for family in ("human", *"abc") for n in range(9)]
    samples += [sample("human", "unanswered news"), sample("human", "lead", domain="wiki")]
    samples += [sample(family, "answered lead", domain="wiki") for family in ("human", "a")]
    assert [human.topic for human in one_sided_humans(samples, 5, random.Random(0))] == ["lead"]


def test_a_one_sided_genre_is_tuned_on_with_its_twins(base_models, tmp_path, monkeypatch):
    rows = [
        {"text": toy_text(family, n), "family": family} for family in ("human", "alpha") for n in range(150)
    ]
    (tmp_path / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    rounds, batches = [], tuning._batches
    monkeypatch.setattr(tuning, "_batches", lambda *given: rounds.append(given[1]) or batches(*given))
    for name, value in {"MIN_TWINS": 1, "TWINS_PER_PAIR": 0.2}.items():
        monkeypatch.setattr(twin_pairs, name, value)
    train(
        [tmp_path / "corpus.jsonl"], tmp_path / "model", toy_recipe(*base_models), tmp_path / "cache", "cpu"
    )
    [groups] = rounds
    twins = [(human, twin) for human, twin in groups if twin.source == "twins"]
    assert twins
    assert all(
        twin.is_machine and twin.topic == human.topic and twin.text != human.text for human, twin in twins
    )
    pairs = [(toy_text("alpha", seed), toy_text("human", seed)) for seed in range(200, 220)]
    assert sum(p > 0.5 for p in Verifier.load(tmp_path / "model", "cpu").compare_all(pairs)) >= 18


def test_states_are_averaged_unless_they_fall_far_short_of_the_best():
    states = [{"lora": {"up": torch.tensor([value]).half()}} for value in (100.0, 1.0, 2.0, 200.0)]
    [average] = average_states(states, [0.6, 0.88, 0.9, 0.8])["lora"]["up"]
    assert (average.item(), average.dtype) == (1.5, torch.float16)


def test_a_run_killed_while_tuning_resumes_to_the_same_model(
    base_models, toy_corpus, toy_model, tmp_path, monkeypatch
):
    loss, steps = tuning._loss, []

    def counted(classifier, examples, *settings):
        steps.append([example.crop for example in examples])
        if len(steps) == 8:
            raise KeyboardInterrupt
        return loss(classifier, examples, *settings)

    monkeypatch.setattr(tuning, "STEPS_PER_CHECKPOINT", 5)
    monkeypatch.setattr(tuning, "_loss", counted)
    arguments = [toy_corpus], tmp_path / "model", toy_recipe(*base_models), tmp_path / "cache", "cpu"
    with pytest.raises(KeyboardInterrupt):
        train(*arguments)
    train(*arguments)
    assert steps[8] == steps[5]
    assert ModelFolder.open(tmp_path / "model").fingerprint == ModelFolder.open(toy_model).fingerprint


def test_an_existing_model_is_never_touched(base_models, toy_corpus, toy_model, tmp_path):
    before = {file.name: file.read_bytes() for file in toy_model.iterdir()}
    with pytest.raises(VerifierError, match="not an empty folder"):
        train([toy_corpus], toy_model, toy_recipe(*base_models, seed=1), tmp_path, "cpu")
    assert {file.name: file.read_bytes() for file in toy_model.iterdir()} == before


@pytest.mark.parametrize(
    ("module", "addition", "is_kept"),
    [
        ("verifier.cli.train", "HELP = 'Other words.'", True),
        ("verifier.train.fused.fusion", "LATER_STAGE = 1", True),
        ("verifier.train.fused.tuning", "# A comment.", True),
        ("verifier.train.fused.tuning", "PROFILE_TEXTS = 1", False),
        ("verifier.runtime.precision", "WEIGHT_LEVELS = 1", False),
    ],
)
def test_a_stage_is_kept_until_the_code_that_it_runs_changes(
    tmp_path, monkeypatch, module, addition, is_kept
):
    before, source = Stages(tmp_path).reading(tuning.tune_extractor).folder, inspect.getsource
    monkeypatch.setattr(
        inspect, "getsource", lambda m: source(m) + (addition if m.__name__ == module else "")
    )
    monkeypatch.setattr(stages, "_logic", stages._logic.__wrapped__)
    assert (Stages(tmp_path).reading(tuning.tune_extractor).folder == before) == is_kept


def test_a_stage_is_kept_until_its_inputs_change(tmp_path):
    def folder(text="text", weight=0.0):
        weights = {"weights": torch.zeros(5000).index_fill(0, torch.tensor(2500), weight)}
        return (
            Stages(tmp_path).reading(tuning.tune_extractor, [sample("human", 1, text=text)], weights).folder
        )

    assert folder() == folder()
    assert len({folder(), folder(text="other"), folder(weight=1.0)}) == 3
