"""Simpler readers of the model's two signals, to show what each part earns."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.peers.calibration import signed_scale
from verifier import Verifier
from verifier.detectors.fused.authorial import STATISTICS, log_perplexities
from verifier.detectors.fused.settings import Branch
from verifier.detectors.interface import CleanText
from verifier.train.data.corpus import read_corpora
from verifier.train.fused.plan import Plan, crops_of
from verifier.train.fused.recipe import DefaultRecipe
from verifier.train.stages import Stages
from verifier.train.svm import fit_svm

# A fifth of the default recipe's crops are enough for these few weights.
RECIPE = DefaultRecipe(texts=DefaultRecipe.texts // 5)


class Ablation:
    """The SVMs and the pair scales are fitted on training texts that the networks never saw."""

    def __init__(self, verifier: Verifier, corpus: Path) -> None:
        self.detector = verifier.model.detector
        with tempfile.TemporaryDirectory() as scratch:
            plan = Plan(read_corpora([corpus]), RECIPE, Stages(Path(scratch)))
            crops, pairs = plan.kernel(Branch.MAIN), plan.fusion(Branch.MAIN)
        readings = self.detector.signals.read([crop.text for crop in crops], Branch.MAIN).readings
        labels = torch.tensor([crop.is_machine for crop in crops])
        self.svms = {name: fit_svm(inputs, labels) for name, inputs in _svm_inputs(readings).items()}
        held_out = self.scores([crop.text for crop in crops_of(pairs)])
        self.scales = {name: signed_scale(scores) for name, scores in held_out.items()}

    def scores(self, texts: Sequence[str]) -> dict[str, Tensor]:
        """Each reader's, higher for machine."""
        rows = [self.detector.settings.branch_of(CleanText(text)) for text in texts]
        scores: dict[str, Tensor] = {}
        for branch in set(rows):
            chosen = [row for row, its in enumerate(rows) if its is branch]
            signals = self.detector.signals.read([texts[row] for row in chosen], branch)
            found = {
                name: self.svms[name].margin(part) for name, part in _svm_inputs(signals.readings).items()
            }
            found["array and statistics"] = signals.margin
            found["MMD to the human set"] = signals.distances[:, 0]
            found["MMD to both sets"] = signals.distances[:, 0] - signals.distances[:, 1]
            for name, values in found.items():
                scores.setdefault(name, torch.zeros(len(texts)))[chosen] = values
        return scores

    def answers(self, texts: Sequence[str]) -> dict[str, tuple[list[float], list[float]]]:
        """For texts that come pair after pair: each reader's answers, and its probability for each text."""
        scaled = {name: self.scales[name] * scores.double() for name, scores in self.scores(texts).items()}
        return {
            name: ((its[::2] - its[1::2]).sigmoid().tolist(), its.sigmoid().tolist())
            for name, its in scaled.items()
        }


def _svm_inputs(readings: Tensor) -> dict[str, Tensor]:
    # The first author's log-perplexity, and the others' less that: as they come, all are nearly equal.
    array = log_perplexities(readings)
    array[:, 1:] -= array[:, :1].clone()
    return {"perplexity array": array, "token statistics": readings[:, : len(STATISTICS)]}
