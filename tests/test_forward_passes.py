"""Our GPT-2 and RoBERTa against transformers', on the same weights."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import (
    GPT2Config,
    GPT2LMHeadModel,
    GPT2Model,
    RobertaConfig,
    RobertaForSequenceClassification,
    RobertaModel,
    XLMRobertaConfig,
    XLMRobertaForMaskedLM,
)

from verifier.errors import VerifierError
from verifier.runtime.base_models import Pretrained
from verifier.runtime.networks.encoders import load_encoder
from verifier.runtime.networks.gpt2 import load_gpt2

PADDING = 1
SIZES = {"vocab_size": 50, "hidden_size": 24, "num_hidden_layers": 3, "num_attention_heads": 4}
TOKENS = st.lists(st.lists(st.integers(2, 49), min_size=1, max_size=20), min_size=1, max_size=4)
seeded = settings(derandomize=True, max_examples=20, deadline=None)


def saved(network, folder):
    """With every weight drawn anew: fresh norms and biases are all alike, and would hide a mix-up."""
    torch.manual_seed(0)
    for weight in network.requires_grad_(False).parameters():
        weight.normal_(std=0.4)
    network.save_pretrained(folder)
    return network.base_model.eval(), Pretrained(str(folder))


def padded(rows):
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, PADDING)
    return ids, ids != PADDING


@pytest.fixture(scope="module", params=[GPT2Model, GPT2LMHeadModel])
def gpt2s(request, tmp_path_factory):
    config = GPT2Config(bos_token_id=0, eos_token_id=0, **SIZES)
    stock, base = saved(request.param(config), tmp_path_factory.mktemp("gpt2"))
    return stock, load_gpt2(base)


@pytest.fixture(
    scope="module",
    params=[
        (RobertaModel, RobertaConfig),
        (RobertaForSequenceClassification, RobertaConfig),
        (XLMRobertaForMaskedLM, XLMRobertaConfig),
    ],
)
def encoders(request, tmp_path_factory):
    architecture, config = request.param
    stock, base = saved(architecture(config(intermediate_size=40, **SIZES)), tmp_path_factory.mktemp("bert"))
    return stock, load_encoder(base, 2)


@seeded
@given(TOKENS)
def test_gpt2_gives_the_stock_states(gpt2s, rows):
    (stock, ours), (ids, mask) = gpt2s, padded(rows)
    torch.testing.assert_close(ours(ids)[mask], stock(ids, attention_mask=mask).last_hidden_state[mask])


@seeded
@given(TOKENS)
def test_an_encoder_gives_the_stock_states_of_its_first_layers(encoders, rows):
    (stock, ours), (ids, mask) = encoders, padded(rows)
    expected = stock(ids, mask, output_hidden_states=True).hidden_states[:3]
    torch.testing.assert_close(ours(ids, mask).hidden_states, expected)


def test_a_variant_that_would_compute_otherwise_is_refused(base_models, tmp_path):
    config = shutil.copytree(base_models[0].folder(), tmp_path / "variant") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"scale_attn_by_inverse_layer_idx": True}))
    with pytest.raises(VerifierError, match="no network that verifier runs"):
        load_gpt2(Pretrained(str(config.parent)))


def test_a_missing_layer_is_named(base_models):
    with pytest.raises(VerifierError, match=r"no weight named 'encoder\.layer\.2\."):
        load_encoder(base_models[1], 3)


def test_scoring_imports_none_of_the_slow_libraries(toy_model):
    check = "verifier.Verifier.load(sys.argv[1], 'cpu').check('The river was muddy yesterday. ' * 20)"
    command = [sys.executable, "-c", f"import sys, verifier; {check}; print(*sys.modules)", toy_model]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "torch" in loaded
    assert not {"transformers", "torch._dynamo", "sympy", "sklearn", "scipy", "pandas"} & loaded
