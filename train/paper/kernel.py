"""Trains the published deep kernel on the untouched extractor's features."""

from collections.abc import Sequence
from math import ceil

from torch import Tensor

from verifier.detectors.paper.distance import SentenceKernel
from verifier.mmd.objectives import MMD_MP
from verifier.mmd.training import TrainingSettings, train_kernel
from verifier.progress import progress

from ..stages import Stages
from .recipe import PaperRecipe, StageTexts

# The papers train for 100 and 20 epochs; one option scales both.
KERNEL_EPOCHS_PER_AUTHOR_EPOCH = 5
BATCH_SIZE = 200


def fit_kernel(
    sentences: SentenceKernel, texts: StageTexts, recipe: PaperRecipe, stages: Stages
) -> dict[str, Tensor]:
    """Algorithm 1 with Eq. 7. Trains `sentences.kernel` in place and returns its weights."""

    def features(chunk: Sequence[str]) -> dict[str, Tensor]:
        return {"features": sentences.features(chunk).half()}

    human = stages.map("human-sentences", features, texts.human_sentences)["features"]
    machine = stages.map("machine-sentences", features, texts.machine_sentences)["features"]
    batches = ceil(min(len(human), len(machine)) / BATCH_SIZE)
    steps = KERNEL_EPOCHS_PER_AUTHOR_EPOCH * recipe.epochs * batches
    with progress("Kernel", steps) as advance:
        settings = TrainingSettings(steps, BATCH_SIZE, seed=recipe.seed)
        train_kernel(sentences.kernel, MMD_MP, human, machine, settings, lambda *_: advance(1))
    return sentences.kernel.state_dict()
