import gzip

import pytest

from verifier import limits
from verifier.documents.jsonl import BadLine, Row, read_lines, read_records
from verifier.errors import VerifierError

CLEAN = '{"text": "é\u2028\u0085"}\n{"text": "\\ud800"}\n'.encode()
BOM = b"\xef\xbb\xbf"


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "mes données.jsonl"
        path.write_bytes(data)
        return path

    return save


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        BOM + CLEAN,
        CLEAN.replace(b"\n", b"\n" + BOM),
        CLEAN.replace(b"\n", b"\r\n"),
        b"\n" + CLEAN.replace(b"\n", b"\n \t\n"),
        CLEAN.rstrip(),
        gzip.compress(BOM + CLEAN, mtime=0),
    ],
)
def test_ordinary_files_read_as_clean_ones(saved, data):
    assert [record.fields["text"] for record in read_records(saved(data))] == ["é\u2028\u0085", "\ud800"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"a": ', "not valid JSON"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        (b"7", "not a JSON object"),
        (b'[{"a": 1}]', "JSON array"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="nested"),
        pytest.param(b"1" * 5000, "too long a number", id="number"),
    ],
)
def test_a_bad_line_costs_only_itself(saved, line, cause):
    first, bad, last = read_lines(saved(b"{}\n\n" + line + b"\n{}"))
    assert (first, bad.number, last) == (Row(1, {}), 3, Row(4, {}))
    assert cause in bad.cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{"a": 1}\n'.encode("utf-16"), "not UTF-8"),
        ('{"a": 1}\n'.encode("utf-16-le"), "not UTF-8"),
        (b'[\n{"a": 1},\n{"a": 2}\n]', "JSON array"),
        (gzip.compress(CLEAN, mtime=0)[:14], "damaged or cut short"),
    ],
)
def test_the_strict_reader_names_file_line_and_cause(saved, data, cause):
    with pytest.raises(VerifierError, match=rf"mes données\.jsonl, line 1: .*{cause}"):
        list(read_records(saved(data)))


def test_a_line_past_the_limit_is_skipped(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 20)
    bad, good = read_lines(saved(b'{"a": "' + b"x" * 3_000_000 + b'"}\n{}'))
    assert "longer than 20 bytes" in bad.cause
    assert good == Row(2, {})


@pytest.mark.parametrize("unit", [b"x", b"\n"])
def test_a_gzip_that_unpacks_past_the_limit_is_refused(saved, monkeypatch, unit):
    monkeypatch.setattr(limits, "MAX_GZIP_BYTES", 1000)
    [line] = read_lines(saved(gzip.compress(unit * 100_000)))
    assert isinstance(line, BadLine)
    assert "unpacks to more than 1,000 bytes" in line.cause
