"""The shape of the MMD-MP paper's Tables 2, 4, 5 and 6 on our corpus, with the type-I error beside them."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from matplotlib.figure import Figure
from torch import Tensor

from benchmarks.mmd.paragraphs import SEEN, SENTENCES, UNSEEN, Paragraphs, load_paragraphs
from benchmarks.tables import markdown, mean_and_deviation
from verifier.mmd.classifier import Classifier
from verifier.mmd.detection import auroc, distances_to_reference
from verifier.mmd.estimators import mmd_paired
from verifier.mmd.kernel import DeepKernel
from verifier.mmd.networks import MlpPhi
from verifier.mmd.objectives import OBJECTIVES, Objective
from verifier.mmd.permutation import PermutationTest, classifier_test, mmd_test
from verifier.mmd.training import TrainingSettings, train_classifier, train_kernel
from verifier.train.data.samples import HUMAN

# Chosen on 20 of the training topics, for MMD-D and MMD-MP together and for the classifier.
SETTINGS = TrainingSettings(steps=200, batch_size=100, learning_rate=2e-4)
CLASSIFIER_LEARNING_RATE = 1e-3
# Adam moves a parameter by about its learning rate a step, and MMD-O's only one starts near 40.
MMD_O_LEARNING_RATE = 0.2
HIDDEN, OUTPUT, PHI_BANDWIDTH = 64, 32, 0.7
REFERENCE_SENTENCES, PERMUTATIONS = 400, 199
PAIRS = 120  # of paragraphs, for each generator and seed
POPULATIONS = range(1, len(SEEN) + 1)
POWER, AUROC, TYPE_I = "test power (%)", "sentence AUROC (%)", "type-I error (%)"


@dataclass(frozen=True)
class Method:
    """A paragraph test, of two paragraphs' sentences in one tensor, or a score for each sentence, or both."""

    name: str
    test: Callable[[Tensor, int], PermutationTest] | None = None
    score: Callable[[Tensor], Tensor] | None = None


def new_phi(width: int, seed: int) -> MlpPhi:
    torch.manual_seed(seed)
    return MlpPhi(width, HIDDEN, OUTPUT, dropout=0.2)


def trained_kernel(objective: Objective, human: Tensor, machine: Tensor, seed: int) -> DeepKernel:
    width, settings = human.shape[1], replace(SETTINGS, seed=seed)
    if objective.uses_phi:
        kernel = DeepKernel(new_phi(width, seed), q_bandwidth=2 * width * 30, phi_bandwidth=PHI_BANDWIDTH)
    else:
        kernel = DeepKernel(None, q_bandwidth=2 * width)
        settings = replace(settings, learning_rate=MMD_O_LEARNING_RATE)
    train_kernel(kernel, objective, human, machine, settings)
    return kernel


def kernel_method(objective: Objective, human: Tensor, machine: Tensor, seed: int) -> Method:
    kernel = trained_kernel(objective, human, machine, seed)
    reference = human[torch.randperm(len(human))[:REFERENCE_SENTENCES]]

    def test(pair: Tensor, seed: int) -> PermutationTest:
        return mmd_test(kernel(pair), SENTENCES, estimator=mmd_paired, permutations=PERMUTATIONS, seed=seed)

    return Method(objective.name, test, partial(distances_to_reference, kernel, reference))


def classifier_methods(human: Tensor, machine: Tensor, seed: int) -> list[Method]:
    classifier = Classifier(new_phi(human.shape[1], seed), OUTPUT)
    settings = replace(SETTINGS, learning_rate=CLASSIFIER_LEARNING_RATE, seed=seed)
    train_classifier(classifier, human, machine, settings)

    def test(read: Callable[[Tensor], Tensor], pair: Tensor, seed: int) -> PermutationTest:
        return classifier_test(read(classifier(pair)), SENTENCES, permutations=PERMUTATIONS, seed=seed)

    return [
        Method("C2ST-S", test=partial(test, torch.sign)),
        Method("C2ST-L", test=partial(test, lambda log_odds: log_odds)),
        Method("CE-Classifier", score=classifier),
    ]


@torch.no_grad()
def measure(method: Method, test: dict[str, Tensor], authors: tuple[str, ...], seed: int) -> dict[str, float]:
    """Percentages of the humans' test paragraphs against those of `authors`, pooled."""
    human, results = test[HUMAN], {}
    if method.test:
        generator = torch.Generator().manual_seed(seed)
        topics = [torch.randperm(len(human), generator=generator)[:2] for _ in range(PAIRS)]
        pairs = [torch.cat([human[a], test[author][b]]) for author in authors for a, b in topics]
        rejected = [method.test(pair, seed * len(pairs) + i).rejects() for i, pair in enumerate(pairs)]
        results[TYPE_I if authors == (HUMAN,) else POWER] = 100 * sum(rejected) / len(pairs)
    if method.score and authors != (HUMAN,):
        machine = torch.cat([test[author] for author in authors])
        results[AUROC] = 100 * auroc(method.score(human.flatten(0, 1)), method.score(machine.flatten(0, 1)))
    return results


def measurements(paragraphs: Paragraphs, seed: int) -> Iterator[tuple[str, str, str, int, float]]:
    """Metric, method, column, seed and value."""
    human = paragraphs.training[HUMAN].flatten(0, 1)
    for q in POPULATIONS:
        machine = paragraphs.machine_sentences(q)
        methods = classifier_methods(human, machine, seed)
        methods += [kernel_method(objective, human, machine, seed) for objective in OBJECTIVES]
        columns = [(f"q = {q}", SEEN[:q]), (f"q = {q}", (HUMAN,))]
        if q == len(SEEN):
            columns += [(f"unseen {author}", (author,)) for author in UNSEEN]
        for method in methods:
            for column, authors in columns:
                for metric, value in measure(method, paragraphs.test, authors, seed).items():
                    yield metric, method.name, column, seed, value


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """One metric's table, closed by the paired difference that the paper's claim is about."""
    by_seed = rows.pivot_table("value", ["column", "seed"], "method", sort=False)
    by_seed["MMD-MP less MMD-D"] = by_seed["MMD-MP"] - by_seed["MMD-D"]
    return by_seed.groupby("column", sort=False).agg(mean_and_deviation).T


def plot(results: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(11, 4), layout="constrained")
    colours = {method: f"C{index}" for index, method in enumerate(results.method.unique())}
    lines = {}
    for axes, metric in zip(figure.subplots(1, 3), (POWER, TYPE_I, AUROC), strict=True):
        for method, rows in results[results.metric == metric].groupby("method", sort=False):
            means = rows.groupby("column", sort=False).value.mean()
            labels = means.index.str.replace("unseen ", "unseen\n")
            (lines[method],) = axes.plot(labels, means, "o-", color=colours[method])
        axes.set(title=metric, ylim=(0, 100))
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder corpus/train")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plot", type=Path, default=Path("docs/images/mmd-populations.png"))
    arguments = parser.parse_args()
    paragraphs = load_paragraphs(arguments.corpus)
    torch.set_flush_denormal(True)  # tiny kernel values would slow every product that meets them
    rows = [row for seed in range(arguments.seeds) for row in measurements(paragraphs, seed)]
    results = pd.DataFrame(rows, columns=["metric", "method", "column", "seed", "value"])
    for metric in (POWER, TYPE_I, AUROC):
        print(markdown(summarise(results[results.metric == metric]), metric))
    arguments.plot.parent.mkdir(parents=True, exist_ok=True)
    plot(results, arguments.plot)


if __name__ == "__main__":
    main()
