from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.documents import TextColumnOption
from verifier.cli.labelled import HumanLabelOption, LabelColumnOption, TopicColumnOption
from verifier.cli.options import DeviceOption
from verifier.cli.train import CacheOption, CorporaArgument, OutOption, SeedOption, TextsOption, making_model


def adapt(
    corpora: CorporaArgument,
    out: OutOption,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The model to start from, in place of the shipped one.")
    ] = None,
    texts: TextsOption = None,
    text_column: TextColumnOption = "text",
    label_column: LabelColumnOption = None,
    topic_column: TopicColumnOption = None,
    human_label: HumanLabelOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    cache: CacheOption = None,
) -> None:
    """Adapt the shipped model to your labelled texts, and say whether that helped.

    After a stop, the same command goes on from the last finished stage.
    """
    from verifier.documents.labelled import Columns
    from verifier.report.figures import describe_comparison
    from verifier.train import pipeline
    from verifier.train.adapt.recipe import AdaptRecipe

    recipe = AdaptRecipe(seed=seed, texts=texts or AdaptRecipe.texts)
    columns = Columns(text_column, label_column, topic_column, human_label or ())
    with making_model(out, cache) as stages:
        comparison = pipeline.adapt(corpora, out, recipe, stages, device, columns, model)
    print(describe_comparison(comparison))
