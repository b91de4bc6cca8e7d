"""The synthetic experiment of the MMD-MP paper (section 4.1, Appendix C.4), beside its Table 10."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import torch
from matplotlib.figure import Figure
from torch import Tensor, nn

from benchmarks.tables import markdown, mean_and_deviation
from verifier.mmd.estimators import mmd_paired
from verifier.mmd.kernel import DeepKernel
from verifier.mmd.networks import MlpPhi
from verifier.mmd.objectives import MMD_D, MMD_MP, Objective
from verifier.mmd.permutation import mmd_test
from verifier.mmd.training import TrainingSettings, train_kernel

DIMENSIONS = 100
Q_VARIANCE = 1.3
TRAINING_POINTS = 200
TEST_SETS, TEST_POINTS, PERMUTATIONS = 1000, 10, 99
CORNERS = torch.tensor([[1.0, 1], [-1, 1], [1, -1], [-1, -1]]).repeat_interleave(DIMENSIONS // 2, 1)
TABLE_10 = {0.0: 28.98, 0.1: 33.22, 0.2: 59.61, 0.3: 94.77, 0.4: 99.84}
# The paper gives no number of steps. The code it builds on takes the last of these.
EARLY_STEPS, ALL_STEPS = (30, 100), 1000


def draw_p(n: int, generator: torch.Generator) -> Tensor:
    return torch.randn(n, DIMENSIONS, generator=generator)


def draw_q(centres: Tensor, generator: torch.Generator) -> Tensor:
    return centres + Q_VARIANCE**0.5 * draw_p(len(centres), generator)


@torch.no_grad()
def rejection_rate(kernel: DeepKernel, mu: float | None, seed: int) -> float:
    """Percent of tests that reject: P against one centre of Q at a time, or against P where μ is None."""
    generator = torch.Generator().manual_seed(seed)
    x = draw_p(TEST_SETS * TEST_POINTS, generator)
    corners = CORNERS[torch.arange(len(x)) // TEST_POINTS % len(CORNERS)]
    y = draw_p(len(x), generator) if mu is None else draw_q(mu * corners, generator)
    pooled = torch.cat([side.view(TEST_SETS, TEST_POINTS, -1) for side in (x, y)], 1)
    points = kernel.embed(pooled.flatten(0, 1))
    rejected = 0
    for index in range(TEST_SETS):
        test = points[index * 2 * TEST_POINTS : (index + 1) * 2 * TEST_POINTS]
        matrix = kernel.matrix(test, test)
        outcome = mmd_test(matrix, TEST_POINTS, estimator=mmd_paired, permutations=PERMUTATIONS, seed=index)
        rejected += outcome.rejects()
    return 100 * rejected / TEST_SETS


def run(
    objective: Objective, mu: float, seed: int, stops: tuple[int, ...]
) -> tuple[DeepKernel, dict[int, float]]:
    """A trained kernel, and its power after each number of steps in `stops`."""
    generator = torch.manual_seed(seed)
    test_seed = int(torch.randint(2**31, (), generator=generator))
    phi = MlpPhi(DIMENSIONS, *[3 * DIMENSIONS] * 4, activation=nn.Softplus)
    kernel = DeepKernel(phi, q_bandwidth=2 * DIMENSIONS, phi_bandwidth=0.1)
    p = draw_p(TRAINING_POINTS, generator)
    q = draw_q(mu * CORNERS.repeat(TRAINING_POINTS // len(CORNERS), 1), generator)
    powers = {}

    def measure(step: int, _: float = 0.0) -> None:
        if step in stops:
            powers[step] = rejection_rate(kernel, mu, test_seed)

    measure(0)
    train_kernel(kernel, objective, p, q, TrainingSettings(max(stops), seed=seed), measure)
    return kernel, powers


def measurements(
    mus: list[float], repeats: int, long_repeats: int
) -> Iterator[tuple[str, int, float, float]]:
    """Method, steps, μ and percent rejected. The type-I error has the method `null`."""
    for mu in mus:
        for repeat in range(repeats):
            long = (ALL_STEPS,) if repeat < long_repeats else ()
            for objective, stops in ((MMD_D, EARLY_STEPS), (MMD_MP, (0, *EARLY_STEPS, *long))):
                kernel, powers = run(objective, mu, repeat + 1, stops)
                yield from ((objective.name, steps, mu, power) for steps, power in powers.items())
            if repeat == 0:
                yield "null", max(stops), mu, rejection_rate(kernel, None, seed=round(1000 * (1 + mu)))


def plot(powers: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    mus = sorted(set(powers.mu))
    axes.plot(mus, [TABLE_10[mu] for mu in mus], "k*-", label="paper: MMD-MP")
    for (method, steps), rows in powers.groupby(["method", "steps"]):
        colour = f"C{(0, *EARLY_STEPS, ALL_STEPS).index(steps)}"
        style = "o-" if method == MMD_MP.name else "x--"
        axes.plot(rows.groupby("mu").rejected.mean(), style, color=colour, label=f"{method}, {steps} steps")
    axes.set(xlabel="μ", ylabel="test power (%)", ylim=(0, 102))
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mu", type=float, nargs="+", default=[0.0, 0.2, 0.3, 0.4], choices=list(TABLE_10))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--long-repeats", type=int, default=1, help=f"how many go on to {ALL_STEPS} steps")
    parser.add_argument("--plot", type=Path, default=Path("docs/images/mmd-synthetic.png"))
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)  # tiny kernel values would slow every product that meets them
    rows = measurements(arguments.mu, arguments.repeats, arguments.long_repeats)
    results = pd.DataFrame(rows, columns=["method", "steps", "mu", "rejected"])
    null, powers = results[results.method == "null"], results[results.method != "null"]
    table = powers.groupby(["method", "steps", "mu"]).rejected.agg(mean_and_deviation).unstack()
    table.index = [f"{method}, {steps} steps" for method, steps in table.index]
    table.loc["paper: MMD-MP"] = [f"{TABLE_10[mu]:.1f}" for mu in table.columns]
    print(markdown(table.rename(columns=lambda mu: f"μ = {mu}"), "test power (%)"))
    print(f"Type-I error of MMD-MP: {null.rejected.mean():.1f}% of {len(null) * TEST_SETS} tests")
    arguments.plot.parent.mkdir(parents=True, exist_ok=True)
    plot(powers, arguments.plot)


if __name__ == "__main__":
    main()
