"""Tables in Markdown."""

import pandas as pd


def mean_and_deviation(values: pd.Series) -> str:
    return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if len(values) > 1 else "")


def markdown(table: pd.DataFrame, title: str) -> str:
    text: str = table.rename_axis(title).to_markdown(disable_numparse=True)
    return text + "\n"
