import pytest


@pytest.fixture(scope="session")
def base_models(tmp_path_factory):
    """A tiny GPT-2 and a tiny RoBERTa."""
    from toy import write_base_models

    return write_base_models(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    from toy import write_corpus

    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, base_models, toy_corpus):
    """A model folder that the real pipeline trained on the toy corpus."""
    from toy import toy_recipe

    from verifier.train.pipeline import train

    folder = tmp_path_factory.mktemp("toy")
    train([toy_corpus], folder / "model", toy_recipe(*base_models), folder / "cache", "cpu")
    return folder / "model"


@pytest.fixture(scope="session")
def toy_verifier(toy_model):
    from verifier import Verifier

    return Verifier.load(toy_model, "cpu")
