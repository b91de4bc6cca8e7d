"""The neural peers' scores at the machine's own precision, and how closely those follow float32."""

from collections.abc import Sequence

import pandas as pd

from verifier.runtime.hardware import Hardware

from .networks import BINOCULARS, GPT2_STATISTICS, OPENAI, Method, NeuralPeer
from .scores import cached_scores

METHODS = (GPT2_STATISTICS, OPENAI, BINOCULARS)
PROFILE_TEXTS = 10
AGREEMENT_TEXTS = 40
AGREEMENT_WORDS = 35


def neural_scores(
    method: Method, hardware: Hardware, calibration: Sequence[str], texts: Sequence[str]
) -> pd.DataFrame:
    def load() -> NeuralPeer:
        peer = NeuralPeer(method, hardware)
        peer.lower(calibration[:PROFILE_TEXTS])
        return peer

    revisions = [base.folder().name[:7] for base in method.bases]
    return cached_scores(
        "-".join([method.name, *revisions, hardware.device, hardware.precision]), load, texts
    )


def agreement(method: Method, hardware: Hardware, calibration: Sequence[str]) -> pd.Series:
    """Each score's Spearman correlation with its float32 self, on short texts outside the profile."""
    texts = [" ".join(text.split()[:AGREEMENT_WORDS]) for text in calibration[-AGREEMENT_TEXTS:]]
    peer = NeuralPeer(method, hardware)
    exact = pd.DataFrame(peer(texts))
    peer.lower(calibration[:PROFILE_TEXTS])
    return exact.corrwith(pd.DataFrame(peer(texts)), method="spearman")
