"""PAN's mean on each suite of pairs for verifier and eleven other detectors, with bootstrap intervals."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import torch
from scipy.special import logit

from benchmarks.peers.calibration import PAIRS, calibration_pairs, signed_scale
from benchmarks.peers.classical import classical_scores
from benchmarks.peers.neural_scores import METHODS, agreement, neural_scores
from benchmarks.peers.table import MODEL, field_table
from benchmarks.suites import read_suite
from verifier.normalise import normalise
from verifier.runtime.hardware import Hardware, choose_hardware, use_granted_cores
from verifier.train.data.corpus import read_corpora
from verifier.train.data.samples import Sample

from .kept import kept_verifier

CONDITIONS = (
    "The peers read verifier's normalised text, which helps them: look-alike letters and invisible "
    "characters are undone for them. They read every token, the neural ones with {precision} linear layers. "
    "Each one's sign and scale are fitted on {pairs} training pairs. "
    "In brackets are 95% intervals, from resampling the human texts."
)


def read_pairs(dev: Path) -> tuple[pd.DataFrame, list[str]]:
    """A row for each pair, and the normalised texts, pair after pair."""
    rows, texts = [], []
    for file in sorted(dev.glob("pairs/*/dataset.jsonl")):
        cases, truth = read_suite(file.parent)
        for case in cases:
            pair, label = [normalise(text) for text in case.texts], truth.labels[case.id]
            rows.append({"suite": file.parent.name, "truth": label, "human": pair[label]})
            texts += pair
    return pd.DataFrame(rows), texts


def peer_log_odds(samples: Sequence[Sample], texts: Sequence[str], hardware: Hardware) -> pd.DataFrame:
    """For each pair and peer, that the second text is the human one."""
    calibration, topics = calibration_pairs(samples)
    both = [*calibration, *texts]
    columns = [neural_scores(method, hardware, calibration, both) for method in METHODS]
    columns.append(classical_scores([sample for sample in samples if sample.topic not in topics], both))
    log_odds = {}
    for name, column in pd.concat(columns, axis=1).items():
        known, scores = torch.tensor(column.to_numpy()).tensor_split([len(calibration)])
        log_odds[name] = (signed_scale(known) * (scores[::2] - scores[1::2])).numpy()
    return pd.DataFrame(log_odds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train/ and dev/")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", type=Path)
    choice.add_argument("--peers-only", action="store_true", help="leave verifier out")
    choice.add_argument(
        "--agreement", action="store_true", help="print only how closely the neural peers follow float32"
    )
    options = parser.parse_args()
    pairs, texts = read_pairs(options.corpus / "dev")
    if not texts:
        parser.error(f"{options.corpus} has no dev/pairs/NAME/dataset.jsonl; give the folder above dev/.")
    use_granted_cores()
    hardware, samples = choose_hardware(), read_corpora([options.corpus / "train"])
    if options.agreement:
        calibration, _ = calibration_pairs(samples)
        correlations = pd.concat([agreement(method, hardware, calibration) for method in METHODS])
        print(correlations.rename(f"Spearman, {hardware.precision} and float32").to_markdown(floatfmt=".3f"))
        return
    ours = {}
    if not options.peers_only:
        ours[MODEL] = logit(
            kept_verifier(options.model).compare_all(zip(texts[::2], texts[1::2], strict=True))
        )
    log_odds = peer_log_odds(samples, texts, hardware).assign(**ours)
    print(CONDITIONS.format(precision=hardware.precision, pairs=PAIRS), end="\n\n")
    print(field_table(pairs, log_odds))


if __name__ == "__main__":
    main()
