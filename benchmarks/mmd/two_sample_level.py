"""How often `verifier two-sample` rejects two random parts of one pool of human documents."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

import pandas as pd
import torch
from torch import Tensor

from benchmarks.mmd.paragraphs import SEEN, SENTENCES, load_paragraphs
from benchmarks.mmd.populations import trained_kernel
from benchmarks.tables import markdown
from verifier.detectors.interface import CleanText
from verifier.mmd.objectives import MMD_MP
from verifier.train.data.samples import HUMAN
from verifier.two_sample import compare

LEVELS = (0.01, 0.05, 0.1)
FEWEST_DOCUMENTS, MOST_DOCUMENTS = 10, 30  # a side


def p_value(matrix: Tensor, seed: int) -> float:
    """One split, into sides of unequal sizes. A sentence goes by the number of its row in `matrix`."""

    def kernel_matrix(sentences: Sequence[CleanText]) -> Tensor:
        rows = torch.tensor([int(sentence.text) for sentence in sentences])
        return matrix[rows][:, rows]

    random = Random(f"split {seed}")
    pool = [[str(start + row) for row in range(SENTENCES)] for start in range(0, len(matrix), SENTENCES)]
    random.shuffle(pool)
    n, m = (random.randint(FEWEST_DOCUMENTS, MOST_DOCUMENTS) for _ in "AB")
    return compare(pool[:n], pool[n : n + m], kernel_matrix, seed=seed).p_value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder corpus/train")
    parser.add_argument("--splits", type=int, default=1000)
    arguments = parser.parse_args()
    paragraphs = load_paragraphs(arguments.corpus)
    human, machine = paragraphs.training[HUMAN].flatten(0, 1), paragraphs.machine_sentences(len(SEEN))
    kernel = trained_kernel(MMD_MP, human, machine, seed=0)
    matrix = kernel(paragraphs.test[HUMAN].flatten(0, 1)).detach()
    results = pd.DataFrame({"two-sample": [p_value(matrix, seed) for seed in range(arguments.splits)]})
    table = pd.DataFrame({f"level {level:.0%}": (results <= level).mean() for level in LEVELS})
    table.loc["standard error of an exact test"] = [(x * (1 - x) / len(results)) ** 0.5 for x in LEVELS]
    print(markdown(table.map("{:.1%}".format), "splits rejected"))


if __name__ == "__main__":
    main()
