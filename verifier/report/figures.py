"""Evaluations and comparisons as tables, for the terminal and for the page."""

from collections.abc import Mapping

import pandas as pd

from verifier.pan.evaluation import Evaluation
from verifier.pan.figures import CONFIDENCE, Comparison, Estimate

Rows = Mapping[str, Mapping[str, str]]  # by the row's name, then by the column's

NAMES = {
    "roc-auc": "ROC-AUC",
    "brier": "1 - Brier",
    "c@1": "C@1",
    "f1": "F1",
    "f05u": "F0.5u",
    "mean": "PAN's mean",
    "tpr@1%": "TPR at 1% FPR",
    "tpr@5%": "TPR at 5% FPR",
}
INTERVALS_NOTE = (
    f"Brackets hold {CONFIDENCE:.0%} bootstrap intervals. A dash is a figure that needs more texts: "
    "100 human ones for 1%, 20 for 5%, or the other class."
)
GROUPS_NOTE = "A group of one class is set against all texts of the other. Flagged is machine or mixed."
_GROUP_FIGURES = ("roc-auc", "mean", "tpr@1%", "tpr@5%")


def figure_rows(evaluation: Evaluation) -> Rows:
    return {NAMES[name]: {"Figure": _shown(its)} for name, its in evaluation.figures.items()}


def verdict_rows(evaluation: Evaluation) -> Rows:
    return {
        f"{name.capitalize()} texts": {verdict: _share(count, total) for verdict, count in counts.items()}
        for name, counts in evaluation.verdicts.items()
        if (total := evaluation.texts[name])
    }


def group_rows(evaluation: Evaluation) -> Rows:
    def cells(group: Evaluation) -> dict[str, str]:
        flagged = {
            f"{name.capitalize()} flagged": _share(counts["machine"] + counts["mixed"], group.texts[name])
            for name, counts in group.verdicts.items()
        }
        figures = {NAMES[name]: _shown(group.figures[name]) for name in _GROUP_FIGURES}
        return {"Texts": f"{sum(group.texts.values()):,}", **figures, **flagged}

    return {
        name if name.isprintable() else ascii(name): cells(its) for name, its in evaluation.groups.items()
    }


def describe_evaluation(evaluation: Evaluation) -> str:
    parts = [
        "{human:,} human and {machine:,} machine texts.".format(**evaluation.texts),
        _text(figure_rows(evaluation)),
        _text(verdict_rows(evaluation), "Verdicts"),
        *([_text(group_rows(evaluation)), GROUPS_NOTE] if evaluation.groups else []),
    ]
    return "\n\n".join([*parts, INTERVALS_NOTE])


def describe_comparison(comparison: Comparison) -> str:
    rows = {
        title: {
            "Starting model": _shown(comparison.before[name]),
            "Adapted model": _shown(comparison.after[name]),
            "Change": _shown(comparison.change[name], "+"),
        }
        for name, title in NAMES.items()
    }
    heading = f"On {comparison.humans:,} human and {comparison.machines:,} machine texts of held-out topics:"
    return "\n\n".join([heading, _text(rows), INTERVALS_NOTE, _conclusion(comparison)])


def _conclusion(comparison: Comparison) -> str:
    changes = [change for name in ("mean", "roc-auc") if (change := comparison.change[name])]
    if any(change.high < 0 for change in changes):
        return "The adapted model is worse on these texts. Keep the starting model."
    if any(round(change.low, 3) > 0 for change in changes):
        return "The adapted model is better on these texts."
    return (
        "The adapted model is no better on these texts, as far as they can show. "
        "Keep the starting model, or adapt on more texts."
    )


def _shown(figure: Estimate | None, sign: str = "") -> str:
    if figure is None:
        return "-"
    return f"{figure.value:{sign}z.3f} ({figure.low:{sign}z.3f} to {figure.high:{sign}z.3f})"


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else "-"


def _text(rows: Rows, corner: str | None = None) -> str:
    table = pd.DataFrame.from_dict(dict(rows), orient="index").rename_axis(columns=corner)
    text: str = table.map("  {}".format).to_string()
    return text
