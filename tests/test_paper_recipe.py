"""The published recipe through the real pipeline, on tiny models."""

import os
import shutil
from dataclasses import replace

import pytest
import torch
from toy import WORDS, toy_text

from verifier import Verifier, VerifierError
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import Hardware
from verifier.train.data.corpus import read_corpora
from verifier.train.data.samples import Sample
from verifier.train.paper import authors, fit
from verifier.train.paper.recipe import PaperRecipe, draw_stage_texts
from verifier.train.pipeline import train
from verifier.train.stages import Stages

PAIRS = [
    (toy_text(family, seed), toy_text("human", seed))
    for family in ("alpha", "beta")
    for seed in range(100, 110)
]


@pytest.fixture(scope="module")
def recipe(base_models):
    gpt2, roberta = base_models
    # Random networks learn nothing in two steps at the published rate.
    return PaperRecipe(
        epochs=2,
        learning_rate=1e-2,
        language_model=gpt2,
        extractor=roberta,
        projection=4,
        kernel_sentences=12,
        reference_size=16,
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory, toy_corpus, recipe):
    folder = tmp_path_factory.mktemp("paper")
    train([toy_corpus], folder / "model", recipe, folder / "cache", "cpu")
    return folder


@pytest.fixture(scope="module")
def verifier(run):
    return Verifier.load(run / "model", "cpu")


def test_the_defaults_are_the_published_ones(tmp_path):
    arguments = authors.training_arguments(PaperRecipe(), Stages(tmp_path), Hardware())
    assert (arguments.num_train_epochs, arguments.gradient_accumulation_steps) == (20, 16)
    assert (arguments.learning_rate, arguments.weight_decay) == (2e-5, 0.01)


def test_each_stage_gets_topics_that_earlier_ones_never_saw(toy_corpus):
    samples = read_corpora([toy_corpus])
    origin = {sample.text: sample for sample in samples}
    texts = draw_stage_texts(samples, PaperRecipe())

    assert {family: len(own) for family, own in texts.authors.items()} == {"alpha": 24, "beta": 24}
    assert all(origin[text].family == family for family, own in texts.authors.items() for text in own)
    first = {origin[text].topic for text in texts.authors["alpha"]}
    second, third = (
        {origin[t].topic for pair in pairs for t in pair} for pairs in (texts.svm_pairs, texts.fusion_pairs)
    )
    assert len(first | second | third) == len(first) + len(second) + len(third) == 30
    for machine, human in texts.svm_pairs + texts.fusion_pairs:
        assert origin[machine].is_machine and not origin[human].is_machine
        assert origin[machine].topic == origin[human].topic
    for sentences, is_machine in (
        (texts.human_sentences + texts.reference, False),
        (texts.machine_sentences, True),
    ):
        allowed = " ".join(s.text for s in samples if s.topic in first and s.is_machine == is_machine)
        assert all(sentence in allowed for sentence in sentences)


@pytest.mark.parametrize("seed", range(5))
def test_texts_that_are_their_own_topics_are_paired_and_a_budget_is_shared_evenly(seed):
    sizes = {"human": 30, "alpha": 300, "beta": 30}
    samples = [
        Sample(toy_text(family, n, 1), family, f"{family}{n}", "toy", "news", "en", None)
        for family, size in sizes.items()
        for n in range(size)
    ]
    samples += [replace(samples[-1], family="rare", topic=f"rare{n}") for n in range(5)]
    texts = draw_stage_texts(samples, PaperRecipe(seed=seed, texts=40))
    assert {family: len(own) for family, own in texts.authors.items()} == {"alpha": 16, "beta": 16}
    assert len(texts.svm_pairs) == len(texts.fusion_pairs) == 4


def test_a_corpus_whose_human_texts_normalise_to_nothing_is_refused(toy_corpus):
    samples = [s if s.is_machine else replace(s, text="\u200b") for s in read_corpora([toy_corpus])]
    with pytest.raises(VerifierError, match="left without texts"):
        draw_stage_texts(samples, PaperRecipe())


def test_each_whole_model_learns_its_own_author(verifier):
    folder, detector = verifier.folder, verifier.model.pair_scorer
    base = dict(detector.settings.language_model.network(authors.AutoModelForCausalLM).named_parameters())
    tuned = [folder.tensors(name) for name in detector.settings.author_files]
    assert all(not torch.equal(weights[name], base[name]) for weights in tuned for name in base)
    texts = [toy_text(family, 100, sentences=30) for family in detector.settings.authors]
    assert detector.authors.perplexity_arrays(texts, [*tuned, base]).argmin(1).tolist() == [0, 1]


def test_the_fusion_trusts_the_signal_that_tells_the_classes_apart():
    noise = torch.randn(200, 2, generator=torch.Generator().manual_seed(0))
    signals = (noise + torch.tensor([0.0, 2.0])) * torch.tensor([1.0, 1e-4])
    assert (signals @ fit.fit_fusion(signals) > 0).float().mean() > 0.95


def test_new_pairs_are_ranked_better_than_chance(verifier):
    assert sum(score > 0.5 for score in verifier.compare_all(PAIRS)) >= 16


def test_swapping_a_pair_negates_its_log_odds_exactly(verifier):

    def log_odds(pairs):
        return torch.tensor(verifier.model.pair_scorer.pair_log_odds(pairs))

    pairs = [*PAIRS[:3], ("a", "猫"), ("same text", "same text")]
    given = log_odds(pairs)
    assert torch.equal(given, -log_odds([pair[::-1] for pair in pairs]))
    assert given[:-1].abs().min() > 0 == given[-1]


def test_a_pair_gets_the_same_answer_alone(verifier):
    assert verifier.compare(*PAIRS[3]) == pytest.approx(verifier.compare_all(PAIRS)[3], abs=1e-4)


def test_single_texts_are_refused(verifier):
    with pytest.raises(VerifierError, match="only compares two texts"):
        verifier.score(["Any text."])


def test_the_kernel_matrix_is_a_kernel(verifier):
    matrix = verifier.kernel_matrix([toy_text(family, 0, sentences=1) for family in WORDS])
    torch.testing.assert_close(matrix, matrix.T)
    assert matrix.diagonal().tolist() == pytest.approx([1] * 3)
    assert 0 < matrix[0, 1] < 1


def test_a_damaged_author_file_is_refused_at_loading(run, tmp_path):
    model = shutil.copytree(run / "model", tmp_path / "model")
    os.truncate(model / "author-01.safetensors", 100)
    with pytest.raises(VerifierError, match="author-01"):
        Verifier.load(model, "cpu")


def test_a_stopped_run_keeps_its_finished_authors_and_ends_in_the_same_model(
    run, toy_corpus, recipe, tmp_path, monkeypatch
):
    fine_tune, calls = authors.fine_tune, []

    def stop_at_the_second(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return fine_tune(*arguments)

    monkeypatch.setattr(authors, "fine_tune", stop_at_the_second)
    arguments = [toy_corpus], tmp_path / "model", recipe, tmp_path / "cache", "cpu"
    with pytest.raises(KeyboardInterrupt):
        train(*arguments)
    train(*arguments)
    assert len(calls) == 3
    assert ModelFolder.open(tmp_path / "model").fingerprint == ModelFolder.open(run / "model").fingerprint
