from verifier.cli.options import ModelOption
from verifier.progress import say


def fetch(model: ModelOption = None) -> None:
    """Download a model's base weights, so that scoring needs no network, and repair damaged ones."""
    from verifier.runtime.folder import ModelFolder

    for base in ModelFolder.open(model).manifest.base_models:
        for file in base.repair():
            say(f"{base.name}: {file} was damaged, and has been downloaded again.")
        say(f"{base.name} is in {base.folder()}")
