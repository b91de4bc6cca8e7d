"""Everything in score-shards but Ray itself, with a fake scorer."""

import gzip
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from fake_scorer import FakeScorer, score_of

pa = pytest.importorskip("pyarrow", reason="needs the extra ray")

import pyarrow.parquet as pq  # noqa: E402

from verifier import limits  # noqa: E402
from verifier.errors import VerifierError  # noqa: E402
from verifier.pan.answers import Kept, Maker  # noqa: E402
from verifier.pan.parts import read_parts, score_part  # noqa: E402
from verifier.pan.predict import predict_file  # noqa: E402
from verifier.shards.cluster import Workers, connected, plan_workers  # noqa: E402
from verifier.shards.inputs import open_shards  # noqa: E402
from verifier.shards.output import write_scores  # noqa: E402

MAKER = Maker("fake", "int8")
ROWS = [{"id": number, "text": f"text {number}"} for number in range(7)]
EXPECTED = [(row["id"], score_of(row["text"])) for row in ROWS]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def shard(tmp_path):
    return jsonl(tmp_path / "a.jsonl", ROWS)


def jsonl(path, rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def parquet(path, columns, **options):
    pq.write_table(pa.table(columns), path, **options)
    return path


def run(sources, out, ray=iter, resume=False, scorer=None, maker=MAKER):
    """`ray` stands for what can happen to the results on their way."""

    def score(shards, kept):
        parts = read_parts(shards, FakeScorer.chunk_characters, kept)
        yield from ray(score_part(part, scorer or FakeScorer(), maker) for part in parts)

    return write_scores(sources, out, score, resume)


def stop(sources, out, parts):
    with pytest.raises(VerifierError, match="unanswered"):
        run(sources, out, lambda scored: list(scored)[:parts])


def visible(folder):
    return [path.name for path in folder.glob("[!.]*")]


def answers(outcome):
    return [tuple(json.loads(line).values()) for line in outcome.path.read_text().splitlines()]


def test_bad_lines_are_handled_as_predict_handles_them(tmp_path, out, capsys):
    bad = ["junk", '{"id": "torn", "text": "a', {"id": 1, "text": "again"}, {"id": "b"}, {"text": "no id"}]
    source = jsonl(
        tmp_path / "a.jsonl", [*ROWS, *bad, {"id": "c", "text": "CRASH"}, {"id": "d", "text": "d"}]
    )
    predicted = predict_file(source, tmp_path / "predicted", FakeScorer)
    messages = capsys.readouterr().err
    outcome = run([source], out)
    assert (answers(outcome), outcome.faults) == (answers(predicted), 6)
    assert capsys.readouterr().err == messages


def test_ids_keep_their_type_and_the_first_of_a_duplicate_wins(tmp_path, out, capsys):
    ids = [7, "7", 1.5, 2**70, "\ud800é"]
    first = jsonl(tmp_path / "a.jsonl", [{"id": key, "text": "a"} for key in ids])
    second = parquet(tmp_path / "b", {"id": pa.array([2**64 - 1, 7, None], pa.uint64()), "text": [*"bcd"]})
    found = answers(run([first, second], out))
    assert repr(found) == repr([*((key, score_of("a")) for key in ids), (2**64 - 1, score_of("b"))])
    messages = capsys.readouterr().err
    assert f"{second}, row 2: the id 7 is a duplicate" in messages
    assert f'{second}, row 3: "id" is null' in messages


def test_a_folder_gives_each_shard_once_and_passes_over_markers(tmp_path, out):
    folder = tmp_path / "in"
    (folder / "b").mkdir(parents=True)
    first = jsonl(folder / "a.json.gz", ROWS[:4])
    first.write_bytes(gzip.compress(first.read_bytes()))
    pq.write_table(pa.Table.from_pylist(ROWS[4:]), folder / "b/part.parquet", row_group_size=2)
    (folder / "empty.jsonl").touch()
    parquet(folder / "no columns.parquet", {})
    parquet(folder / "no types.parquet", {"id": [], "text": []})
    for marker in ("_SUCCESS", ".a.crc"):
        (folder / marker).write_text("junk")
    outcome = run([folder, first], out)
    assert (answers(outcome), outcome.faults) == (EXPECTED, 0)


@pytest.mark.parametrize("kind", [pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())])
def test_parquet_strings_of_any_layout(tmp_path, out, kind):
    column = pa.array(["a", "é"], kind)
    source = parquet(tmp_path / "a", {"text": column, "extra": [b"\xff", None], "id": column})
    assert answers(run([source], out)) == [("a", score_of("a")), ("é", score_of("é"))]


def test_a_bad_parquet_text_costs_only_its_own_answer(tmp_path, out, capsys):
    texts = pa.array([None, b"\xff", b"c"]).view(pa.string())
    outcome = run([parquet(tmp_path / "a", {"id": [1, 2, 3], "text": texts})], out)
    assert (answers(outcome), outcome.faults) == ([(1, 0.5), (2, 0.5), (3, score_of("c"))], 2)
    assert "row 2: the id or the text is not UTF-8" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "holds no documents"),
        (lambda path: path.write_text("# Notes"), "line 1: this is not valid JSON"),
        (lambda path: jsonl(path, [{"id": 1, "text1": "a", "text2": "b"}]), "holds pairs"),
        (lambda path: path.write_bytes(b"PAR1 and no more"), "damaged or cut short"),
        (lambda path: parquet(path, {"id": [1], "body": ["a"]}), 'needs one column "text"'),
        (lambda path: parquet(path, {"id": [b"1"], "text": ["a"]}), '"id" is of type binary'),
    ],
)
def test_a_useless_shard_is_refused_before_any_work(tmp_path, write, message):
    write(tmp_path / "a")
    with pytest.raises(VerifierError, match=message):
        open_shards([tmp_path / "a"])


def test_damage_inside_a_parquet_file_stops_the_run(tmp_path, out):
    source = parquet(tmp_path / "a", {"id": [1], "text": ["a"]})
    source.write_bytes(b"PAR1" + b"\xff" * 20 + source.read_bytes()[24:])
    with pytest.raises(VerifierError, match="row 1: the Parquet data is damaged"):
        run([source], out)
    assert not visible(out)


def test_a_shard_that_changes_stops_the_run(shard):
    shards = open_shards([shard])
    jsonl(shard, ROWS[:2])
    with pytest.raises(VerifierError, match="changed during the run"):
        list(read_parts(shards, 1200, Kept()))


def test_a_model_of_pairs_is_refused(shard, out):
    with pytest.raises(VerifierError, match="only pairs"):
        run([shard], out, scorer=FakeScorer(scores_single_texts=False))


@pytest.mark.parametrize(("cut", "limit", "cause"), [(9999, 10**9, "cut short"), (None, 9999, "unpacks to")])
def test_a_gzip_that_cannot_be_read_to_its_end_is_refused(shard, monkeypatch, cut, limit, cause):
    monkeypatch.setattr(limits, "MAX_GZIP_BYTES", limit)
    jsonl(shard, [{"id": number, "text": "a"} for number in range(9999)])
    shard.write_bytes(gzip.compress(shard.read_bytes())[:cut])
    with pytest.raises(VerifierError, match=cause):
        open_shards([shard])


@pytest.mark.parametrize("url", ["s3://bucket.invalid/a", "https://host.invalid/a", "file:///a"])
def test_a_url_is_refused_as_input_and_as_output(shard, out, tmp_path, url):
    for source, folder in ((Path(url), out), (shard, Path(url))):
        with pytest.raises(VerifierError, match="is a URL"):
            run([source], folder)
    assert visible(tmp_path) == [shard.name]


@pytest.fixture
def shards(tmp_path):
    """Three parts: one of the first shard, and two of the second."""
    return [jsonl(tmp_path / "a.jsonl", ROWS[:2]), jsonl(tmp_path / "b.jsonl", [*ROWS[2:], ROWS[0]])]


@pytest.mark.parametrize(("parts", "written"), [(0, 0), (1, 2), (2, 5)])
def test_resume_scores_only_what_is_missing_even_inside_the_input_folder(
    shards, tmp_path, out, parts, written
):
    stop([tmp_path], out, parts)
    scorer = FakeScorer()
    outcome = run([tmp_path], out, resume=True, scorer=scorer)
    assert (answers(outcome), outcome.answers, outcome.faults) == (EXPECTED, 7, 1)
    assert [text for batch in scorer.batches for text in batch] == [row["text"] for row in ROWS[written:]]
    assert visible(out) == ["scores.jsonl"]


def test_a_repaired_shard_costs_only_its_own_scores(shards, out):
    stop(shards, out, 2)
    jsonl(shards[1], [{"id": 2, "text": "repaired"}])
    scorer = FakeScorer()
    assert answers(run(shards, out, resume=True, scorer=scorer)) == [*EXPECTED[:2], (2, score_of("repaired"))]
    assert scorer.batches == [["repaired"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a, b: {"resume": False}, "add --resume"),
        (lambda a, b: {"sources": [b, a]}, "other shards"),
        (lambda a, b: {"sources": [a]}, "other shards"),
        (lambda a, b: {"sources": [a, b.rename("c.jsonl")]}, "other shards"),
        (lambda a, b: {"sources": [jsonl(a, ROWS[:1]), b]}, "other shards"),
        (lambda a, b: {"maker": Maker("other", "int8")}, "another model"),
        (lambda a, b: {"maker": Maker("fake", "float32")}, "made in int8"),
    ],
)
def test_only_the_same_job_resumes(shards, out, change, message):
    stop(shards, out, 2)
    before = (out / "scores.unfinished").read_bytes()
    with pytest.raises(VerifierError, match=message):
        run(**{"sources": shards, "out": out, "resume": True} | change(*shards))
    assert (out / "scores.unfinished").read_bytes() == before


def test_resuming_a_finished_run_retries_its_failures(shard, out):
    flaky = FakeScorer(score=lambda texts: [-1 if text == "text 4" else score_of(text) for text in texts])
    assert answers(run([shard], out, scorer=flaky))[4] == (4, 0.5)
    assert answers(run([shard], out, resume=True)) == EXPECTED
    with pytest.raises(VerifierError, match="other shards"):
        run([jsonl(shard, ROWS[:1])], out, resume=True)


def test_a_run_keeps_another_out_of_its_folder(shard, out):
    def meanwhile(parts):
        with pytest.raises(VerifierError, match="Another run is writing"):
            run([shard], out, resume=True)
        return parts

    assert answers(run([shard], out, meanwhile)) == EXPECTED


@pytest.mark.parametrize("name", ["scores.jsonl", "scores.unfinished"])
def test_nothing_is_overwritten(shard, out, name):
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(VerifierError, match=f"{name} was not written by"):
        run([shard], out, resume=True)
    assert (visible(out), (out / name).read_text()) == ([name], "mine")


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        (lambda a, b, c: [a, b], "1 rows unanswered"),
        (lambda a, b, c: [a, c], "part 2 for part 1"),
        (lambda a, b, c: [a, a, c], "part 0 for part 1"),
        (lambda a, b, c: [a, replace(b, maker=Maker("other", "int8")), c], "different models"),
        (lambda a, b, c: [a, replace(b, maker=Maker("fake", "float32")), c], "in int8 and in float32"),
    ],
)
def test_an_incomplete_run_never_looks_finished(shard, out, mishap, message):
    with pytest.raises(VerifierError, match=message):
        run([shard], out, lambda parts: mishap(*parts))
    assert visible(out) == ["scores.unfinished"]


def test_workers_fit_the_cores_the_gpus_and_the_memory():
    machine = {"CPU": 8.0, "memory": 7.0 * 2**30}
    assert plan_workers(machine, "auto", None) == Workers("cpu", 3, 2 * 2**30)
    assert plan_workers(machine, "auto", 8) == Workers("cpu", 8, 7 * 2**27)
    assert plan_workers(machine | {"GPU": 2.0}, "auto", None) == Workers("cuda", 2, 2 * 2**30)
    for device, workers in [("cuda", None), ("cpu", 9)]:
        with pytest.raises(VerifierError, match="has room for"):
            plan_workers(machine, device, workers)


def test_a_cluster_of_another_version_gets_one_sentence(monkeypatch):
    def init(*_, **__):
        raise RuntimeError("Version mismatch: The cluster was started with:\n    Python: 3.12.1\n")

    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(init=init, shutdown=lambda: None))
    with pytest.raises(VerifierError, match=r"with: Python: 3\.12\.1\); use its"), connected("auto", None):
        pass


def test_without_the_extra_one_line_says_what_to_install(shard):
    code = "import sys; sys.modules['ray'] = None; from verifier.cli import main; main()"
    command = [sys.executable, "-c", code, "score-shards", shard, "--out", "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "pip install '.[ray]'" in result.stderr
