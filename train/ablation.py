"""Simpler readers of the two signals, fitted on the model's own training texts, to show what each part earns.

They are stored in the model folder for the accuracy benchmark. Scoring never reads them.
"""

from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from torch import Tensor, tensor

from verifier.authorial import log_perplexities
from verifier.detector import Analysis
from verifier.folder import Tensors
from verifier.svm import RbfSvm

from .fusion import fit_pair_scale
from .svm import fit_svm

LINEAR_HEAD_PENALTY = 0.003


def fit_ablation(readings: Tensor, features: Tensor, labels: Tensor, held_out: Analysis) -> dict[str, Tensor]:
    """Fits on the SVM's and the kernel's texts, and calibrates each reader's pairs on the fusion's."""
    svm = fit_svm(_relative_array(readings), labels)
    scaler = StandardScaler().fit(features.numpy())
    head = LogisticRegression(C=LINEAR_HEAD_PENALTY, max_iter=1000)
    head.fit(scaler.transform(features.numpy()), labels.numpy())
    readers = {f"svm.{name}": value for name, value in vars(svm).items()}
    readers["head"] = tensor(head.coef_[0] / scaler.scale_).float()
    return readers | {
        name: fit_pair_scale(scores) for name, scores in ablated_scores(readers, held_out).items()
    }


def ablated_scores(ablation: Tensors, analysis: Analysis) -> dict[str, Tensor]:
    """Each reader's score of each text, higher for machine. `ablation[name]` is its pair scale."""
    svm = RbfSvm(**{name[4:]: value for name, value in ablation.items() if name.startswith("svm.")})
    return {
        "perplexity array": svm.margin(_relative_array(analysis.readings)),
        "array and token statistics": analysis.margin,
        "MMD to the human set": analysis.distances[:, 0],
        "MMD to both sets": analysis.distances[:, 0] - analysis.distances[:, 1],
        "linear head": analysis.features @ ablation["head"],
    }


def _relative_array(readings: Tensor) -> Tensor:
    """The first author's log-perplexity, and the others' less that: as they come, all are nearly equal."""
    array = log_perplexities(readings)
    array[:, 1:] -= array[:, :1].clone()
    return array
