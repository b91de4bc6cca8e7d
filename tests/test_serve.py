"""The HTTP API and its guards, on the toy model and on loopback."""

import asyncio
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from classroom import HUMAN, HUMANS, MACHINE, PATIENCE, Gate, checker, zipped  # noqa: F401
from typer.testing import CliRunner

from benchmarks.browser import serving
from verifier import VerifierError, limits
from verifier.cli import app
from verifier.serve import guard, schemas, service
from verifier.serve.batches import Batches
from verifier.serve.server import listen

TOKEN = "a-token-for-the-tests"
ONE = {"texts": [HUMAN]}


def client_of(address):
    return httpx.Client(base_url=address, trust_env=False, timeout=PATIENCE)


@pytest.fixture(scope="module")
def client(checker):  # noqa: F811
    with serving(checker) as address, client_of(address) as opened:
        yield opened


def near(results):
    """A text's score can move in its last digits with the batch that it is in."""
    return json.loads(json.dumps(results), parse_float=lambda number: pytest.approx(float(number), abs=1e-3))


def test_the_api_gives_the_command_lines_answers(client, checker, toy_model, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    checker.calibration.save("writers.json")
    texts = [HUMAN, MACHINE, "", "Too short \ud800."]
    Path("rows.jsonl").write_text("\n".join(json.dumps({"id": n, "essay": t}) for n, t in enumerate(texts)))
    Path("class.zip").write_bytes(zipped({"Łucja/a.txt": MACHINE, "b.pdf": "broken"}))
    options = {"false_alarm_rate": 0.05, "miss_rate": 0.4}
    command = "check rows.jsonl class.zip --json --text-column essay --calibration writers.json"
    rates = ["--false-alarm-rate", "0.05", "--miss-rate", "0.4"]
    printed = CliRunner().invoke(app, [*command.split(), *rates, "--model", str(toy_model)])
    lines = [json.loads(line) for line in printed.stdout.splitlines()]
    assert [line["verdict"] for line in lines] == ["human", "machine", "undecided", "undecided", "machine"]

    files = [("files", (name, Path(name).read_bytes())) for name in ("rows.jsonl", "class.zip")]
    files.append(("calibration", Path("writers.json").read_bytes()))
    uploaded = client.post("/v1/files", files=files, data=options | {"text_column": "essay"}).json()
    assert uploaded["results"] == near(lines)
    assert [f"{each['source']}: {each['cause']}." in printed.stderr for each in uploaded["unreadable"]] == [
        True
    ]

    body = {"texts": texts, "calibration": json.loads(Path("writers.json").read_text()), **options}
    sent = client.post("/v1/check", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert sent.json()["results"] == near([line | {"source": f"texts[{line['id']}]"} for line in lines[:4]])


def test_score_and_compare_give_the_models_answers(client, toy_verifier):
    scores = client.post("/v1/score", json={"texts": HUMANS[:30]}).json()["results"]
    assert scores == near([{"id": n, "score": s} for n, s in enumerate(toy_verifier.score(HUMANS[:30]))])
    compared = client.post("/v1/compare", json={"pairs": [[MACHINE, HUMAN], ["", HUMAN]]}).json()["results"]
    assert [each["is_human"] for each in compared] == near([toy_verifier.compare(MACHINE, HUMAN), 0.5])
    assert client.get("/healthz").json()["model"] == toy_verifier.fingerprint


def test_the_description_is_true_and_whole(client):
    description = client.get("/openapi.json").json()
    assert set(description["paths"]) == {"/v1/check", "/v1/files", "/v1/score", "/v1/compare", "/healthz"}
    named = set(re.findall(r'"\$ref": "(.*?)"', json.dumps(description)))
    assert named <= {f"#/components/schemas/{name}" for name in description["components"]["schemas"]}
    [found] = client.post("/v1/check", json={"texts": [MACHINE]}).json()["results"]
    schemas.Checked.model_validate(found)
    assert set(found) == set(schemas.Checked.model_fields)


@pytest.mark.parametrize(
    ("path", "sent", "cause"),
    [
        ("check", {"json": {"texts": "secret"}}, "body.texts: Input should be a valid list"),
        ("check", {"json": {"texts": ["a", ["secret"]]}}, "body.texts.1"),
        ("check", {"json": {"texts": ["secret" * 200]}}, "longer than 1,000 characters"),
        ("check", {"json": {"texts": ["secret"], "false_alarm": 0.1}}, "body.false_alarm"),
        ("check", {"json": {"texts": ["secret"], "false_alarm_rate": 5}}, "write 1% as 0.01"),
        ("check", {"json": {"texts": ["secret"], "calibration": "writers.json"}}, "body.calibration"),
        ("check", {"content": '{"texts": ["secret"]}'}, "Content-Type: application/json"),
        ("score", {"content": '{"texts": ["secret', "headers": {"Content-Type": "application/json"}}, "JSON"),
        ("score", {"json": {"texts": [""] * 50_001}}, "at most 50000 items"),
        ("compare", {"json": {"pairs": ["secret"]}}, "body.pairs.0"),
        ("files", {"json": {"texts": ["secret"]}}, "multipart"),
        ("files", {"files": {"file": b"secret"}}, "named files"),
        ("files", {"files": {"files": b"secret"}, "data": {"miss_rate": "secret"}}, "miss_rate"),
        ("files", {"files": {"files": b"secret", "calibration": b"secret"}}, "not a valid calibration"),
    ],
)
def test_a_wrong_request_gets_its_cause_and_not_its_text(client, monkeypatch, path, sent, cause):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 1000)
    answer = client.post(f"/v1/{path}", **sent)
    assert (answer.status_code, "secret" in answer.text) == (422, False)
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example", "Origin": "http://localhost.other.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_site_cannot_use_it(client, headers, status):
    answers = [client.post("/v1/score", json=ONE, headers=headers), client.get("/", headers=headers)]
    assert [answer.status_code for answer in answers] == [status, status]
    assert all("default-src 'none'" in answer.headers["Content-Security-Policy"] for answer in answers)


def test_with_a_token_every_request_that_computes_needs_it(checker):  # noqa: F811
    with serving(checker, TOKEN) as address, client_of(address) as client:
        for given, status in [("", 401), (TOKEN, 401), (f"Bearer {TOKEN}x", 401), (f"Bearer {TOKEN}", 200)]:
            headers = {"Authorization": given, "Host": "school.example"}
            assert client.post("/v1/check", json=ONE, headers=headers).status_code == status
            assert client.post("/page/text", json={"text": "a"}, headers=headers).status_code == status
        assert (client.get("/healthz").status_code, TOKEN in client.get("/").text) == (200, False)


@pytest.mark.parametrize(
    ("host", "token", "cause"),
    [("0.0.0.0", None, "needs a token"), ("", None, "needs a token"), ("127.0.0.1", "short", "at least 16")],
)
def test_any_other_host_needs_a_good_token(monkeypatch, host, token, cause):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would have listened"))
    with pytest.raises(VerifierError, match=cause):
        listen(host, 0, token)


def test_a_port_in_use_is_named(client):
    with pytest.raises(VerifierError, match="choose another --port"):
        listen("127.0.0.1", client.base_url.port, None)


def test_a_body_past_the_limit_is_refused_before_it_is_sent(client, monkeypatch):
    connection = HTTPConnection("127.0.0.1", client.base_url.port, timeout=PATIENCE)
    connection.request("POST", "/v1/files", headers={"Content-Length": str(guard.MAX_BODY_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()

    monkeypatch.setattr(service, "MAX_UPLOAD_CHARACTERS", 100)
    assert client.post("/v1/files", files={"files": ("a.zip", zipped({"a.txt": HUMAN}))}).status_code == 413
    monkeypatch.setattr(guard, "MAX_BODY_BYTES", 100)
    undeclared = client.post("/v1/check", content=iter([b" " * 60] * 2))
    assert (undeclared.status_code, "larger than 100 bytes" in undeclared.text) == (413, True)


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 1), ("MAX_QUEUED_BYTES", len(HUMAN) + 100)])
def test_a_full_queue_says_when_to_come_back(client, toy_verifier, monkeypatch, limit, value):
    monkeypatch.setattr(guard, limit, value)
    gate = Gate(toy_verifier, monkeypatch, HUMAN)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/v1/check", json=ONE)
        assert gate.reached.wait(PATIENCE)
        second, health = client.post("/v1/check", json=ONE), client.get("/healthz")
        gate.open()
    assert (second.status_code, second.headers["Retry-After"], health.status_code) == (503, "2", 200)
    assert (first.result().status_code, client.post("/v1/check", json=ONE).status_code) == (200, 200)


def test_a_short_text_does_not_wait_for_one_very_long_document(client, toy_verifier, monkeypatch):
    long = " ".join(HUMANS)
    gate = Gate(toy_verifier, monkeypatch, long)
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(client.post, "/v1/files", files={"files": ("thesis.txt", long)})
        assert gate.reached.wait(PATIENCE)
        short = client.post("/v1/check", json=ONE)
        assert (short.status_code, upload.done()) == (200, False)
        gate.open()
    assert upload.result().status_code == 200


def test_texts_get_the_same_answers_while_a_long_one_is_read(client, toy_verifier):
    texts = [" ".join(HUMANS), *HUMANS[:12]]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda text: client.post("/v1/score", json={"texts": [text]}), texts))
    assert [answer.json()["results"][0]["score"] for answer in answers] == near(toy_verifier.score(texts))


def answers_to(task, *requests):
    async def answers(batches, texts):
        return [answer async for answer in batches.answers(task, texts, len)]

    async def run():
        batches = Batches(turn_characters=1000)
        return await asyncio.gather(*(answers(batches, texts) for texts in requests), return_exceptions=True)

    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's loop
        return pool.submit(asyncio.run, run()).result()


def test_requests_share_batches_and_a_long_one_gets_only_its_turn():
    batches, upload = [], [letter * 500 for letter in "abcdef"]

    def task(texts):
        batches.append("".join(text[0] for text in texts))
        return [text[0].upper() for text in texts]

    assert answers_to(task, upload, ["x"], ["y"]) == [list("ABCDEF"), ["X"], ["Y"]]
    assert batches == ["abxy", "cd", "ef"]


def test_a_text_that_fails_costs_only_its_own_request():
    failed, answered = answers_to(lambda texts: list(map(int, texts)), ["1", "x"], ["2"])
    assert (type(failed), answered) == (ValueError, [2])


def test_an_upload_is_never_written_to_disk(client, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *_, **__: 1 / 0)
    large = zipped({"a.txt": HUMAN, ".padding": "x" * 3_000_000})
    answer = client.post("/v1/files", files={"files": ("a.zip", large)})
    assert [found["verdict"] for found in answer.json()["results"]] == ["human"]


def test_a_failure_is_no_answer_and_logs_no_text(client, toy_verifier, monkeypatch, capfd, caplog):
    def fail(given, **_):
        raise ValueError(f"cannot read {given}")

    monkeypatch.setattr(toy_verifier, "score", fail)
    monkeypatch.setattr(toy_verifier, "check_all", fail)
    for path in ("/v1/score", "/v1/check"):
        answer = client.post(path, json={"texts": ["secret"]})
        assert (answer.status_code, "ValueError" in answer.json()["detail"]) == (500, True)
    log = "".join(capfd.readouterr()) + caplog.text
    assert ("ValueError" in log, "secret" in log) == (True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_prints_its_address_logs_nothing_and_stops(toy_model):
    command = [sys.executable, "-m", "verifier", "serve", "--port", "0", "--no-browser", "--model", toy_model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with client_of(address) as client:
                assert client.post("/page/file?name=Ana.txt", content=HUMAN).status_code == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=PATIENCE) == ("", "Loading the model...\n")
