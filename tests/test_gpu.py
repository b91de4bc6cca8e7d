"""What a GPU needs of the host. The first tests simulate one; the others run only on a real card."""

import os
import time
from concurrent.futures import BrokenExecutor
from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import Parallel, delayed
from scipy.special import logit
from torch.utils._python_dispatch import TorchDispatchMode
from toy import toy_text

from verifier import Verifier
from verifier.detectors.fused.settings import Branch
from verifier.runtime import processes
from verifier.runtime.folder import ModelFolder
from verifier.runtime.hardware import Hardware
from verifier.runtime.precision import Float16Linear, PlainFloat16Linear

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")
TEXTS = [toy_text(family, seed, seed) for family in ("human", "alpha") for seed in range(2, 40, 3)]
PAIRS = list(zip(TEXTS, reversed(TEXTS), strict=True))


class ReadBacks(TorchDispatchMode):
    """The operations whose result the host needs before it can go on."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name = operation.overloadpacket.__name__
        is_masked = name == "index" and any(each is not None and each.dtype == torch.bool for each in args[1])
        if is_masked or name in ("_local_scalar_dense", "nonzero", "masked_select", "repeat_interleave"):
            self.found.append(name)
        return operation(*args, **kwargs or {})


def test_no_batch_reads_a_value_back(toy_model):
    signals = Verifier(ModelFolder.open(toy_model), Hardware()).model.detector.signals
    with torch.no_grad(), ReadBacks() as read_backs:
        signals.authorial.read(TEXTS, along=True)
        signals.kernels[Branch.MAIN].read(TEXTS, along=True)
        assert read_backs.found == []
        torch.ones(1).item()
    assert read_backs.found == ["_local_scalar_dense"]


def test_cleaning_in_other_processes_changes_nothing(toy_verifier, monkeypatch):
    monkeypatch.setattr(processes, "PIECE_CHARACTERS", 500)
    monkeypatch.setattr(processes, "IDLE_SECONDS", 3)
    assert os.getpid() not in processes.in_other_processes(lambda _: os.getpid(), TEXTS, len, 1)
    assert set(processes.in_other_processes(lambda _: os.getpid(), TEXTS[:2], len, 1)) == {os.getpid()}

    helped, texts = Verifier(toy_verifier.folder, replace(toy_verifier.hardware, cleaners=1)), [*TEXTS, ""]
    assert helped.score(texts) == toy_verifier.score(texts)
    assert helped.compare_all(PAIRS) == toy_verifier.compare_all(PAIRS)
    assert helped.check_all(texts) == toy_verifier.check_all(texts)
    with pytest.raises(TypeError, match=f"Text {len(texts)} "):
        helped.score([*texts, None])


def test_the_cleaners_outlast_a_crash_and_idleness_and_leave_joblib_alone(monkeypatch):
    monkeypatch.setattr(processes, "PIECE_CHARACTERS", 500)
    monkeypatch.setattr(processes, "IDLE_SECONDS", 0.2)
    with pytest.raises(BrokenExecutor):
        list(processes.in_other_processes(lambda _: os._exit(1), TEXTS, len, 2))
    for _ in range(2):
        assert list(processes.in_other_processes(len, TEXTS, len, 2)) == list(map(len, TEXTS))
        time.sleep(0.5)
    assert Parallel(n_jobs=2)(map(delayed(len), TEXTS)) == list(map(len, TEXTS))


def test_float16_holds_outputs_beyond_its_range():
    weight, inputs = torch.full((2, 4), 50.0), torch.full((1, 4), 1000.0)
    layer = Float16Linear(weight, torch.ones(2), torch.stack([torch.zeros(4), torch.ones(4)]))
    torch.testing.assert_close(layer(inputs), inputs @ weight.T + 1, rtol=1e-3, atol=0)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 20), st.integers(1, 20))
def test_plain_float16_is_the_product_at_any_width(inputs, outputs):
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(2, 3, inputs), torch.randn(outputs, inputs), torch.randn(outputs)
    layer = PlainFloat16Linear(weight, bias, torch.stack([rows.mean((0, 1)), rows.std((0, 1))]))
    torch.testing.assert_close(layer(rows), (rows @ weight.T + bias).half(), rtol=0, atol=0.02)


@pytest.fixture(scope="module")
def on_gpu(toy_model):
    return Verifier.load(toy_model, "cuda")


@needs_gpu
def test_a_gpu_gives_the_cpus_answers(on_gpu):
    plain = Verifier(on_gpu.folder, Hardware())
    assert logit(on_gpu.score(TEXTS)) == pytest.approx(logit(plain.score(TEXTS)), abs=0.05)
    found, expected = ([each.probability for each in it.check_all(TEXTS)] for it in (on_gpu, plain))
    assert found == pytest.approx(expected, abs=0.01)


@needs_gpu
def test_on_a_gpu_a_pair_does_not_depend_on_its_batch(on_gpu):
    assert [on_gpu.compare(*pair) for pair in PAIRS] == pytest.approx(on_gpu.compare_all(PAIRS), abs=0.005)


@needs_gpu
def test_more_batches_wait_for_the_gpu_no_more_often(on_gpu):
    small = Verifier(on_gpu.folder, replace(on_gpu.hardware, batch_tokens=256))

    def waits(texts):
        with pytest.warns(UserWarning, match="synchronizing") as caught:
            small.score(texts)
        return len(caught)

    small.score(TEXTS)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        assert waits(TEXTS) <= waits(TEXTS[:1])
    finally:
        torch.cuda.set_sync_debug_mode("default")
