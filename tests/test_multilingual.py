import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from toy import GERMAN, toy_recipe, toy_text, write_corpus, write_german_corpus

from verifier import Verifier, VerifierError
from verifier.base_models import BaseModel
from verifier.extractor import ExtractorSettings
from verifier.language import is_clearly_not_in
from verifier.predict import predict_file
from verifier.train.corpus import read_corpora
from verifier.train.languages import split_by_language
from verifier.train.pipeline import train

ENGLISH_TEXT, GERMAN_TEXT = toy_text("alpha", 900), toy_text("alpha", 900, shared=GERMAN)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_german_corpus(write_corpus(tmp_path_factory.mktemp("bilingual"), 45))


@pytest.fixture(scope="module")
def model(tmp_path_factory, base_models, corpus):
    folder = tmp_path_factory.mktemp("multilingual")
    encoder = BaseModel(str(shutil.copytree(base_models[1].name, folder / "encoder")))
    recipe = toy_recipe(*base_models, multilingual_extractor=ExtractorSettings(encoder, layers=(2,)))
    train([corpus], folder / "model", recipe, folder / "cache", "cpu")
    return folder / "model"


def test_labels_of_one_language_stay_together_and_a_few_foreign_texts_are_not_lost(corpus):
    samples = read_corpora([corpus])
    relabelled = [replace(s, lang="en-GB") if s.lang == "en" and s.topic < "3" else s for s in samples]
    language, native, foreign = split_by_language(relabelled)
    assert (language, len(native), {sample.lang for sample in foreign}) == ("en", 135, {"de"})
    few = native + foreign[:20]
    assert split_by_language(few) == ("en", few, [])


@pytest.mark.parametrize("text", ["Hi", "A trial.", "12 345,67 " * 9, "Café au lait, please.", ENGLISH_TEXT])
def test_a_scrap_of_text_is_not_taken_for_another_language(text):
    assert not is_clearly_not_in("en", text)


def test_each_text_is_read_by_its_own_branch_whatever_shares_its_batch(model):
    detector = Verifier.load(model, "cpu").detector
    analysis = detector.analyse([GERMAN_TEXT, ENGLISH_TEXT])
    main, multilingual = analysis.features.tensor_split([detector.extractor.feature_size], dim=1)
    assert (main.any(1).tolist(), multilingual.any(1).tolist()) == ([False, True], [True, False])
    alone = [detector.log_odds([text]).item() for text in (GERMAN_TEXT, ENGLISH_TEXT)]
    assert analysis.log_odds.tolist() == pytest.approx(alone, abs=1e-4)


def test_only_foreign_text_needs_the_multilingual_weights_and_their_lack_stops_a_run(
    model, tmp_path, request
):
    encoder = Path(model.parent, "encoder").rename(tmp_path / "away")
    request.addfinalizer(lambda: encoder.rename(model.parent / "encoder"))
    verifier = Verifier.load(model, "cpu")
    assert verifier.score([ENGLISH_TEXT]) != [0.5]
    source = tmp_path / "dataset.jsonl"
    source.write_text(json.dumps({"id": 1, "text": GERMAN_TEXT}))
    with pytest.raises(VerifierError, match="verifier fetch"):
        predict_file(source, tmp_path / "out", lambda: verifier)


def test_a_corpus_in_one_language_gets_no_multilingual_branch(toy_verifier):
    assert len(toy_verifier.folder.manifest.base_models) == 2
    assert toy_verifier.detector.settings.branch_of(GERMAN_TEXT) == ""
