"""The options of the commands that read labelled texts."""

from typing import Annotated

import typer

LabelColumnOption = Annotated[
    str | None,
    typer.Option(
        "--label-column", metavar="NAME", help="The column with the labels, if not label or family."
    ),
]
TopicColumnOption = Annotated[
    str | None,
    typer.Option("--topic-column", metavar="NAME", help="The column that related texts share, if not topic."),
]
HumanLabelOption = Annotated[
    list[str] | None,
    typer.Option(
        "--human-label", metavar="LABEL", help="A label that means human; the rest are machines. Repeatable."
    ),
]
