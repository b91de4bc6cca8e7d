"""Simpler readers of the two signals, fitted on the model's own training texts, to show what each part earns.

They are stored in the model folder for the accuracy benchmark. Scoring never reads them.
"""

from collections.abc import Sequence
from dataclasses import fields

import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from verifier.authorial import STATISTICS, log_perplexities
from verifier.detector import Analysis
from verifier.folder import Tensors
from verifier.svm import RbfSvm

from .fusion import fit_pair_scale
from .svm import fit_svm

LINEAR_HEAD_PENALTY = 0.003


def fit_ablation(readings: Tensor, features: Sequence[Tensor], held_out: Analysis) -> dict[str, Tensor]:
    """Fits on the SVM's texts and on each branch's kernel's, and calibrates pairs on the fusion's.

    Rows alternate a human and a machine text.
    """
    readers = {"head": torch.cat(list(map(_linear_head, features)))}
    for name, inputs in _svm_inputs(readings).items():
        svm = fit_svm(inputs, _labels(readings))
        readers |= {f"{name}.{key}": value for key, value in vars(svm).items()}
    return readers | {
        name: fit_pair_scale(scores) for name, scores in ablated_scores(readers, held_out).items()
    }


def ablated_scores(ablation: Tensors, analysis: Analysis) -> dict[str, Tensor]:
    """Each reader's score of each text, higher for machine. `ablation[name]` is its pair scale."""
    margins = {
        name: RbfSvm(**{f.name: ablation[f"{name}.{f.name}"] for f in fields(RbfSvm)}).margin(inputs)
        for name, inputs in _svm_inputs(analysis.readings).items()
    }
    return margins | {
        "array and statistics": analysis.margin,
        "MMD to the human set": analysis.distances[:, 0],
        "MMD to both sets": analysis.distances[:, 0] - analysis.distances[:, 1],
        "linear head": analysis.features @ ablation["head"],
    }


def _svm_inputs(readings: Tensor) -> dict[str, Tensor]:
    # The first author's log-perplexity, and the others' less that: as they come, all are nearly equal.
    array = log_perplexities(readings)
    array[:, 1:] -= array[:, :1].clone()
    return {"perplexity array": array, "token statistics": readings[:, : len(STATISTICS)]}


def _linear_head(features: Tensor) -> Tensor:
    scaler = StandardScaler().fit(features.numpy())
    head = LogisticRegression(C=LINEAR_HEAD_PENALTY, max_iter=1000)
    head.fit(scaler.transform(features.numpy()), _labels(features).numpy())
    return torch.tensor(head.coef_[0] / scaler.scale_).float()


def _labels(rows: Tensor) -> Tensor:
    return torch.arange(len(rows)) % 2
