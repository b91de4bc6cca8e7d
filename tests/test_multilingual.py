import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from made_up import GERMAN as GERMAN_PROSE
from made_up import PROSE
from toy import GERMAN, toy_recipe, toy_text, write_corpus, write_german_corpus

from verifier import Verifier, VerifierError
from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.fused.settings import Branch
from verifier.detectors.interface import CleanText
from verifier.pan.predict import predict_file
from verifier.runtime.base_models import Pretrained
from verifier.text.language import identify_language
from verifier.train.data.corpus import read_corpora
from verifier.train.data.languages import split_by_language
from verifier.train.pipeline import train

ENGLISH_TEXT, GERMAN_TEXT = toy_text("alpha", 900), toy_text("alpha", 900, shared=GERMAN)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_german_corpus(write_corpus(tmp_path_factory.mktemp("bilingual"), 45))


@pytest.fixture(scope="module")
def model(tmp_path_factory, base_models, corpus):
    folder = tmp_path_factory.mktemp("multilingual")
    encoder = Pretrained(str(shutil.copytree(base_models[1].name, folder / "encoder")))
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
    assert not identify_language(text).rules_out("en")


@pytest.mark.parametrize("place", [0, 300, 600])
def test_a_few_foreign_sentences_do_not_change_a_texts_language(place):
    assert identify_language(GERMAN_PROSE).rules_out("en")
    assert identify_language(f"{PROSE[:place]} {GERMAN_PROSE} {PROSE[place:]}").code == "en"


def test_each_text_is_read_by_its_own_branch_whatever_shares_its_batch(model):
    detector = Verifier.load(model, "cpu").model.detector
    given, read = [], detector.signals.read
    detector.signals.read = lambda texts, branch, along: given.append((texts, branch)) or read(texts, branch)
    texts = [CleanText(GERMAN_TEXT), CleanText(ENGLISH_TEXT)]
    together = [reading.log_odds for reading in detector.read(texts)]
    assert given == [([GERMAN_TEXT], Branch.MULTILINGUAL), ([ENGLISH_TEXT], Branch.MAIN)]
    assert together == pytest.approx([detector.read([text])[0].log_odds for text in texts], abs=1e-4)


def test_the_multilingual_branch_learns_its_language(model):
    pairs = [
        [toy_text(family, seed, shared=GERMAN) for family in ("alpha", "human")] for seed in range(900, 980)
    ]
    assert sum(answer > 0.5 for answer in Verifier.load(model, "cpu").compare_all(pairs)) >= 56


def test_a_language_that_training_never_met_is_drawn_toward_even_odds(model):
    detector = Verifier.load(model, "cpu").model.detector
    met, unmet = (
        CleanText(GERMAN_TEXT),
        CleanText("یہ ایک چھوٹا سا گاؤں ہے جہاں لوگ صبح سویرے کھیتوں میں کام کرتے ہیں۔"),
    )
    fusion = detector.fusions[Branch.MULTILINGUAL]
    assert fusion.adjustment(met.language)[0] > 0.5
    [as_met], [as_unmet] = detector.read([met]), detector.read([unmet.part(GERMAN_TEXT)])
    assert 0 < as_unmet.parts.kernel / as_met.parts.kernel < 0.2


def test_only_foreign_text_needs_the_multilingual_weights_and_their_lack_stops_a_run(
    model, tmp_path, request
):
    [expected] = Verifier.load(model, "cpu").score([ENGLISH_TEXT])
    encoder = Path(model.parent, "encoder").rename(tmp_path / "away")
    request.addfinalizer(lambda: encoder.rename(model.parent / "encoder"))
    verifier = Verifier.load(model, "cpu")
    assert verifier.score([ENGLISH_TEXT]) == [expected]
    assert expected > 0.8
    assert verifier.check(GERMAN_TEXT).as_json()["probability"] is None
    source = tmp_path / "dataset.jsonl"
    source.write_text(json.dumps({"id": 1, "text": GERMAN_TEXT}))
    with pytest.raises(VerifierError, match=r"base model .* cannot be loaded"):
        predict_file(source, tmp_path / "out", lambda: verifier)


def test_a_corpus_in_one_language_gets_no_multilingual_branch(toy_verifier):
    assert len(toy_verifier.folder.manifest.base_models) == 2
    assert toy_verifier.model.detector.settings.branch_of(CleanText(GERMAN_TEXT)) is Branch.MAIN
