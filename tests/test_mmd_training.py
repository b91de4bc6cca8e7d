from dataclasses import replace

import pytest
import torch

from verifier.errors import VerifierError
from verifier.mmd.classifier import Classifier
from verifier.mmd.kernel import DeepKernel
from verifier.mmd.networks import MlpPhi
from verifier.mmd.objectives import MMD_MP, MMD_O, OBJECTIVES
from verifier.mmd.training import TrainingSettings, train_classifier, train_kernel

SETTINGS = TrainingSettings(steps=40, batch_size=32, learning_rate=0.02)


@pytest.fixture
def samples():
    torch.manual_seed(0)
    return torch.randn(60, 4).half(), (torch.randn(45, 4) + torch.tensor([3.0, 0, 0, 0])).half()


def new_kernel(deep=True):
    torch.manual_seed(1)
    phi = MlpPhi(4, 8, 2, dropout=0.1) if deep else None
    return DeepKernel(phi, q_bandwidth=100 if deep else 0.5, phi_bandwidth=1)


@pytest.mark.parametrize("objective", OBJECTIVES, ids=lambda objective: objective.name)
def test_training_raises_the_objective(objective, samples):
    kernel = new_kernel(objective.uses_phi).eval()
    pooled = torch.cat([side[:45] for side in samples])
    before = objective(kernel(pooled))
    history = train_kernel(kernel, objective, *samples, SETTINGS)
    assert objective(kernel(pooled)) > before + 0.1
    assert len(history) == SETTINGS.steps
    assert not kernel.training


def test_classifier_gives_machines_positive_log_odds(samples):
    classifier = Classifier(MlpPhi(4, 8, 2), 2)
    train_classifier(classifier, *samples, SETTINGS)
    human, machine = ((classifier(side) > 0).float().mean() for side in samples)
    assert human < 0.2 and machine > 0.8


def test_the_seed_alone_decides_the_run(samples):
    def run(seed, outer_seed):
        kernel = new_kernel()
        state = torch.manual_seed(outer_seed).get_state()
        history = train_kernel(kernel, MMD_MP, *samples, replace(SETTINGS, steps=3, seed=seed))
        assert torch.equal(torch.get_rng_state(), state)
        return history

    assert run(0, 1) == run(0, 2) != run(1, 1)


def test_every_step_is_reported(samples):
    seen = []
    settings = replace(SETTINGS, steps=3)
    history = train_kernel(new_kernel(), MMD_MP, *samples, settings, lambda *step: seen.append(step))
    assert seen == list(enumerate(history, 1))


def test_what_cannot_be_trained_is_refused(samples):
    human, machine = samples
    with pytest.raises(VerifierError, match="at least 2"):
        train_kernel(new_kernel(), MMD_MP, human, machine[:1], SETTINGS)
    with pytest.raises(VerifierError, match="finite"):
        train_kernel(new_kernel(), MMD_MP, human * torch.nan, machine, SETTINGS)
    with pytest.raises(ValueError, match="without a φ"):
        train_kernel(new_kernel(), MMD_O, human, machine, SETTINGS)
