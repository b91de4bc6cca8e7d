"""CSV, TSV and JSONL."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_files import fault, read

from verifier import limits
from verifier.documents import Document, Fault
from verifier.documents.delimited import MissingColumn
from verifier.documents.source import InMemory
from verifier.documents.tables import read_table

ROWS = [("a", 'One, with a comma; and "quotes".'), ("b", "Two lines,\nin a café’s cell.")]


def csv_of(delimiter=",", above=""):
    rows = [("ID", "Essay "), *((name, '"' + text.replace('"', '""') + '"') for name, text in ROWS), ("", "")]
    return above + "".join(delimiter.join(row) + "\r\n" for row in rows)


def texts(name, content):
    return [row.text for row in read(name, content)]


@pytest.mark.parametrize(
    "content",
    [
        csv_of().encode("utf-8-sig"),
        csv_of(";").encode("cp1252"),
        csv_of("\t").encode("utf-16"),
        csv_of(";", above="sep=;\r\nSpring term;\r\n\r\n").encode(),
        csv_of(above="Course:,History\r\n").encode(),
    ],
    ids=["utf-8", "semicolons", "unicode text", "title", "wide title"],
)
def test_csv_as_excel_saves_it(content):
    assert [(row.id, row.text) for row in read("a.csv", content, text_column="essay")] == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('name,"Mark\n(0-10)",text\nAnn,7,"Mine, here."\n', ["Mine, here."]),
        ('Text\nname,text\nAnn,"Mine, here."\n', ["Mine, here."]),
        ('Text,\nname,text\nAnn,"Mine, here."\n', ["Mine, here."]),
        ("name,text\nAnn,A str\0ay.\n", ["A stray."]),
        ("text\nFirst, second; third.\n", ["First, second; third."]),
        ("text\nSound, text, and more.\nPlain.\n", ["Sound, text, and more.", "Plain."]),
        (",text\n0,text\n1,More.\n", ["text", "More."]),
        ("name;text\nAnn;Sound, text, and more\n", ["Sound, text, and more"]),
    ],
)
def test_the_header_is_told_from_titles_and_data(content, expected):
    assert texts("a.csv", content) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ['"An opening quote.', "Another essay.", 'He said no"'],
        ['"Wait," he said, and sat.', "Plain.", '"Never closed.', 'It is 6 foot 2"', "Last."],
    ],
)
def test_a_quote_in_unquoted_tsv_is_text(lines):
    assert texts("a.tsv", "id\ttext\n" + "".join(f"{i}\t{line}\n" for i, line in enumerate(lines))) == lines


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["text", "a", " ", ",", ";", '"', "\n", "|", "\n\t"]), max_size=8),
        min_size=1,
    ),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_writes_is_read_back(cells, delimiter):
    written, saved = ["A" + "".join(cell) for cell in cells], io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([("id", "text"), *enumerate(written)])
    assert texts("a.csv", saved.getvalue()) == written


def test_a_cell_may_be_longer_than_pythons_default_but_not_than_the_limit(monkeypatch):
    content = "id,text\n1," + "x" * 200_000
    assert len(texts("a.csv", content)[0]) == 200_000
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 100)
    assert "longer than 100 characters" in fault("a.csv", content)


def test_a_bad_row_costs_only_itself():
    rows = read("a.csv", 'id,text\n1,"a\nb"\n2,cut, short\n1,again\n3,"x"y\n4,fine\n5,"open\n6,z')
    assert [row.id for row in rows if isinstance(row, Document)] == ["1", "4"]
    faults = [row.message.removeprefix("a.csv, ") for row in rows if isinstance(row, Fault)]
    assert [message[:6] for message in faults] == ["line 4", "line 5", "line 6", "line 8"]
    assert "duplicate" in faults[1]
    assert "up to line 9" in faults[3]


def test_a_bad_line_costs_only_itself():
    lines = [{"id": 7, "text": "a"}, {"id": 8, "txet": "b"}, {"text": None}, {"text": "d"}]
    content = gzip.compress(("\n".join(map(json.dumps, lines)) + "\n{").encode())
    first, misspelt, null, unnamed, broken = read("a.jsonl.gz", content)
    assert (first.id, unnamed.id) == (7, "a.jsonl.gz, line 4")
    assert "line 2" in misspelt.message
    assert "txet" in misspelt.message
    assert "make it a string" in null.message
    assert "line 5" in broken.message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'id,type,body\n1,text,"One."\n2,text,"Two."\n', 'the header has "id", "type", "body"'),
        ("a.csv", "name,type,body\nAnn,text,One.\n", 'no column is named "text"'),
        ("a.csv", 'name;body\nAnn;"A line of\ntext\nin a cell."\n', 'no column is named "text"'),
        ("a.csv", "text,Text\nx,y", "two columns"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "", "no rows"),
        ("a.jsonl", "", "no rows"),
        ("a.jsonl", '[{"text": "a"}]', "JSON array"),
    ],
)
def test_an_unreadable_table_names_its_cause(name, content, cause):
    assert cause in fault(name, content)


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [("a.csv", b"Essay,Label\nMine.,human\n", 2), ("a.jsonl", b'{"essay": "Mine.", "label": "human"}', 1)],
)
def test_a_column_may_go_by_several_names(name, content, line):
    table = read_table(InMemory(name, content), [["text", "essay"], ["label"]])
    assert table.names == table.keys == ["essay", "label"]
    assert [(row.number, row.fields) for row in table.rows] == [(line, {"essay": "Mine.", "label": "human"})]


def test_a_missing_column_is_named_with_its_other_names():
    with pytest.raises(MissingColumn, match='"label" or "class"'):
        read_table(InMemory("a.csv", b"id,text\n1,a\n"), [["text"], ["label", "class"]])
