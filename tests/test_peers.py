import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyppmd
import pytest
import torch
from toy import toy_text
from transformers import (
    AutoModelForCausalLM,
    LlamaConfig,
    LlamaForCausalLM,
    RobertaConfig,
    RobertaForSequenceClassification,
)

from benchmarks import cache
from benchmarks.accuracy import field
from benchmarks.peers.calibration import calibration_pairs, signed_scale
from benchmarks.peers.classical import compression_cosine, fit_tfidf_svm
from benchmarks.peers.networks import BINOCULARS, FAST_DETECTGPT, GPT2_STATISTICS, OPENAI, NeuralPeer
from benchmarks.peers.peak import operations
from benchmarks.peers.scores import cached_scores
from benchmarks.peers.table import MODEL, field_table, overall, resamples
from benchmarks.speed import throughput as speed
from verifier.runtime.base_models import Pretrained
from verifier.runtime.hardware import Hardware, choose_hardware
from verifier.runtime.precision import lower_precision, measure_profile
from verifier.train.data.corpus import read_corpora

TEXTS = [toy_text("human", 0, 1), toy_text("alpha", 1, 5), toy_text("beta", 2, 1), "river"]
WINDOW = 30


@pytest.fixture(scope="module")
def methods(base_models, tmp_path_factory):
    gpt2, roberta = base_models

    def saved(network):
        folder = tmp_path_factory.mktemp("peer")
        network.save_pretrained(folder)
        gpt2.tokenizer().save(str(folder / "tokenizer.json"))
        return Pretrained(str(folder))

    torch.manual_seed(0)
    llama = LlamaConfig(
        vocab_size=gpt2.tokenizer().get_vocab_size(), hidden_size=32, intermediate_size=64,
        num_hidden_layers=2, num_attention_heads=2, bos_token_id=0, initializer_range=0.2,
        tie_word_embeddings=True,
    )  # fmt: skip
    labels = {"id2label": {0: "Fake", 1: "Real"}, "label2id": {"Fake": 0, "Real": 1}}
    classifier = RobertaForSequenceClassification(RobertaConfig.from_pretrained(roberta.folder(), **labels))
    bases = {
        GPT2_STATISTICS: (gpt2,),
        FAST_DETECTGPT: (gpt2,),
        BINOCULARS: (saved(LlamaForCausalLM(llama)), saved(LlamaForCausalLM(llama))),
        OPENAI: (saved(classifier),),
    }
    return {method: replace(method, bases=tiny, window_tokens=WINDOW) for method, tiny in bases.items()}


def windows_of(base, text):
    ids = base.tokenizer().encode(text, add_special_tokens=False).ids
    count = math.ceil(len(ids) / WINDOW)
    return [ids[len(ids) * part // count : len(ids) * (part + 1) // count] for part in range(count)]


def distributions(base, text):
    """The model's distribution before each token, and the tokens."""
    network, windows = base.network(AutoModelForCausalLM), windows_of(base, text)
    logits = torch.cat([network(torch.tensor([[0, *ids]])).logits[0, :-1] for ids in windows])
    return torch.distributions.Categorical(logits=logits.double()), torch.cat(
        list(map(torch.tensor, windows))
    )


def test_one_model_scores_follow_their_definitions(methods):
    method = methods[GPT2_STATISTICS]
    assert len(windows_of(method.bases[0], TEXTS[1])) > 1
    scores = NeuralPeer(method, Hardware())(TEXTS)
    for row, text in enumerate(TEXTS):
        model, tokens = distributions(method.bases[0], text)
        log_prob, mean = model.log_prob(tokens), -model.entropy()
        variance = (model.probs * (model.logits - mean[:, None]) ** 2).sum()
        rank = (model.probs.argsort(descending=True) == tokens[:, None]).nonzero()[:, 1].double() + 1
        expected = {
            "log-likelihood": log_prob.mean(),
            "rank": rank.mean(),
            "log-rank": rank.log().mean(),
            "entropy": model.entropy().mean(),
            "DetectLLM-LRR": (log_prob.sum() / rank.log().sum()).abs(),
            "Fast-DetectGPT": (log_prob.sum() - mean.sum()) / variance.sqrt(),
        }
        for name, value in expected.items():
            assert scores[name][row].item() == pytest.approx(value.item(), rel=1e-3), name
    alone = NeuralPeer(methods[FAST_DETECTGPT], Hardware())(TEXTS)
    torch.testing.assert_close(alone["Fast-DetectGPT"], scores["Fast-DetectGPT"])


def test_binoculars_follows_its_definition(methods):
    scores = NeuralPeer(methods[BINOCULARS], Hardware())(TEXTS)["Binoculars"]
    for score, text in zip(scores, TEXTS, strict=True):
        (observer, tokens), (performer, _) = (distributions(base, text) for base in methods[BINOCULARS].bases)
        cross_entropy = observer.entropy() + torch.distributions.kl_divergence(observer, performer)
        expected = -performer.log_prob(tokens).mean() / cross_entropy.mean()
        assert score.item() == pytest.approx(expected.item(), rel=1e-4)


def test_the_classifier_gives_the_log_odds_of_fake_over_all_windows(methods):
    [base] = methods[OPENAI].bases
    network = base.network(RobertaForSequenceClassification)
    scores = NeuralPeer(methods[OPENAI], Hardware())(TEXTS)["OpenAI detector"]
    for score, text in zip(scores, TEXTS, strict=True):
        windows = windows_of(base, text)
        fake = [network(torch.tensor([[0, *ids, 2]])).logits.softmax(1)[0, 0].logit() for ids in windows]
        assert score.item() == pytest.approx(np.average(fake, weights=list(map(len, windows))), abs=1e-5)


@pytest.mark.parametrize("method", [GPT2_STATISTICS, OPENAI, BINOCULARS], ids=lambda method: method.name)
def test_lower_precisions_stay_close(methods, method):
    peer = NeuralPeer(methods[method], choose_hardware("cpu"))
    exact = peer(TEXTS[:3])
    peer.lower(TEXTS)
    for rounded in (peer, NeuralPeer(methods[method], Hardware(), torch.bfloat16)):
        torch.testing.assert_close(rounded(TEXTS[:3]), exact, rtol=0.05, atol=0.02)


def test_compression_cosine_compares_the_halves():
    half, other = toy_text("human", 0)[:200], toy_text("alpha", 0)[:200]
    alone, twice = len(pyppmd.compress(half)), len(pyppmd.compress(2 * half))
    assert compression_cosine(2 * half) == pytest.approx(twice / alone - 1)
    assert compression_cosine(2 * half) < compression_cosine(half + other)


def test_the_svm_scores_machine_text_higher(toy_corpus):
    svm = fit_tfidf_svm(read_corpora([toy_corpus]), pairs=20)
    human, machine = svm([toy_text("human", 99), toy_text("alpha", 99)])["TF-IDF SVM"]
    assert human < 0 < machine


def test_calibration_finds_the_sign_whatever_the_units():
    scores = torch.randn(300, generator=torch.Generator().manual_seed(0)) + torch.arange(300) % 2
    assert signed_scale(scores) > 0
    assert signed_scale(-scores / 1000) == pytest.approx(-1000 * signed_scale(scores), rel=1e-3)


def test_peers_answer_for_the_second_text_and_the_svm_never_sees_the_calibration(toy_corpus, monkeypatch):
    def rivers(training, texts):
        assert training
        assert not {sample.topic for sample in training} & calibration_pairs(samples)[1]
        return pd.DataFrame({"rivers": [float(text.count("river")) for text in texts]})

    samples = read_corpora([toy_corpus])
    monkeypatch.setattr("benchmarks.peers.calibration.PAIRS", 10)
    monkeypatch.setattr(field, "METHODS", ())
    monkeypatch.setattr(field, "classical_scores", rivers)
    log_odds = field.peer_log_odds(samples, ["delve", "river", "river", "delve"], Hardware()).rivers
    assert log_odds[0] == -log_odds[1] > 0


def test_a_stopped_run_resumes_and_reads_each_text_once(tmp_path, monkeypatch):
    read = []

    def peer(texts):
        read.extend(texts)
        if len(read) == 2:
            raise KeyboardInterrupt
        return {"length": torch.tensor([float(len(text)) for text in texts])}

    monkeypatch.setattr(cache, "FOLDER", tmp_path)
    monkeypatch.setattr(cache, "CHUNK_CHARACTERS", 1)
    texts = ["ccc", "a", "bb", "a"]
    with pytest.raises(KeyboardInterrupt):
        cached_scores("toy", lambda: peer, texts)
    assert list(cached_scores("toy", lambda: peer, texts).length) == [3, 1, 2, 1]
    assert read == ["ccc", "a", "a", "bb"]
    cached_scores("toy", lambda: pytest.fail("nothing is new"), texts)


def test_the_bootstrap_keeps_a_human_texts_pairs_together():
    drawn = [Counter(rows) for rows in resamples(pd.Series(list("abacab")), 50)]
    for times in drawn:
        assert times[0] == times[2] == times[4]
        assert times[1] == times[5]
        assert times[0] + times[1] + times[3] == 3
    assert {times[0] for times in drawn} == {0, 1, 2, 3}


def test_the_ratio_is_paired_and_ties_count_half():
    rows = np.arange(80)
    pairs = pd.DataFrame({"suite": rows // 40, "truth": rows % 2, "human": rows // 2})
    right = 2.0 * pairs.truth - 1
    # Wherever the peer gets both of a human text's pairs wrong, the model gets one wrong.
    columns = {"peer": right.where(rows % 8 > 1, -right), MODEL: right.where(rows % 8 > 0, -right)}
    log_odds = pd.DataFrame({"undecided": 0.0, **columns})
    assert list(overall(pairs, log_odds)[1]) == [0.5, 0.25, 0.125]
    assert field_table(pairs, log_odds, 20).endswith(
        "verifier ranks 10 wrongly and the best peer, peer, 20: a ratio of 0.50 (0.50 to 0.50)."
    )


@pytest.mark.parametrize("precision", sorted({"float32", "float16", choose_hardware("cpu").precision}))
def test_operations_are_counted_from_the_layers_that_run(precision):
    network, rows = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Linear(16, 4)), torch.randn(5, 8)
    lower_precision(network.requires_grad_(False), measure_profile(network, lambda: network(rows)), precision)
    assert operations(lambda: network(rows), Hardware(precision=precision)) == 2 * 5 * (8 * 16 + 16 * 4)


@pytest.mark.parametrize(("seconds_a_word", "words"), [(1, 10), (0.01, 1000), (1e-6, 2000)])
def test_a_sample_fills_its_time_budget(monkeypatch, seconds_a_word, words):
    monkeypatch.setattr(speed, "seconds_for", lambda _, texts: len(" ".join(texts).split()) * seconds_a_word)
    sample = speed.sample_within(10, len, ["word " * 100] * 20)
    assert len(" ".join(sample).split()) == pytest.approx(words, abs=1)
    assert len(sample) >= speed.ROUNDS
