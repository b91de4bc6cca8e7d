import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import toy
from made_up import calibration
from toy import GERMAN, SHARED, toy_text
from typer import Typer
from typer.testing import CliRunner

from verifier import Verifier
from verifier.cli.adapt import adapt as adapt_command
from verifier.detectors.fused.fusion import relative_lengths
from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.detectors.fused.signals import svm_features
from verifier.detectors.interface import CleanText
from verifier.detectors.svm import RbfSvm
from verifier.errors import VerifierError
from verifier.runtime.folder import FORMAT_VERSION, ModelFolder
from verifier.train.adapt import fit
from verifier.train.adapt.calibration import adapt_calibration
from verifier.train.adapt.kernel import add_loras
from verifier.train.adapt.plan import Plan, text_key
from verifier.train.adapt.recipe import AdaptRecipe
from verifier.train.adapt.svm import adapt_svm
from verifier.train.data.corpus import read_corpora
from verifier.train.data.samples import Crop, Sample
from verifier.train.fused import tuning
from verifier.train.fused.forecast import read_nothing
from verifier.train.fused.perplexity import fit_text_svm
from verifier.train.pipeline import adapt
from verifier.verdicts.screening import opening
from verifier.verdicts.standards import Standards

FORMATS = Path(__file__).parent / "formats"
QUICK = AdaptRecipe(texts=100)


@pytest.fixture(scope="module", autouse=True)
def new_generator():
    """It writes with half of the toy human's words, so the toy model takes it for one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(toy.WORDS, "gamma", ["river", "muddy", "yesterday", "river", "muddy", "yesterday"])
        patch.setattr("verifier.pan.figures.RESAMPLES", 40)
        yield


def write_corpus(file, topics, shared=SHARED):
    rows = (
        {"text": toy_text(family, f"new {topic}", shared=shared), "label": family, "topic": topic}
        for topic in topics
        for family in ("human", "gamma")
    )
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return file


def adapted_from(model, folder, topics=range(55), recipe=QUICK, shared=SHARED):
    corpus = write_corpus(folder / "mine.jsonl", topics, shared)
    adapt([corpus], folder / "adapted", recipe, folder / "cache", "cpu", model=model)
    return Verifier.load(folder / "adapted", "cpu")


def plan_of(corpus, model, fitted=frozenset()):
    return Plan(read_corpora([corpus]), ModelFolder.open(model).settings(FusedSettings), fitted, 0)


def wrong_pairs(verifier, generator):
    pairs = [(toy_text(generator, seed), toy_text("human", seed)) for seed in range(100, 160)]
    return sum(answer < 0.5 for answer in verifier.compare_all(pairs))


@pytest.fixture(scope="module")
def adapted(toy_model, tmp_path_factory):
    return adapted_from(toy_model, tmp_path_factory.mktemp("adapt"), range(300), AdaptRecipe(texts=1500))


def test_it_learns_a_new_generator_and_keeps_the_old_ones(adapted, toy_verifier):
    assert wrong_pairs(adapted, "gamma") < 0.75 * wrong_pairs(toy_verifier, "gamma")
    assert wrong_pairs(adapted, "alpha") <= wrong_pairs(toy_verifier, "alpha") + 1


def test_thresholds_rest_on_the_new_scores_of_texts_that_nothing_was_fitted_on(adapted, toy_model):
    plan = plan_of(adapted.folder.path.with_name("mine.jsonl"), toy_model)
    assert not {sample.topic for sample in plan.held_out} & {sample.topic for sample in plan.fitted}
    openings = [CleanText(opening(s.text, 250)) for s in plan.held_out if not s.is_machine]
    given = np.array([reading.log_odds for reading in adapted.model.detector.read(openings)])
    stored = adapted.calibration.bands[0].human_scores
    assert len(stored) >= 99
    assert all(abs(given - score).min() < 1e-4 for score in stored)


def test_old_scores_raise_a_threshold_but_never_vouch_for_a_rate(tmp_path, toy_model):
    def standard(topics):
        plan = plan_of(write_corpus(tmp_path / "mine.jsonl", range(topics)), toy_model)
        return Standards(adapt_calibration(calibration(), plan, QUICK, read_nothing), 0.01, 0.1).at(250)

    assert "needs 99 human texts" in standard(60)
    assert standard(300).machine_above == Standards(calibration(), 0.01, 0.1).at(250).machine_above > 0


def test_the_coming_verdicts_are_told_before_any_text_is_scored(toy_model, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fit, "KeptSignals", None)
    with pytest.raises(TypeError):
        adapted_from(toy_model, tmp_path)
    assert "From 250 characters: 11 human and 11 machine texts, so only undecided" in capsys.readouterr().err


def test_a_second_adaptation_never_holds_out_what_the_first_was_fitted_on(adapted, tmp_path):
    fitted = set(adapted.folder.tensors(fit.FITTED_FILE)["keys"].tolist())
    again = adapted_from(adapted.folder.path, tmp_path, range(200), AdaptRecipe(seed=1, texts=100))
    plan = plan_of(tmp_path / "mine.jsonl", adapted.folder.path, fitted)
    assert fitted.isdisjoint(map(text_key, plan.held_out))
    assert fitted < set(again.folder.tensors(fit.FITTED_FILE)["keys"].tolist())
    assert len(again.calibration.bands[0].human_scores) < 0.2 * 100


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_gives_an_ordinary_folder(version, tmp_path, monkeypatch):
    monkeypatch.chdir(FORMATS / str(version))
    start = shutil.copytree("default", tmp_path / "start")
    verifier = adapted_from(start, tmp_path)
    shutil.rmtree(start)
    assert verifier.folder.manifest.format_version == FORMAT_VERSION
    assert list(verifier.calibration.by_language) == ["en"]
    assert "no measured rate" in Verifier.load(verifier.folder.path).check(toy_text("alpha", 0)).reason


@pytest.mark.parametrize("version", [2, 3])
def test_a_foreign_corpus_leaves_the_main_language_as_it_was(version, tmp_path, monkeypatch):
    monkeypatch.chdir(FORMATS / str(version))
    old, new = Verifier.load("default", "cpu"), adapted_from(Path("default"), tmp_path, shared=GERMAN)
    english, german = [toy_text("alpha", 0)], [toy_text("alpha", 0, shared=GERMAN)]
    assert new.score(english) == old.score(english)
    assert new.score(german) != old.score(german)
    assert new.calibration == old.calibration.model_copy(update={"others": []})


def test_a_killed_run_resumes_to_the_same_model(toy_model, tmp_path, monkeypatch):
    loss, steps = tuning._loss, []

    def counted(*arguments):
        steps.append(None)
        if len(steps) == 7:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(tuning, "STEPS_PER_CHECKPOINT", 5)
    monkeypatch.setattr(tuning, "_loss", counted)
    with pytest.raises(KeyboardInterrupt):
        adapted_from(toy_model, tmp_path)
    resumed, with_kill = adapted_from(toy_model, tmp_path), len(steps)
    (tmp_path / "unbroken").mkdir()
    assert adapted_from(toy_model, tmp_path / "unbroken").fingerprint == resumed.fingerprint
    assert with_kill == len(steps) - with_kill + 2


def test_the_command_ends_with_a_comparison(toy_model, tmp_path):
    app, corpus = Typer(), write_corpus(tmp_path / "mine.jsonl", range(55))
    app.command()(adapt_command)
    options = ["--out", str(tmp_path / "out"), "--model", str(toy_model), "--texts", "50"]
    result = CliRunner().invoke(app, [str(corpus), *options], catch_exceptions=False)
    assert "On 11 human and 11 machine texts of held-out topics" in result.stdout
    assert "The adapted model is" in result.stdout
    assert not (tmp_path / "out/.stages").exists()


def test_too_few_texts_and_the_paper_recipe_are_refused(toy_model, tmp_path):
    with pytest.raises(VerifierError, match="the smaller class has 30"):
        adapted_from(toy_model, tmp_path, [*range(30)] * 2)
    with pytest.raises(VerifierError, match="paper recipe"):
        adapted_from(FORMATS / "3/paper", tmp_path)


def test_a_corpus_is_split_between_branches_by_what_its_texts_read_as(tmp_path):
    write_corpus(tmp_path / "a.jsonl", range(55))
    write_corpus(tmp_path / "b.jsonl", range(9), GERMAN)
    plan = plan_of(tmp_path, FORMATS / "3/default")
    assert (list(plan.parts), len(plan.unused[Branch.MULTILINGUAL])) == ([Branch.MAIN], 18)


def test_added_loras_change_each_layer_by_the_sum():
    torch.manual_seed(0)
    first = {"a.down": torch.randn(2, 5), "a.up": torch.randn(4, 2)}
    second = {f"{layer}.{name[2:]}": torch.randn_like(its) for layer in "ab" for name, its in first.items()}
    both = add_loras(first, second)
    assert torch.allclose(
        both["a.up"] @ both["a.down"],
        sum(lora["a.up"] @ lora["a.down"] for lora in (first, second)),
        atol=1e-5,
    )
    assert torch.equal(both["b.up"], second["b.up"])


def test_the_svm_learns_a_new_kind_of_text_and_keeps_its_other_margins():
    torch.manual_seed(0)
    crops = [Crop.of(Sample("", family, "", "", "", "en", None), "x") for family in ("human", "bot") * 400]
    signs = torch.tensor([-1.0, 1]).repeat(400)
    readings = torch.randn(800, 8) + 0.3 * signs[:, None]
    stored = fit_text_svm(readings, crops)
    new = torch.randn(100, 8) + torch.tensor([2.0, -2] * 4) - 0.3 * signs[:100, None]
    refitted = adapt_svm(stored, new, crops[:100])

    def right(svm, rows):
        margins = RbfSvm(**svm).margin(svm_features(rows, relative_lengths([1] * len(rows))))
        return (margins * signs[: len(rows)] > 0).float().mean()

    assert right(refitted, new) > right(stored, new) + 0.15
    assert right(refitted, readings) > right(stored, readings) - 0.02
