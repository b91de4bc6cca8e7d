from verifier.cli.options import ModelOption
from verifier.progress import report


def fetch(model: ModelOption = None) -> None:
    """Download a model's base weights, so that scoring needs no network."""
    from verifier.folder import ModelFolder

    for base in ModelFolder.open(model).manifest.base_models:
        report(f"{base.name} is in {base.folder()}")
