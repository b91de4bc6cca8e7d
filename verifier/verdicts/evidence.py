"""The bridge between the model's tensors and the verdicts' plain values."""

from collections.abc import Iterator, Sequence

import torch

from verifier.detector import Analysis
from verifier.folder import ModelFolder, Tensors
from verifier.verdicts.calibration import Calibration
from verifier.verdicts.results import Parts

CALIBRATION_FILE = "calibration"


def evidence(analysis: Analysis, authors: Sequence[str]) -> Iterator[tuple[Parts, dict[str, float]]]:
    """Each text's parts and perplexity array."""
    for parts, array in zip(analysis.parts.tolist(), analysis.log_perplexities.exp().tolist(), strict=True):
        yield Parts(*parts), dict(zip(authors, array, strict=True))


def stored_calibration(calibration: Calibration) -> Tensors:
    """The very JSON of a user's calibration, so that one schema and one format version serve both."""
    return {"json": torch.frombuffer(bytearray(calibration.model_dump_json().encode()), dtype=torch.uint8)}


def load_own_calibration(folder: ModelFolder) -> Calibration:
    return Calibration.parse(folder.tensors(CALIBRATION_FILE)["json"].numpy().tobytes(), folder.path)
