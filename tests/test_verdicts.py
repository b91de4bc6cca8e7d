import json
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import ESSAY, GERMAN, PROSE, calibration, result

from verifier import VerifierError
from verifier.verdicts import conformal
from verifier.verdicts.calibration import Band, Calibration, FamilyRecord, calibrate_on_writers
from verifier.verdicts.judge import Judge
from verifier.verdicts.shading import score_sentences
from verifier.verdicts.tables import print_verdicts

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


def test_the_worst_source_sets_the_threshold_and_a_small_one_counts_in_the_pool():
    easy, hard = [0.0] * 900, [float(score) for score in range(100)]
    assert conformal.upper_threshold(easy + hard, 0.05) == 50
    assert conformal.threshold_with_margin([easy, hard], 0.05) == 95
    assert conformal.threshold_with_margin([easy, [9.0] * 3], 0.05) == 0
    assert conformal.threshold_with_margin([easy, [9.0] * 49], 0.05) == 9


@quick
@given(st.lists(st.integers(1, 250), min_size=1, max_size=5), rates, rates)
def test_a_lower_rate_never_lowers_the_threshold(sizes, first, second):
    rng = random.Random(0)
    sources = [[rng.gauss(size % 3, 1) for _ in range(size)] for size in sizes]
    strict, loose = (conformal.threshold_with_margin(sources, rate) for rate in sorted([first, second]))
    assert strict >= loose


def test_three_verdicts():
    human, between, machine = map(result, (-6, 0.5, 8))
    assert [human.verdict, between.verdict, machine.verdict] == ["human", "undecided", "machine"]
    assert "between the thresholds" in between.reason
    assert machine.probability == pytest.approx(0.99966, abs=1e-5)


def test_a_text_is_held_to_its_own_band_and_a_tie_is_not_flagged():
    bands = [Band(shortest=250, human={"a": [5.0] * 99}), Band(shortest=600, human={"a": [2.0] * 99})]
    judge = Judge(calibration(bands=bands))
    assert result(3, PROSE[:599], judge=judge).verdict == "undecided"
    assert result(3, PROSE[:600], judge=judge).verdict == "machine"
    assert result(2, PROSE[:600], judge=judge).verdict == "undecided"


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


def test_a_family_is_named_only_for_a_flagged_text_and_where_it_is_reliable():
    assert result(8).as_json()["closest_family"] == {"name": "alpha", "reliability": 0.9}
    assert result(0.5).closest_family is None
    assert result(8, perplexities={"human": 9, "alpha": 20, "beta": 10}).closest_family is None
    scarce = Judge(calibration(families={"alpha": FamilyRecord(named=19, right=19)}))
    assert result(8, judge=scarce).closest_family is None


def writers(text, count):
    return calibrate_on_writers(
        [f"{n % count} {text}" for n in range(2 * count)] + ["Too short.", PROSE[:300], GERMAN[5:]],
        lambda texts: [len(text) / 1000 for text in texts],
        calibration(),
        "fingerprint",
    )


def test_a_users_texts_count_once_whole_in_their_band_and_cut_in_shorter_ones():
    short, middle, long = (band.human_scores for band in writers(PROSE[:900], 30).bands)
    assert (len(short), len(middle), len(long)) == (31, 30, 0)
    assert max(short) == 0.3
    assert min(middle) > 0.9


def test_a_users_calibration_in_another_language_never_says_human():
    judge = Judge(writers(GERMAN, 99))
    assert result(9, GERMAN, judge=judge).verdict == "machine"
    assert "no measured miss rate" in result(-20, GERMAN, judge=judge).reason
    assert "reads as 'en'" in result(20, judge=judge).reason


def test_a_calibration_file_round_trips_and_a_bad_one_is_refused(tmp_path):
    file = tmp_path / "a.json"
    calibration().save(file)
    assert Calibration.load(file) == calibration()
    sound = file.read_text()
    not_finite = json.loads(sound) | {"bands": [{"shortest": 1, "human": {"a": [float("nan")]}}]}
    for content, cause in [
        (sound.replace('"format_version": 1', '"format_version": 2'), "upgrade verifier"),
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
def test_sentences_cover_the_text_and_read_it_twice_at_most(pieces):
    text, read = "".join(pieces), []
    sentences = score_sentences(text, lambda passages: read.extend(passages) or [0.0] * len(passages))
    assert "".join(text[s.start : s.end] for s in sentences) == (text if text.strip() else "")
    assert sum(map(len, read)) <= 2 * len(text)


def test_shading_follows_the_passage_however_the_text_is_wrapped():
    def shading(text):
        found = score_sentences(text, lambda passages: [9 if "bucket" in p else -9 for p in passages])
        return [(" ".join(text[s.start : s.end].split()), s.probability) for s in found]

    assert [text for text, probability in shading(ESSAY) if probability > 0.9][1].startswith("The roof")
    assert shading(ESSAY)[0][1] < 0.1
    assert shading("\n\n".join(textwrap.fill(part, 50) for part in ESSAY.split("\n\n"))) == shading(ESSAY)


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
