import json
import random
import textwrap
from itertools import groupby, pairwise

import numpy as np
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import ESSAY, GERMAN, PROSE, calibration, result
from toy import toy_text

from verifier import VerifierError
from verifier.detectors.interface import CleanText, Parts, Reading, Track
from verifier.normalise import normalise
from verifier.report.tables import print_verdicts
from verifier.verdicts import conformal
from verifier.verdicts.calibrating import calibrate_on_writers
from verifier.verdicts.calibration import Band, Calibration, Passages
from verifier.verdicts.judge import Judge
from verifier.verdicts.shading import Alignment
from verifier.verdicts.standards import Standards

quick = settings(max_examples=50, derandomize=True, deadline=None)
rates = st.sampled_from([0.01, 0.02, 0.05, 0.1, 0.29])


def test_how_many_texts_a_rate_needs():
    assert [conformal.texts_needed(rate) for rate in (0.05, 0.03, 0.01, 0.001)] == [19, 33, 99, 999]


@quick
@given(rates, st.integers(0, 120), st.sampled_from([3, 10**6]))
def test_each_score_left_out_in_turn_errs_at_most_at_the_rate(rate, extra, distinct):
    rng = random.Random(extra)
    scores = [rng.randrange(distinct) for _ in range(conformal.texts_needed(rate) + 1 + extra)]
    others = [scores[:index] + scores[index + 1 :] for index in range(len(scores))]
    above = sum(s > conformal.upper_threshold(rest, rate) for s, rest in zip(scores, others, strict=True))
    below = sum(s < conformal.lower_threshold(rest, rate) for s, rest in zip(scores, others, strict=True))
    assert max(above, below) / len(scores) <= rate
    if len(set(scores)) == len(scores):
        assert (above + 1) / len(scores) > rate  # and no stricter than it must be


def threshold(sources, rate, **more):
    band = Band(shortest=250, human={str(number): scores for number, scores in enumerate(sources)}, **more)
    return Standards(calibration(bands=[band], passages=None), rate, 0.1).at(250).machine_above


def test_the_worst_source_sets_the_threshold_and_a_small_one_counts_in_the_pool():
    easy, hard = [0.0] * 900, [float(score) for score in range(100)]
    assert conformal.upper_threshold(easy + hard, 0.05) == 50
    assert threshold([easy, hard], 0.05) == threshold([easy], 0.05, related={"abroad": hard}) == 95
    assert threshold([easy, [9.0] * 3], 0.05) == 0
    assert threshold([easy, [9.0] * 49], 0.05) == 9


def test_one_stray_text_sets_no_threshold_among_many_sources_but_a_hard_source_does():
    easy, stray, hard = [1.0] * 100, [1.0] * 99 + [9.0], [1.0] * 98 + [5.0, 9.0]
    assert threshold([stray] + [easy] * 8, 0.01) == 9
    assert threshold([stray] + [easy] * 9, 0.01) == 1
    assert threshold([hard] + [easy] * 9, 0.01) == 5


@quick
@given(st.lists(st.integers(1, 250), min_size=1, max_size=15), rates, rates)
def test_a_lower_rate_never_lowers_the_threshold(sizes, first, second):
    rng = random.Random(0)
    sources = [[rng.gauss(size % 3, 1) for _ in range(size)] for size in [100, *sizes]]
    strict, loose = (threshold(sources, rate) for rate in sorted([first, second]))
    assert strict >= loose


def test_three_verdicts():
    human, between, machine = map(result, (-6, 0.5, 8))
    assert [human.verdict, between.verdict, machine.verdict] == ["human", "undecided", "machine"]
    assert "between the thresholds" in between.reason
    assert machine.probability == pytest.approx(0.99966, abs=1e-5)


STEEP = [Band(shortest=250, human={"a": [5.0] * 99}), Band(shortest=600, human={"a": [2.0] * 99})]


def test_thresholds_are_smooth_in_length():
    standards = Standards(calibration(bands=STEEP), 0.01, 0.1)
    thresholds = [standards.at(length).machine_above for length in range(250, 700)]
    assert (thresholds[0], thresholds[-1]) == (5, 2)
    assert all(0 <= before - after < 0.02 for before, after in pairwise(thresholds))


def test_format_1_holds_a_text_to_its_own_band_and_a_tie_is_not_flagged():
    judge = Judge(calibration(bands=STEEP, format_version=1, passages=None))
    assert result(3, PROSE[:599], judge=judge).verdict == "undecided"
    assert result(3, PROSE[:601], judge=judge).verdict == "machine"
    assert result(2, PROSE[:601], judge=judge).verdict == "undecided"


def test_no_verdict_goes_against_the_probability():
    judge = Judge(calibration(bands=[Band(shortest=250, human={"a": [-9.0] * 99}, machine=[9.0] * 99)]))
    assert [result(score, judge=judge).verdict for score in (-1, 1)] == ["human", "machine"]


@pytest.mark.parametrize("log_odds", [-20, 20])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "too short"),
        (PROSE[:249], "too short"),
        (GERMAN, "reads as 'de'"),
        (" ".join(f"row {n} is {n * n / 7:.3f}," for n in range(40)), "numbers or symbols"),
        (
            " ".join(f"if the_{word} in items: return self.values[{word}]" for word in PROSE.split()[:20]),
            "code",
        ),
        (PROSE[:130] * 9, "repeats itself"),
        (" ".join(word for word in PROSE.split() if len(word) > 5), "list of words"),
        ("😀" * 300, "not prose"),
        ("a" * 10**6, "not prose"),
    ],
    ids=["empty", "short", "german", "numbers", "code", "repeats", "list", "emoji", "one word"],
)
def test_what_has_no_measured_rate_is_undecided_whatever_it_scores(text, reason, log_odds):
    found = result(log_odds, text)
    assert (found.verdict, found.as_json()["false_alarm_rate"]) == ("undecided", None)
    assert reason in found.reason


def test_a_rate_that_the_counts_do_not_allow_is_refused_with_the_count_it_needs():
    with pytest.raises(VerifierError, match=r"0\.1% needs 999 human texts .* has 300"):
        Judge(calibration(), false_alarm_rate=0.001)
    with pytest.raises(VerifierError, match="needs 1,999 machine texts"):
        Judge(calibration(), miss_rate=0.001)
    with pytest.raises(VerifierError, match="needs 99 human texts"):
        Judge(calibration(humans=98, model="a user's"))


@pytest.mark.parametrize("rate", [0, -1, 0.5, 1, 5, float("nan")])
def test_an_impossible_rate_is_refused(rate):
    with pytest.raises(VerifierError, match=r"write 1% as 0\.01"):
        Judge(calibration(), rate)


def test_a_model_calibrated_on_too_few_texts_says_so():
    found = result(20, judge=Judge(calibration(humans=98)))
    assert found.verdict == "undecided"
    assert "needs 99 human texts" in found.reason


def writers(text, count):
    def read(texts, along):
        return [
            Reading(Parts(len(c.text) / 1000), along=Track(np.array([len(c.text)]), np.zeros(1)))
            for c in texts
        ]

    texts = [f"{n % count} {text}" for n in range(2 * count)] + ["Too short.", PROSE[:300], GERMAN[5:]]
    return calibrate_on_writers(map(CleanText, texts), read, calibration(), "fingerprint")


def test_a_users_texts_count_once_in_each_band_that_they_reach():
    found = writers(PROSE[:900], 30)
    short, middle, long = (band.human_scores for band in found.bands)
    assert (len(short), len(middle), len(long)) == (31, 30, 0)
    assert 0.25 <= min(short) <= max(short) < 0.28 < 0.6 <= min(middle) <= max(middle) < 0.63
    assert {source: len(scores) for source, scores in found.passages.human.items()} == {"own": 7, "one": 300}


def test_a_users_calibration_keeps_the_margins_for_shorter_texts_and_related_writers():
    def read(texts, along):
        track = Track(np.array([3100]), np.zeros(1))
        return [Reading(Parts(4.0 if len(clean.text) < 1300 else -4.0), along=track) for clean in texts]

    own = calibration(passages=Passages(characters=3000, human={"a": [0.0] * 99}, related={"b": [7.0] * 50}))
    texts = [CleanText(prose(seed, 24)) for seed in range(200)]
    standard = Standards(calibrate_on_writers(texts, read, own, "fingerprint"), 0.01, 0.1).at(1200)
    assert standard.machine_above == 4
    assert standard.passage_above >= 7


def test_a_users_few_documents_are_spared_beside_the_models_many():
    lent = {"a": np.linspace(-3, 1, 900).tolist()}
    passages = Passages(characters=3000, human=lent | {"own": [2.0, 3.0, 5.0]})
    assert Standards(calibration(passages=passages), 0.01, 0.1).at(3000).passage_above > 5


def test_a_users_calibration_adds_its_language_to_the_models_and_never_says_human_there():
    judge = Judge(writers(GERMAN, 99))
    assert result(9, GERMAN, judge=judge).verdict == "machine"
    assert "no measured miss rate" in result(-20, GERMAN, judge=judge).reason
    english = result(20, judge=judge)
    assert (english.verdict, english.measured_on) == ("machine", calibration().writers)


def test_a_language_with_no_measured_rate_gets_no_score_and_a_remedy():
    found = result(20, GERMAN).as_json()
    assert (found["probability"], found["parts"], "verifier calibrate" in found["reason"]) == (
        None,
        None,
        True,
    )


def test_a_calibration_file_round_trips_and_a_bad_one_is_refused(tmp_path):
    file = tmp_path / "a.json"
    calibration().save(file)
    assert Calibration.load(file) == calibration()
    sound = file.read_text()
    not_finite = json.loads(sound) | {"bands": [{"shortest": 1, "human": {"a": [float("nan")]}}]}
    for content, cause in [
        (sound.replace('"format_version": 2', '"format_version": 3'), "upgrade verifier"),
        (sound[:-20], "not a valid calibration"),
        (json.dumps(not_finite), "not a valid calibration"),
    ]:
        file.write_text(content)
        with pytest.raises(VerifierError, match=cause):
            Calibration.load(file)


def test_a_calibration_of_format_1_opens():
    stored = (
        b'{"format_version": 1, "model": "f", "basis": "own writers", "language": "en", "families": {},'
        b' "bands": [{"shortest": 250, "human": {"own": [-1.5, 0.5, 2.0]}, "machine": []}]}'
    )
    assert result(3, judge=Judge(Calibration.parse(stored, "a.json"), 0.25)).verdict == "machine"


@quick
@given(
    st.lists(st.sampled_from([*ESSAY.split("."), ". ", "\r\n", "\n\n", "😀", "。", "\ud800"]), max_size=25)
)
def test_sentences_cover_the_text_and_lie_in_order_in_its_normalised_form(pieces):
    text = "A." + "".join(pieces)
    alignment = Alignment.of(text, normalise(text))
    assert "".join(text[start:end] for start, end in alignment.spans) == text
    assert (np.diff(alignment.edges) >= 0).all()


def prose(seed, sentences):
    return toy_text("human", seed, sentences)


@pytest.mark.parametrize(
    "dress", [str, lambda text: textwrap.fill(text, 50), lambda t: t.replace(" the ", " **the** ")]
)
def test_a_machine_passage_makes_a_document_mixed_and_is_found_in_the_text_as_given(dress):
    before, passage, after = map(dress, (prose(1, 40), toy_text("alpha", 2, 16), prose(3, 30)))
    text = f"{before}\n\n{passage}\n\n{after}"
    found = result(-3, text, machine_part=passage)
    assert (found.verdict, [text[each.start : each.end] for each in found.passages]) == ("mixed", [passage])
    assert found.machine_share == pytest.approx(len(passage) / len(text), abs=0.02)


@pytest.mark.parametrize(
    "dress",
    ['"{}"'.format, "({})".format, 'A 5" nail. {} A 6" nail.'.format, lambda text: text.replace(".", "")],
    ids=["quoted", "bracketed", "inches", "no stops"],
)
def test_a_passage_does_not_take_in_the_human_text_that_the_segmenter_joins_to_it(dress):
    passage = toy_text("alpha", 2, 16)
    text = dress(f"{prose(1, 40)} {passage} {prose(3, 30)}")
    passage = passage if passage in text else dress(passage)
    found = result(-3, text, machine_part=passage)
    [flagged] = found.passages
    assert found.verdict == "mixed"
    assert (flagged.start, flagged.end) == pytest.approx(
        (text.index(passage), text.index(passage) + len(passage)), abs=200
    )


def test_sentences_are_found_again_after_one_that_normalises_differently_alone():
    text = f'"{prose(1, 9)} See [Part one. The report](https://example.org/{"a1-" * 200}) now. {PROSE}"'
    alignment = Alignment.of(text, clean := normalise(text))
    assert clean[alignment.edges[-2] :] == text[alignment.spans[-1][0] :]


@pytest.mark.parametrize(
    "block",
    [
        toy_text("alpha", 2, 16, shared=toy.GERMAN),
        " ".join(["We shall not be moved from the river."] * 25),
        " ".join(f"It rose to {n * n / 7:.3f} ({n}%)." for n in range(40)),
    ],
    ids=["foreign", "refrain", "figures"],
)
def test_a_passage_that_could_not_be_judged_alone_accuses_nobody(block):
    text = f"{prose(1, 60)} {block} {prose(3, 60)}"
    found = result(-6, text, machine_part=block)
    assert (found.verdict, found.passages) == ("undecided", [])
    assert "not prose in the document's language" in found.reason


def test_passages_never_make_a_text_machine_against_its_probability():
    passage = toy_text("alpha", 2, 40)
    text = f"{prose(1, 3)} {passage}"
    assert [result(score, text, machine_part=passage).verdict for score in (-1, 1)] == ["mixed", "machine"]


def test_the_track_is_summed_as_often_for_many_passages_as_for_one(monkeypatch):
    calls, sums = [], Track.sums
    monkeypatch.setattr(Track, "sums", lambda *given: calls.append(None) or sums(*given))
    text = prose(1, 60)
    alignment, along = Alignment.of(text, text), Track(np.array([len(text)]), np.ones(1))
    assert len(alignment.passages([range(n, n + 1) for n in range(0, 60, 2)], along)) == 30
    assert len(calls) == 2


def test_a_text_under_the_first_band_of_its_own_language_is_too_short():
    german = calibration(language="de", bands=[Band(shortest=600, human={"a": [0.0] * 99})])
    assert "too short" in result(9, GERMAN, judge=Judge(calibration(others=[german]))).reason


def test_a_passage_that_is_too_weak_to_accuse_keeps_a_document_from_human():
    text, sentences = prose(1, 60), prose(1, 60).split(". ")
    verdicts = [
        result(-6, text, machine_part=". ".join(sentences[20 : 20 + n])).verdict for n in range(1, 14)
    ]
    assert [verdict for verdict, _ in groupby(verdicts)] == ["human", "undecided", "mixed"]


@pytest.mark.parametrize("pieces", [1, 20])
def test_a_longer_document_is_no_likelier_to_show_a_false_passage(pieces):
    rng = np.random.default_rng(0)
    passages = Passages(characters=3000, human={"one": rng.gumbel(size=2000).tolist()})
    standard = Standards(calibration(passages=passages), 0.02, 0.1).at(3000 * pieces)
    assert 0.002 < (rng.gumbel(size=(20_000, pieces)).max(1) > standard.passage_above).mean() < 0.015


def test_the_table_shows_names_as_text_and_no_figure_for_an_unjudged_text(capsys):
    print_verdicts([("[red]:smile:", result(8)), ("a\x1b[2J", result(20, GERMAN))])
    table = capsys.readouterr().out
    assert "[red]:smile:" in table
    assert "\x1b" not in table
    assert table.count(">99%") == 1


def test_the_miss_rate_leaves_a_margin_of_half():
    band = Band(shortest=250, human={"a": [9.0] * 99}, machine=[-score for score in range(1, 100)])
    judge = Judge(calibration(bands=[band]), miss_rate=0.2)
    threshold = result(0, PROSE, judge=judge).standard.human_below
    assert sum(score <= threshold for score in band.machine) == 10
