"""The choice of device, with the GPU simulated."""

import pytest
import torch
from toy import toy_text

from verifier import Verifier, VerifierError, api
from verifier.detectors.loading import load_model
from verifier.runtime import hardware
from verifier.runtime.hardware import choose_hardware


@pytest.fixture
def gpu_without_kernels(monkeypatch):
    def launch(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nmore advice")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (6, 1))
    monkeypatch.setattr(torch, "ones", launch)


def test_a_gpu_that_cannot_run_gives_way_to_the_cpu(gpu_without_kernels, capsys):
    assert choose_hardware("auto").device == "cpu"
    assert "no kernel image" in capsys.readouterr().err
    with pytest.raises(VerifierError, match="no kernel image"):
        choose_hardware("cuda")


def test_a_gpu_that_fails_only_inside_the_model_gives_way_too(toy_model, monkeypatch, capsys):
    def load(folder, chosen):
        def fail(*_):
            raise RuntimeError("CUBLAS_STATUS_NOT_SUPPORTED")

        model = load_model(folder, hardware.Hardware())
        if chosen.device == "cuda":
            model.detector.read = fail
        return model

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(hardware, "_gpu", lambda: hardware.Hardware("cuda"))
    monkeypatch.setattr(api, "load_model", load)
    assert Verifier.load(toy_model).hardware.device == "cpu"
    assert "CUBLAS_STATUS_NOT_SUPPORTED" in capsys.readouterr().err


@pytest.mark.parametrize(("capability", "precision"), [((7, 5), "float16"), ((6, 1), "float32")])
def test_half_precision_needs_tensor_cores(monkeypatch, capability, precision):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch, "ones", lambda *size, device: torch.zeros(size))
    assert choose_hardware("auto").precision == precision


def test_a_cpu_without_int8_kernels_uses_float32(monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
    assert choose_hardware("cpu").precision == "float32"


def test_many_cores_take_larger_batches_with_the_same_scores_and_stage_keys(toy_model, monkeypatch):
    def load_with(cores):
        monkeypatch.setattr(hardware, "_granted_cores", lambda: cores)
        return Verifier.load(toy_model, "cpu")

    few, many = load_with(2), load_with(16)
    texts = [toy_text(family, seed) for family in ("human", "alpha") for seed in range(60)]
    assert many.hardware.batch_tokens > few.hardware.batch_tokens
    assert many.score(texts) == pytest.approx(few.score(texts), abs=1e-5)
    assert repr(many.hardware) == repr(few.hardware)


def test_threads_follow_the_grant_not_the_host(monkeypatch):
    chosen = []
    monkeypatch.setattr(hardware.joblib, "cpu_count", lambda: 3)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    monkeypatch.setattr(hardware.os, "environ", {})
    hardware.use_granted_cores()
    assert chosen == [3]
