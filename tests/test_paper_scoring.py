"""The published recipe's two signals, each against the plain way to compute it."""

import math

import pytest
import torch
from toy import toy_text
from transformers import AutoModel, AutoModelForCausalLM

from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.paper.distance import SentenceKernel, scored_sentences
from verifier.detectors.paper.perplexity import AuthorialModels
from verifier.runtime.hardware import Hardware


def stock_loss(network, tokens):
    ids = torch.tensor([tokens])
    return network(ids, labels=ids).loss.item()


@pytest.fixture(scope="module")
def stock_authors(base_models):
    """Two whole models that differ in every weight."""
    torch.manual_seed(0)
    networks = [AutoModelForCausalLM.from_pretrained(base_models[0].folder()).eval() for _ in range(2)]
    for parameter in networks[1].requires_grad_(False).parameters():
        parameter += 0.05 * torch.randn_like(parameter)
    return networks


def perplexities(base, networks, texts):
    weights = (dict(network.named_parameters()) for network in networks)
    return AuthorialModels(base, Hardware()).perplexity_arrays(texts, weights)


def test_perplexity_arrays_agree_with_stock_transformers(base_models, stock_authors):
    texts = [toy_text("human", 1), "Two words", toy_text("alpha", 2, sentences=60), "Naïve 猫 </s> end"]
    tokenised = [base_models[0].tokenizer().encode(text).ids for text in texts]
    expected = [[math.exp(stock_loss(network, tokens)) for network in stock_authors] for tokens in tokenised]
    ours = perplexities(base_models[0], stock_authors, texts)
    torch.testing.assert_close(ours, torch.tensor(expected).double(), rtol=1e-5, atol=0)
    assert (ours[:, 0] - ours[:, 1]).abs().min() > 1


def test_every_token_of_a_long_text_is_predicted_once(base_models, stock_authors):
    text = toy_text("human", 1, sentences=100) + " " + toy_text("beta", 1, sentences=20)
    tokens = base_models[0].tokenizer().encode(text).ids
    assert 1024 < len(tokens) < 2047
    head, tail = tokens[:1024], tokens[1023:]
    total = sum(stock_loss(stock_authors[0], part) * (len(part) - 1) for part in (head, tail))
    ours = perplexities(base_models[0], stock_authors[:1], [text]).item()
    assert ours == pytest.approx(math.exp(total / (len(tokens) - 1)), rel=1e-5)


def test_a_text_of_one_token_is_predicted_from_the_start_token(base_models, stock_authors):
    tokens = [stock_authors[0].config.bos_token_id, *base_models[0].tokenizer().encode("a").ids]
    ours = perplexities(base_models[0], stock_authors[:1], ["a"]).item()
    assert ours == pytest.approx(math.exp(stock_loss(stock_authors[0], tokens)), rel=1e-5)


@pytest.fixture(scope="module")
def sentences(base_models):
    torch.manual_seed(0)
    return SentenceKernel(ExtractorSettings(base_models[1], (2,), window_tokens=98), 4, Hardware())


def test_features_are_the_last_layer_cut_or_zero_padded_to_100_tokens(base_models, sentences):
    stock = AutoModel.from_pretrained(base_models[1].folder(), add_pooling_layer=False).eval()
    texts = ["The river and the uncle.", "river " * 300]
    for text, features in zip(texts, sentences.features(texts), strict=True):
        tokens = base_models[1].tokenizer().encode(text).ids[:98]
        ids = torch.tensor([[stock.config.bos_token_id, *tokens, stock.config.eos_token_id]])
        expected = torch.zeros(100, stock.config.hidden_size)
        expected[: ids.shape[1]] = stock(ids).last_hidden_state[0]
        torch.testing.assert_close(features, expected, rtol=0, atol=1e-4)


@torch.no_grad()
def test_a_distance_is_equation_11_averaged_over_sentences(sentences):
    reference = sentences.features(scored_sentences(toy_text("human", 0)))
    texts = [toy_text("alpha", 1, sentences=70), "Too short.", toy_text("human", 2)]
    expected = []
    for text in texts:
        matrix = sentences.kernel(torch.cat([reference, sentences.features(scored_sentences(text))]))
        n = len(reference)
        expected.append((matrix[:n, :n].mean() - 2 * matrix[n:, :n].mean(1) + matrix.diagonal()[n:]).mean())
    ours = sentences.distances(texts, sentences.embed(reference))
    torch.testing.assert_close(ours, torch.stack(expected), rtol=0, atol=1e-5)
    assert ours.std() > 1e-3


def test_the_end_of_an_endless_sentence_is_read(sentences):
    reference = sentences.embed(sentences.features(["river " * 97 + "uncle", "delve " * 50]))
    one, other = sentences.distances(["river " * 200 + end * 90 for end in ("river ", "delve ")], reference)
    assert abs(one - other) > 1e-5
