"""Measures `verifier check` at its default settings: false alarms, catches, shading, families and time."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.analyses import cached_analysis
from benchmarks.suites import read_suite
from verifier import Calibration, Result, Verifier
from verifier.cli.options import load_verifier
from verifier.jsonl import read_records
from verifier.normalise import normalise
from verifier.sentences import sentence_spans
from verifier.verdicts.evidence import evidence
from verifier.verdicts.judge import Judge, closest_family
from verifier.verdicts.results import Parts
from verifier.verdicts.screening import opening
from verifier.verdicts.shading import score_sentences

SUITES = ("news", "domains", "frontier")
SPLICED_DOCUMENTS, HALF_CHARACTERS = 40, 600
TIMED_DOCUMENTS, TIMED_CHARACTERS = 200, 400
# The training corpus's families, for the generator names in dev. The first match counts.
FAMILIES = {
    "gpt-3.5": "gpt-3.5|text-davinci", "gpt-4o": r"gpt-4o|gpt-4\.", "gpt-reasoning": "gpt-5|^o[134]",
    "claude": "claude", "gemini": "gemini|gemma|palm", "early-chat": "llama-2", "llama": "llama",
    "mistral": "mi(ni)?stral", "qwen": "qwen", "deepseek": "deepseek", "other-chat": "",
}  # fmt: skip


@dataclass(frozen=True)
class Text:
    group: str
    text: str  # normalised
    generator: str | None = None


def read_humans(dev: Path, limit: int | None) -> list[Text]:
    groups = defaultdict(list)
    for record in read_records(dev / "humans.jsonl"):
        groups[record.fields["genre"]].append(Text(record.fields["genre"], normalise(record.fields["text"])))
    return [text for texts in groups.values() for text in texts[:limit]]


def read_pairs(dev: Path, suite: str, limit: int | None) -> Iterator[tuple[Text, Text]]:
    """The human text, then the machine one."""
    cases, truth = read_suite(dev / "pairs" / suite)
    for case in cases[:limit]:
        machine, human = case.texts[:: 1 if truth.labels[case.id] else -1]
        yield Text(suite, normalise(human)), Text(suite, normalise(machine), truth.generators[case.id])


def judge_all(verifier: Verifier, texts: Sequence[Text], calibration: Calibration) -> list[Result]:
    """What `check_all` gives, from the cache."""
    scorable = [text.text for text in texts if text.text]
    authors = verifier.single_text_detector().settings.authors
    found = dict(zip(scorable, evidence(cached_analysis(verifier, scorable), authors), strict=True))
    judge = Judge(calibration)
    return [judge.judge(text.text, *found.get(text.text, (Parts(), {}))) for text in texts]


def without_margin(calibration: Calibration) -> Calibration:
    bands = [band.model_copy(update={"human": {"all": band.human_scores}}) for band in calibration.bands]
    return calibration.model_copy(update={"bands": bands})


def verdict_counts(groups: Sequence[str], results: Sequence[Result]) -> pd.DataFrame:
    verdicts = pd.Series([result.verdict for result in results])
    counts = pd.crosstab(pd.Series(groups, name="group"), verdicts, margins=True, margins_name="all")
    counts = counts.reindex(columns=["all", "machine", "undecided", "human"], fill_value=0)
    for verdict in ("machine", "human"):
        counts[f"{verdict} (%)"] = (100 * counts[verdict] / counts["all"]).round(1)
    return counts


def band_names(results: Sequence[Result]) -> list[str]:
    return [f"from {r.standard.band.shortest:4}" if r.standard else "not judged" for r in results]


def family_counts(texts: Sequence[Text], results: Sequence[Result]) -> pd.DataFrame:
    """Of the texts called machine: how often the closest family is the true one."""
    rows: dict[str, list[bool]] = {"shown": [], "shown or not": []}
    for text, result in zip(texts, results, strict=True):
        if result.verdict == "machine":
            family = next(
                name for name, pattern in FAMILIES.items() if re.search(pattern, text.generator or "")
            )
            is_right = closest_family(result.perplexities) == family
            rows["shown or not"].append(is_right)
            if result.closest_family:
                rows["shown"].append(is_right)
    return pd.DataFrame({name: {"texts": len(row), "right": sum(row)} for name, row in rows.items()}).T


def sentence_auc(verifier: Verifier, pairs: Sequence[tuple[Text, Text]]) -> str:
    """Over documents of a human and a machine half, in alternating order."""

    def half(text: Text) -> str:
        ends = (end for _, end in sentence_spans(text.text) if end >= HALF_CHARACTERS)
        return text.text[: next(ends, None)].strip()

    def log_odds(passages: Sequence[str]) -> list[float]:
        return list(cached_analysis(verifier, passages).log_odds.tolist())

    long = [pair for pair in pairs if min(len(text.text) for text in pair) >= HALF_CHARACTERS]
    chosen = long[:: max(1, len(long) // SPLICED_DOCUMENTS)][:SPLICED_DOCUMENTS]
    labels, scores = [], []
    for index, pair in enumerate(chosen):
        machine_first = index % 2 == 1
        first, second = map(half, pair[::-1] if machine_first else pair)
        for sentence in score_sentences(f"{first} {second}", log_odds):
            labels.append(((sentence.start + sentence.end) / 2 < len(first)) == machine_first)
            scores.append(sentence.probability)
    return f"{roc_auc_score(labels, scores):.3f}, over {len(labels)} sentences of {len(chosen)} documents"


def timing(texts: Sequence[Text], model: Path) -> pd.DataFrame:
    """Both commands whole, start-up included, on the same shortened texts."""
    documents = list(dict.fromkeys(opening(text.text, TIMED_CHARACTERS) for text in texts))[:TIMED_DOCUMENTS]
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "dataset.jsonl")
        file.write_text(
            "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(documents))
        )
        for name, *arguments in (("predict", file, Path(scratch, "out")), ("check", file)):
            before = os.times()
            command = [sys.executable, "-m", "verifier", name, *arguments, "--model", model]
            subprocess.run(command, check=True, capture_output=True)
            *_, user, system, elapsed = (end - start for start, end in zip(before, os.times(), strict=True))
            seconds[name] = {"elapsed": elapsed, "CPU": user + system}
    table = pd.DataFrame(seconds).rename_axis(f"seconds for {len(documents)} documents")
    return table.assign(ratio=table["check"] / table["predict"]).round(2)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n\n{table.to_markdown()}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder corpus/dev")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--limit", type=int, help="texts of each group and suite")
    parser.add_argument("--no-timing", action="store_true", help="skip the one part that is not cached")
    arguments = parser.parse_args()
    verifier = load_verifier(arguments.model, "auto")
    humans = read_humans(arguments.dev, arguments.limit)
    pairs = list(chain.from_iterable(read_pairs(arguments.dev, suite, arguments.limit) for suite in SUITES))
    machines = [machine for _, machine in pairs]

    for title, texts in (("Human texts", humans), ("Machine texts", machines)):
        groups, results = [text.group for text in texts], judge_all(verifier, texts, verifier.calibration)
        show(title, verdict_counts(groups, results))
        show(f"{title}, by characters", verdict_counts(band_names(results), results))
        pooled = judge_all(verifier, texts, without_margin(verifier.calibration))
        show(f"{title}, had the threshold no margin", verdict_counts(groups, pooled))
    show("Closest family", family_counts(machines, judge_all(verifier, machines, verifier.calibration)))
    print(f"Sentence ROC-AUC: {sentence_auc(verifier, pairs)}\n", flush=True)
    if not arguments.no_timing:
        show("Time", timing(list(chain(*pairs)), verifier.folder.path))


if __name__ == "__main__":
    main()
