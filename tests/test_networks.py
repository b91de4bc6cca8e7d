"""Each fast path against the plain one."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tokenizers.normalizers import Replace
from toy import toy_text
from transformers import AutoModelForCausalLM

from verifier import Verifier
from verifier.detectors.extractor import Extractor
from verifier.detectors.fused.authorial import (
    STATISTICS,
    AuthorialAdapters,
    AuthorialReader,
    log_perplexities,
)
from verifier.detectors.fused.language_model import LanguageModel, LanguageModelSettings
from verifier.detectors.fused.settings import FusedSettings
from verifier.runtime import windows
from verifier.runtime.cores import on_each_core
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import Hardware, choose_hardware
from verifier.runtime.precision import Int8Linear
from verifier.runtime.windows import Framing, Window, cut_windows, run_batches, token_ends, tokenise
from verifier.train.fused.int8_backward import DifferentiableInt8Linear
from verifier.train.svm import fit_svm

needs_int8 = pytest.mark.skipif(
    choose_hardware("cpu").precision != "int8", reason="this CPU has no int8 kernels"
)
TEXT = toy_text("alpha", 0)


@pytest.fixture(scope="module")
def language_model(base_models):
    torch.manual_seed(0)
    order = torch.randperm(base_models[0].tokenizer().get_vocab_size())
    return LanguageModel(
        LanguageModelSettings(base_models[0], common_tokens=32, clusters=7), order, Hardware()
    )


@pytest.fixture(scope="module")
def stock(base_models):
    """The token ids of TEXT, and stock transformers' log-probabilities of the whole vocabulary."""
    ids = torch.tensor([[0, *base_models[0].tokenizer().encode(TEXT).ids]])
    logits = base_models[0].network(AutoModelForCausalLM)(ids).logits
    return ids[0, 1:], logits[0, :-1].log_softmax(1)


def predictions(language_model):
    [(_, seen)] = language_model.read([TEXT], lambda _, seen: seen)
    return seen


def test_token_statistics_match_stock_transformers(language_model, stock):
    ids, log_probs = stock
    chosen = log_probs.gather(1, ids[:, None])
    entropy = -(log_probs.exp() * log_probs).sum(1)
    seen = predictions(language_model)
    torch.testing.assert_close(seen.log_prob, chosen[:, 0], atol=1e-4, rtol=0)
    torch.testing.assert_close(seen.entropy, entropy, atol=1e-4, rtol=0)
    torch.testing.assert_close(
        seen.variance, (log_probs.exp() * log_probs**2).sum(1) - entropy**2, atol=1e-4, rtol=0
    )
    assert seen.rank.tolist() == ((log_probs > chosen).sum(1) + 1).tolist()


def test_a_short_list_gives_the_softmax_over_it_and_the_token_that_came(base_models, stock):
    ids, log_probs = stock
    order = torch.cat([ids.unique()[::2], torch.arange(3, 40)]).unique()
    model = LanguageModel(
        LanguageModelSettings(base_models[0], common_tokens=8, clusters=5), order, Hardware()
    )
    allowed = torch.zeros_like(log_probs, dtype=torch.bool).index_fill(1, order, True)
    expected = log_probs.where(allowed.scatter(1, ids[:, None], True), -1e4).log_softmax(1)
    chosen, seen = expected.gather(1, ids[:, None]), predictions(model)
    torch.testing.assert_close(seen.log_prob, chosen[:, 0], atol=1e-4, rtol=0)
    torch.testing.assert_close(seen.entropy, -(expected.exp() * expected).sum(1), atol=1e-4, rtol=0)
    assert seen.rank.tolist() == ((expected > chosen).sum(1) + 1).tolist()
    torch.testing.assert_close(seen.class_mass[:, :8], log_probs[:, order].softmax(1)[:, :8])

    adapters = AuthorialAdapters(model.width, 4, 3, model.settings.classes).requires_grad_(False)
    adapters.up.normal_()
    has_gain = adapters(seen.hidden, seen.class_mass, seen.token_class).any(1)
    assert has_gain.tolist() == torch.isin(ids, order).tolist()
    assert 0 < has_gain.sum() < len(ids)


def test_each_adapter_is_a_language_model_with_the_perplexity_we_report(language_model, stock):
    ids, log_probs = stock
    adapters = AuthorialAdapters(language_model.width, 4, 3, language_model.settings.classes).requires_grad_(
        False
    )
    adapters.up.normal_()
    seen = predictions(language_model)
    gains = torch.stack(
        [
            adapters(seen.hidden, seen.class_mass, token_class.expand(len(ids)))
            for token_class in language_model.classes_of(language_model.column)
        ],
        dim=2,
    )
    author_log_probs = log_probs[:, None] + gains  # [tokens, authors, vocabulary]
    assert gains.std() > 0.5
    torch.testing.assert_close(author_log_probs.exp().sum(2), torch.ones(len(ids), 3), atol=1e-4, rtol=0)

    expected = -author_log_probs[torch.arange(len(ids)), :, ids].mean(0)
    readings = AuthorialReader(language_model, adapters).read([TEXT])[0]
    assert readings.shape == (1, len(STATISTICS) + 3)
    torch.testing.assert_close(log_perplexities(readings)[0], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("precision", [pytest.param("int8", marks=needs_int8), "float16"])
def test_low_precision_stays_near_float32(toy_model, precision):
    texts = [toy_text(family, seed) for family in ("human", "alpha") for seed in range(200, 204)]
    plain, low = (
        logit(Verifier(ModelFolder.open(toy_model), Hardware("cpu", chosen)).score(texts))
        for chosen in ("float32", precision)
    )
    assert 0 < abs(low - plain).max() < 0.1 * plain.std()


@pytest.mark.parametrize("precision", [pytest.param("int8", marks=needs_int8), "float16", "float32"])
def test_tuning_merged_while_rounding_is_tuning_merged_before(toy_model, precision):
    folder = ModelFolder.open(toy_model)
    lora, profile = folder.tensors("lora"), folder.tensors("extractor-profile")
    before, meanwhile, untuned = (
        Extractor(folder.settings(FusedSettings).extractor, Hardware("cpu", precision)) for _ in range(3)
    )
    before.merge_lora(lora)
    before.lower_precision(profile)
    meanwhile.lower_precision(profile, lora)
    untuned.lower_precision(profile)
    assert torch.equal(meanwhile.text_features([TEXT]), before.text_features([TEXT]))
    assert not torch.equal(meanwhile.text_features([TEXT]), untuned.text_features([TEXT]))


@needs_int8
def test_int8_copes_with_outlying_channels_and_passes_gradients():
    torch.manual_seed(0)
    centre, spread = torch.zeros(64), torch.ones(64)
    centre[3], spread[5] = 200, 30
    inputs = (centre + spread * torch.randn(40, 64)).requires_grad_()
    weight, bias, profile = torch.randn(48, 64) / spread, torch.randn(48), torch.stack([centre, spread])
    exact = inputs @ weight.T + bias
    outputs = DifferentiableInt8Linear(weight, bias, profile)(inputs)
    assert (outputs - exact).std() < 0.03 * exact.std(0).mean()

    upstream = torch.randn_like(exact)
    outputs.backward(upstream)
    assert (inputs.grad - upstream @ weight).std() < 0.03 * inputs.grad.std()
    assert torch.equal(Int8Linear(weight, bias, profile)(inputs.detach()[7:8]), outputs[7:8])


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text("the cat.é😀</s>", max_size=200), st.integers(1, 40))
def test_windows_hold_every_token_once(language_model, text, size):
    cut = cut_windows(language_model.tokenizer, [text], size)
    tokens = [int(token) for window in cut for token in window.tokens]
    assert language_model.tokenizer.decode(tokens) == text
    assert all(0 < len(window.tokens) <= size for window in cut)


def test_tokenising_in_pieces_changes_nothing(language_model, monkeypatch):
    [whole] = tokenise(language_model.tokenizer, [TEXT])
    monkeypatch.setattr(windows, "PIECE_CHARACTERS", 30)
    assert tokenise(language_model.tokenizer, [TEXT])[0].tolist() == whole.tolist()


def test_tokenising_in_rounds_changes_nothing(toy_verifier, monkeypatch):
    texts = [toy_text(family, seed) for family in ("human", "alpha") for seed in range(4)]
    at_once = toy_verifier.score(texts)
    monkeypatch.setattr(windows, "ROUND_CHARACTERS", 1000)
    assert toy_verifier.score(texts) == pytest.approx(at_once, abs=1e-4)


def test_batches_shrink_when_memory_runs_out():
    def run(batch):
        if len(batch.windows) > 3:
            raise torch.OutOfMemoryError

    waiting = [Window(index, 0, np.arange(8)) for index in range(20)]
    done = run_batches(run, waiting, Framing((), (), 0), Hardware())
    assert [window.text_index for batch, _ in done for window in batch.windows] == list(range(20))


def test_the_stored_svm_matches_scikit_learn():
    torch.manual_seed(0)
    features = torch.randn(80, 5) * torch.arange(1, 6) + 3
    labels = features[:, 0] * features[:, 1] > 9
    standard = StandardScaler().fit_transform(features.double().numpy())
    expected = SVC().fit(standard, labels.numpy()).decision_function(standard)
    np.testing.assert_allclose(fit_svm(features, labels).margin(features), expected, atol=1e-4)


def test_cores_with_batches_of_their_own_give_the_same_readings(toy_model):
    texts, threads = [toy_text("alpha", seed, seed) for seed in range(1, 40, 3)], torch.get_num_threads()
    alone, shared = (
        Verifier(ModelFolder.open(toy_model), replace(choose_hardware("cpu"), workers=workers))
        for workers in (1, 3)
    )
    assert logit(shared.score(texts)) == pytest.approx(logit(alone.score(texts)), abs=1e-3)
    assert [token.bits for token in shared.surprise(texts[-1])] == pytest.approx(
        [token.bits for token in alone.surprise(texts[-1])], abs=1e-3
    )
    assert torch.get_num_threads() == threads


def test_a_text_whose_every_character_the_tokenizer_drops_is_still_one_token(base_models):
    tokenizer = base_models[1].tokenizer()
    tokenizer.normalizer = Replace("\ufffd", "")
    [window] = cut_windows(tokenizer, ["\ufffd\ufffd"], 8)
    assert (len(window.tokens), token_ends(tokenizer, "\ufffd\ufffd").tolist()) == (1, [2])


def test_a_failure_on_one_core_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(on_each_core(lambda number: 1 / (number - 20), range(50), 2))
