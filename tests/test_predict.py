import gzip
import json
import tempfile
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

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

    def run(self, load=FakeScorer, resume=False, instructions="AVX2"):
        self.outcome = predict_file(self.source, self.out, load, resume, lambda device: instructions)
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
        (single("x", "CRASH"), "IndexError: index out of range", True),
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
        pytest.param(gzip.compress(b"\n".join(map(single, range(9999))))[:9999], "cut short", id="cut gzip"),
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


def test_a_second_run_replaces_the_answers_to_the_same_input_alone(job):
    job.run()
    assert job.run(lambda: FakeScorer(score=lambda texts: [0.25] * len(texts)))[7] == {"id": 7, "label": 0.25}
    before = job.answers_path.read_bytes()
    with pytest.raises(VerifierError, match="another input"):
        job.given(single("new")).run(never_loaded)
    assert job.answers_path.read_bytes() == before
    job.answers_path.unlink()
    assert [answer["id"] for answer in job.run()] == ["new"]


def test_a_run_keeps_another_out_of_its_folder(job):
    def load():
        for resume in (False, True):
            with pytest.raises(VerifierError, match="Another run is writing"):
                job.run(never_loaded, resume)
        return FakeScorer()

    assert len(job.run(load)) == 8


class Failing(FakeScorer):
    """Raises `error` on `text`, and from then on for all texts if it `stays_broken`."""

    text, stays_broken, is_broken, calls = "text 4", False, False, 0

    def score(self, texts):
        self.calls += 1
        if self.is_broken or self.text in texts:
            self.is_broken = self.stays_broken
            raise self.error
        return super().score(texts)


def wrapped(cause):
    error = ValueError("could not load")
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "stays_broken"),
    [
        (OSError(27, "File too large"), False),
        (wrapped(OSError(28, "No space left on device")), False),
        (MemoryError(), False),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), False),
        (RuntimeError("CUDA error: unspecified launch failure\nadvice"), False),
        (RuntimeError("could not create a primitive"), True),
    ],
)
def test_a_fault_of_the_machine_stops_the_run_and_is_never_an_answer(job, error, stays_broken):
    with pytest.raises(VerifierError, match=rf"line [45]: this machine .*{type(error).__name__}.*--resume"):
        job.run(lambda: Failing(error=error, stays_broken=stays_broken))
    assert len(job.answers_path.read_bytes().splitlines()) == 3
    assert job.run(resume=True) == [{"id": n, "label": score_of(f"text {n}")} for n in range(8)]


def test_a_broken_machine_is_found_in_a_few_calls_and_costs_no_earlier_answer(job):
    before = job.given(*map(single, range(1024))).run()
    scorer = Failing(error=ValueError("odd"), is_broken=True, stays_broken=True, chunk_characters=10**6)
    with pytest.raises(VerifierError, match="ValueError: odd"):
        job.run(lambda: scorer)
    assert scorer.calls <= 12
    assert list(map(json.loads, job.answers_path.read_bytes().splitlines())) == before


@pytest.mark.parametrize("lines_kept", [5, 6, 8])
def test_resume_retries_the_cases_that_failed(job, lines_kept):
    assert job.run(lambda: Failing(error=ValueError()))[4] == {"id": 4, "label": 0.5}
    job.answers_path.write_bytes(b"".join(job.answers_path.read_bytes().splitlines(True)[:lines_kept]))
    assert job.run(lambda: Failing(error=ValueError()), resume=True)[4]["label"] == 0.5
    assert job.outcome.faults == 1
    job.answers_path.write_bytes(b"".join(job.answers_path.read_bytes().splitlines(True)[:lines_kept]))
    scorer = FakeScorer()
    assert job.run(lambda: scorer, resume=True) == [
        {"id": n, "label": score_of(f"text {n}")} for n in range(8)
    ]
    assert (job.outcome.faults, job.outcome.answers) == (0, 8)
    assert lines_kept < 8 or scorer.batches == [["text 4"]]


@pytest.mark.parametrize(
    ("device", "precision", "instructions"),
    [("cpu", "float32", "AVX2"), ("cuda", "int8", "AVX2"), ("cpu", "int8", "AVX512")],
)
def test_resume_never_mixes_two_kinds_of_arithmetic(job, device, precision, instructions):
    job.run()
    job.answers_path.write_bytes(before := job.answers_path.read_bytes()[:100])
    hardware = SimpleNamespace(device=device, precision=precision)
    with pytest.raises(
        VerifierError, match=rf"int8 on cpu \(AVX2\).*{precision} on {device} \({instructions}"
    ):
        job.run(lambda: FakeScorer(hardware=hardware), True, instructions)
    assert job.answers_path.read_bytes() == before


def test_a_run_whose_note_names_no_arithmetic_can_be_replaced_but_not_resumed(job):
    expected, note = job.run(), job.out / ".verifier-run"
    note.write_text(note.read_text().partition("arithmetic")[0])
    with pytest.raises(VerifierError, match="earlier release"):
        job.run(resume=True)
    assert job.run() == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b'id,text\n7,"a, ""b""\nc"\n'),
        ("a.CSV", 'Essays\r\nText;ID\r\n"a, ""b""\nc";7\r\n;\r\n'.encode("utf-8-sig")),
        ("a.tsv", 'id\ttext\n7\t"a, ""b""\nc"\n'.encode("utf-16")),
    ],
)
def test_a_table_of_single_texts(job, name, content):
    job.source = job.source.with_name(name)
    assert job.given(content).run() == [{"id": "7", "label": score_of('a, "b"\nc')}]


def test_a_table_of_pairs_and_one_without_ids(job):
    job.source = job.source.with_name("a.csv")
    with pytest.raises(VerifierError, match=r'a\.csv: no column is named "id"'):
        job.given(b"name,text", b"x,a").run(never_loaded)
    assert job.given(b"id,text2,text1", b"p,b,a").run() == [{"id": "p", "is_human": score_of("a|b")}]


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
        job.answers_path.unlink(missing_ok=True)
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
