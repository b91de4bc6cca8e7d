from verifier.cli.options import ModelOption
from verifier.progress import say


def fetch(model: ModelOption = None) -> None:
    """Download a model's base weights, so that scoring needs no network."""
    from verifier.runtime.folder import ModelFolder

    for base in ModelFolder.open(model).manifest.base_models:
        say(f"{base.name} is in {base.folder()}")
