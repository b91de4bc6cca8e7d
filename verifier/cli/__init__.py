"""The command line. Each command imports its heavy libraries when it runs, so that --help is quick."""

import sys
from typing import Annotated

import typer

from verifier.cli.adapt import adapt
from verifier.cli.calibrate import calibrate
from verifier.cli.check import check
from verifier.cli.evaluate import evaluate
from verifier.cli.fetch import fetch
from verifier.cli.predict import predict
from verifier.cli.score_shards import score_shards
from verifier.cli.serve import serve
from verifier.cli.train import train
from verifier.cli.two_sample import two_sample
from verifier.errors import VerifierError
from verifier.progress import say

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(check)
app.command()(serve)
app.command()(calibrate)
app.command()(predict)
app.command()(score_shards)
app.command()(evaluate)
app.command()(fetch)
app.command()(train)
app.command()(adapt)
app.command()(two_sample)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"verifier {version('verifier')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Detect machine-written text."""


def main() -> None:
    try:
        app(prog_name="verifier")
    except (VerifierError, OSError) as error:
        say(f"verifier: {_describe(error)}")
        sys.exit(1)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
