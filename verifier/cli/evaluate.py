import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verifier.chunks import chunks
from verifier.cli.documents import TextColumnOption, require_output
from verifier.cli.labelled import HumanLabelOption, LabelColumnOption, TopicColumnOption
from verifier.cli.options import DeviceOption, ModelOption, load_verifier
from verifier.errors import VerifierError
from verifier.outputs import require_replaceable
from verifier.progress import progress, say

if TYPE_CHECKING:
    from verifier.api import Verifier
    from verifier.documents.labelled import Labelled
    from verifier.pan.evaluation import Scored

_GENERATOR, _BLANK_GROUP = "generator", "(blank)"
_MAX_GROUPS = 100


def evaluate(
    given: Annotated[
        Path,
        typer.Argument(
            metavar="LABELLED|ANSWERS",
            help="Labelled texts to score. Before TRUTH: what predict or check --json wrote.",
        ),
    ],
    truth: Annotated[Path | None, typer.Argument(metavar="[TRUTH]", help="A PAN truth file.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write evaluation.json and evaluation.prototext here.")
    ] = None,
    by_generator: Annotated[
        bool, typer.Option("--by-generator", help="Add the figures for each generator.")
    ] = False,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Add the figures for each value of this column.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Also draw the ROC curve, scores and reliability.")
    ] = None,
    text_column: TextColumnOption = "text",
    label_column: LabelColumnOption = None,
    topic_column: TopicColumnOption = None,
    human_label: HumanLabelOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Measure a model on labelled texts, or a file of answers against the truth."""
    from verifier.pan.evaluate import evaluate_files, require_figures_folder, write_figures

    if truth:
        if any((by, html, label_column, topic_column, human_label, model, text_column != "text")):
            raise typer.BadParameter("With TRUTH, only --out and --by-generator apply.")
        print(json.dumps(evaluate_files(given, truth, out=out, by_generator=by_generator), indent=2))
        return
    if by and by_generator:
        raise typer.BadParameter("Give --by or --by-generator, not both.")

    from verifier.documents.labelled import Columns, read_labelled
    from verifier.pan.evaluation import Evaluation
    from verifier.report.evaluation import is_evaluation, write_evaluation
    from verifier.report.figures import describe_evaluation

    texts = list(read_labelled([given], Columns(text_column, label_column, topic_column, human_label or ())))
    if not texts:
        raise VerifierError(f"{given} holds no text; give one labelled text on each row.")
    groups = _groups(texts, _GENERATOR if by_generator else by)
    reads = [] if given.is_dir() else [given]  # of a folder, our own outputs are never read
    if out:
        require_figures_folder(out, reads)
    if html:
        require_output(html, ".html", reads)
        require_replaceable(html, (), is_evaluation)
    scored = list(_score(load_verifier(model, device), texts, groups))
    evaluation = Evaluation.of(scored)
    print(json.dumps(evaluation.as_json(), indent=2) if as_json else describe_evaluation(evaluation))
    if out:
        write_figures(out, evaluation.as_json())
    if html:
        write_evaluation(html, given.absolute().name, evaluation, scored)
        say(f"The page is in {html}.")


def _groups(texts: Sequence["Labelled"], column: str | None) -> Sequence[str | None]:
    if column is None:
        return [None] * len(texts)
    names = [text.name(column) for text in texts]
    if column == _GENERATOR and not any(names):
        names = [text.author for text in texts]
    if not any(names):
        raise VerifierError(f'No text has a value under "{column}"; give --by a column, or {_GENERATOR}.')
    if (count := len(set(names))) > _MAX_GROUPS:
        raise VerifierError(f'"{column}" has {count:,} values; give --by one with at most {_MAX_GROUPS}.')
    return [name or _BLANK_GROUP for name in names]


def _score(
    verifier: "Verifier", texts: Sequence["Labelled"], groups: Sequence[str | None]
) -> Iterator["Scored"]:
    """The probability is the one that predict gives, and the verdict the one that check gives."""
    from verifier.pan.evaluation import Scored

    rows = zip(texts, groups, strict=True)
    with progress("Scoring", len(texts)) as advance:
        for chunk in chunks(rows, lambda row: len(row[0].document.text), verifier.chunk_characters):
            results = verifier.check_all([text.document for text, _ in chunk])
            for (text, group), result in zip(chunk, results, strict=True):
                probability = result.probability
                if probability is None or result.skipped:  # check did not read all of it
                    [probability] = verifier.score([text.document.text])
                yield Scored(text.is_machine, text.topic, probability, result.verdict, group)
            advance(len(chunk))
