import gzip
import json
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from fake_scorer import FakeScorer, score_of
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier import limits
from verifier.errors import VerifierError
from verifier.pan.predict import predict_file


def single(case_id, text="text"):
    return json.dumps({"id": case_id, "text": text}).encode()


def pair(case_id):
    return json.dumps({"id": case_id, "text1": "a", "text2": "b", "extra": 1}).encode()


def never_loaded():
    pytest.fail("the model was loaded")


class Job:
    def __init__(self, folder):
        self.source, self.out = folder / "dataset.jsonl", folder / "out"
        self.answers_path = self.out / "answers.jsonl"

    def given(self, *lines):
        self.source.write_bytes(b"\n".join(lines))
        return self

    def run(self, load=FakeScorer, resume=False):
        self.outcome = predict_file(self.source, self.out, load, resume)
        return [json.loads(line) for line in self.answers_path.read_bytes().splitlines()]


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path).given(*(single(number, f"text {number}") for number in range(8)))


def test_pairs_get_is_human_unrounded_and_a_folder_is_an_input(job):
    job.given(pair("p")).source = job.source.parent
    assert job.run() == [{"id": "p", "is_human": score_of("a|b")}]
    assert [path.name for path in job.out.glob("*.jsonl")] == ["answers.jsonl"]


def test_ids_are_written_back_as_they_came(job):
    ids = [7, "7", 0, "", 2.5, 10**30, "é\u2028\ud800"]
    answers = job.given(*map(single, ids)).run()
    assert repr(answers) == repr([{"id": each, "label": score_of("text")} for each in ids])


@pytest.mark.parametrize(
    ("line", "cause", "abstains"),
    [
        (b'{"id": "x", "text": "cut sho', "not valid JSON", True),
        (b'{"id": "x", "text": "caf\xe9"}', "not UTF-8", True),
        (b'{"id": "x", "txet": "a"}', '"text" is missing (the line has ["id", "txet"])', True),
        (single("x", None), '"text" is null', True),
        (single("x", "y" * 101), "longer than 100 characters", True),
        (pair("x"), "this file holds single texts", True),
        (single("x", "CRASH"), "RuntimeError: out of memory", True),
        (single("x", "NAN"), "not a probability", True),
        (b'{"id": "caf\xe9", "text": "a"}', "not UTF-8", False),
        (b'{"id": 12', "not valid JSON", False),
        (b'{"text": "a"}', '"id" is missing', False),
        (single(True), '"id" is true', False),
        (single(float("nan")), '"id" is NaN', False),
    ],
)
def test_a_bad_line_costs_only_its_own_answer(job, capsys, monkeypatch, line, cause, abstains):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 100)
    answers = job.given(line, single(1), single(2)).run()
    good = [{"id": number, "label": score_of("text")} for number in (1, 2)]
    assert answers == [{"id": "x", "label": 0.5}] * abstains + good
    assert job.outcome.faults == 1
    [message] = capsys.readouterr().err.splitlines()
    assert message.startswith(f"{job.source}, line 1: ")
    assert cause in message


def test_a_duplicate_id_keeps_its_first_answer(job, capsys):
    assert job.given(single(1, "a"), single(1, "b")).run() == [{"id": 1, "label": score_of("a")}]
    assert "line 2: the id 1 is a duplicate" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n", "is empty"),
        (b"[" + single(1) + b"]", "line 1: this is a JSON array"),
        (b'{"id": 1, "text1": "a", "text_2": "b"}', 'line 1: the key "text2" is missing'),
        (single(1).decode().encode("utf-16"), "line 1: the text is not UTF-8"),
    ],
)
def test_a_useless_input_is_refused_before_the_model_loads(job, data, cause):
    with pytest.raises(VerifierError, match=cause):
        job.given(data).run(never_loaded)
    assert not job.out.exists()


def test_a_pair_model_refuses_single_texts_and_keeps_old_answers(job):
    job.run()
    before = job.answers_path.read_bytes()
    with pytest.raises(VerifierError, match="scores only pairs"):
        job.run(lambda: FakeScorer(scores_single_texts=False))
    assert job.answers_path.read_bytes() == before


@pytest.mark.parametrize("name", ["answers.jsonl", "truth.jsonl"])
@pytest.mark.parametrize("is_input", [True, False])
def test_never_overwrites_an_input_or_a_truth_file(job, name, is_input):
    job.out.mkdir()
    (job.out / name).write_bytes(single(1))
    if is_input:
        job.source = job.out / name
    with pytest.raises(VerifierError, match="choose another"):
        job.run(never_loaded)
    assert (job.out / name).read_bytes() == single(1)


def test_a_second_run_replaces_the_first(job):
    job.run()
    assert [answer["id"] for answer in job.given(single("new")).run()] == ["new"]


def test_resume_from_any_byte_gives_the_same_answers_from_the_same_batches(job):
    job.given(single(0, "a"), b"junk", single(1, None), single(0), *(single(n, str(n)) for n in range(2, 7)))
    first = FakeScorer()
    expected = job.run(lambda: first, resume=True)
    whole = job.answers_path.read_bytes()
    for size in range(len(whole) + 1):
        job.answers_path.write_bytes(whole[:size])
        scorer = FakeScorer()
        assert job.run(lambda scorer=scorer: scorer, resume=True) == expected
        assert all(batch in first.batches for batch in scorer.batches)
        assert job.outcome.faults == 3
    assert scorer.batches == []


def test_resume_refuses_another_model_another_input_or_edited_answers(job):
    job.run()
    with pytest.raises(VerifierError, match="another model"):
        job.run(lambda: FakeScorer(fingerprint="other"), resume=True)
    job.answers_path.write_bytes(job.answers_path.read_bytes().partition(b"\n")[2])
    with pytest.raises(VerifierError, match="no longer follow the input"):
        job.run(resume=True)
    with pytest.raises(VerifierError, match="another input"):
        job.given(single(0, "changed")).run(resume=True)


def test_memory_is_flat_at_ten_times_the_file_length(job):
    class Forgetful(FakeScorer):
        def score(self, texts):
            return [0.25] * len(texts)

    def peak(cases):
        job.given(*(single(number, "x" * 20_000) for number in range(cases)))
        tracemalloc.start()
        try:
            job.run(lambda: Forgetful(chunk_characters=100_000))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(300) < 1.5 * peak(30)


PIECES = [
    single(1),
    single("a"),
    pair(2),
    b'{"id": ',
    b'"text": ',
    b"\n",
    b"\n",
    *(bytes([b]) for b in b'[]{},1"\\\xff'),
]
some_bytes = st.binary() | st.lists(st.sampled_from(PIECES)).map(b"".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    some_bytes
    | st.builds(lambda data, cut: gzip.compress(data, mtime=0)[:cut], some_bytes, st.integers(0, 99))
)
def test_any_bytes_end_in_answers_or_a_clear_error(data):
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder)).given(data)
        try:
            answers = job.run()
        except VerifierError as error:
            assert str(job.source) in str(error)
        else:
            assert len({answer.pop("id") for answer in answers}) == len(answers)
            assert all(0 <= score <= 1 for answer in answers for score in answer.values())
