"""The readers. All prose here is model-written."""

import gzip
import io
import json
import sys
import textwrap

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier import limits
from verifier.documents import Document, Fault, read_bytes, read_documents
from verifier.normalise import normalise

PARAGRAPHS = [
    "The café by the harbour opens at six, and its well-known owner sells rolls to the night shift.",
    'She calls them "my regulars", for example when the inspector asks who eats so early; nobody minds.',
]
PROSE = "\n\n".join(PARAGRAPHS)
ROWS = [("a", 'One, with a comma; and "quotes".'), ("b", "Two lines,\nin a café’s cell.")]


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_documents([path], **options))


def fault(path, content=None, **options):
    [found] = read(path, content, **options)
    assert isinstance(found, Fault)
    assert found.message.startswith(str(path))
    return found.message


def pdf_of(*pages, password=None):
    pdf = FPDF()
    pdf.set_font("helvetica", size=10)
    if password:
        pdf.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        pdf.add_page()
        pdf.rect(5, 5, 20, 2, "F")
        for line in lines:
            pdf.cell(text=line, h=5, new_x="LMARGIN", new_y="NEXT")
    return bytes(pdf.output())


def docx_of(paragraphs, xml=None):
    document, saved = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "A running head"
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if xml:
        document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    document.save(saved)
    return saved.getvalue()


def csv_of(delimiter=",", above=""):
    rows = [("ID", "Essay "), *((name, '"' + text.replace('"', '""') + '"') for name, text in ROWS), ("", "")]
    return above + "".join(delimiter.join(row) + "\r\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notepad.txt", PROSE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("unicode.TXT", PROSE.encode("utf-16")),
        ("ansi é.txt", PROSE.replace('"my', "“my").encode("cp1252")),
        ("marked.md", PROSE.replace("harbour", "**harbour**")),
        ("word.docx", docx_of(PARAGRAPHS)),
        ("wrapped.pdf", pdf_of(textwrap.wrap(PROSE, 30))),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_the_same_prose_in_any_file_gives_the_same_text(tmp_path, name, content):
    [document] = read(tmp_path / name, content)
    assert normalise(document.text) == normalise(PROSE)
    assert document.id == str(tmp_path / name)


def test_a_pdf_loses_its_layouts_hyphens_and_keeps_the_writers(tmp_path):
    pages = ["A well-", "known exam-", "ple of pre-", "and post-war Anglo-", "French under-"], ["standing."]
    [document] = read(tmp_path / "a.pdf", pdf_of(*pages))
    assert normalise(document.text) == "A well-known example of pre- and post-war Anglo-French understanding."


def test_a_pdf_loses_running_heads_and_page_numbers(tmp_path):
    lines = textwrap.wrap(PROSE, 25)
    pages = [[f"Harbour essay {n}", *part, f"Page {n} of 2"] for n, part in ((1, lines[:4]), (2, lines[4:]))]
    assert normalise(read(tmp_path / "a.pdf", pdf_of(*pages))[0].text) == normalise(PROSE)


def test_a_docx_is_read_with_its_tracked_changes_accepted(tmp_path):
    changes = (
        "<w:ins><w:r><w:t>Kept</w:t></w:r></w:ins><w:moveFrom><w:r><w:t>Moved</w:t></w:r></w:moveFrom>"
        "<w:del><w:r><w:tab/><w:delText>Gone</w:delText></w:r></w:del>"
        "<w:hyperlink><w:r><w:t>.</w:t></w:r></w:hyperlink>"
    )
    assert read(tmp_path / "a.docx", docx_of(["Next."], changes))[0].text == "Kept.\n\nNext."


@pytest.mark.parametrize(
    "content",
    [
        csv_of().encode("utf-8-sig"),
        csv_of(";").encode("cp1252"),
        csv_of("\t").encode("utf-16"),
        csv_of(";", above="sep=;\r\nSpring term;\r\n\r\n").encode(),
    ],
    ids=["utf-8", "semicolons", "unicode text", "title"],
)
def test_csv_as_excel_saves_it(tmp_path, content):
    assert [(row.id, row.text) for row in read(tmp_path / "a.csv", content, text_column="essay")] == ROWS


def test_commas_in_a_csv_of_one_column_are_text(tmp_path):
    [row] = read(tmp_path / "a.csv", "text\nFirst, second; third.\n")
    assert (row.id, row.text) == (f"{tmp_path / 'a.csv'}, line 2", "First, second; third.")


def test_a_cell_may_be_longer_than_pythons_default(tmp_path):
    assert len(read(tmp_path / "a.csv", "id,text\n1," + "x" * 200_000)[0].text) == 200_000


def test_a_bad_row_costs_only_itself(tmp_path):
    rows = read(tmp_path / "a.csv", 'id,text\n1,"a\nb"\n2,cut, short\n1,again\n3,"x"y\n4,fine\n5,"open\n6,z')
    assert [row.id for row in rows if isinstance(row, Document)] == ["1", "4"]
    faults = [row.message.removeprefix(f"{tmp_path / 'a.csv'}, ") for row in rows if isinstance(row, Fault)]
    assert [message[:6] for message in faults] == ["line 4", "line 5", "line 6", "line 8"]
    assert "duplicate" in faults[1]
    assert "up to line 9" in faults[3]


def test_a_bad_line_costs_only_itself(tmp_path):
    lines = [{"id": 7, "text": "a"}, {"id": 8, "txet": "b"}, {"text": None}, {"text": "d"}]
    content = gzip.compress(("\n".join(map(json.dumps, lines)) + "\n{").encode())
    first, misspelt, null, unnamed, broken = read(tmp_path / "a.jsonl.gz", content)
    assert (first.id, unnamed.id) == (7, f"{tmp_path / 'a.jsonl.gz'}, line 4")
    assert "line 2" in misspelt.message
    assert "txet" in misspelt.message
    assert "make it a string" in null.message
    assert "line 5" in broken.message


def test_a_folder_is_read_in_order_and_nothing_but_litter_is_passed_over(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    for name in ("b.txt", "a.md", "sub/c.txt", "old.doc", ".DS_Store", "~$lock.docx", "Thumbs.db"):
        (tmp_path / name).write_text(name)
    a, b, old, c = read(tmp_path)
    assert [a.text, b.text, c.text] == ["a.md", "b.txt", "sub/c.txt"]
    assert ".doc files are not read" in old.message


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PROSE.encode())))
    assert list(read_documents(["-"])) == list(read_bytes("standard input", PROSE.encode()))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf_of([], ["2"]), "scanned"),
        ("locked.pdf", pdf_of(["Hidden."], password="word"), "encrypted"),
        ("cut.pdf", pdf_of(["Cut."])[:200], "damaged"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("cut.docx", docx_of(["Cut."])[:2000], "damaged"),
        ("rows.txt", '{"id": 1, "text": "a"}', "not plain text"),
        ("columns.csv", "name,essay\nx,y", 'has "name", "essay"'),
        ("twice.csv", "text,Text\nx,y", "two columns"),
        ("header.csv", "id,text\n", "no rows"),
        ("empty.jsonl", "", "no rows"),
        ("array.jsonl", '[{"text": "a"}]', "JSON array"),
        ("missing.rtf", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unreadable_file_names_its_cause(tmp_path, name, content, cause):
    assert cause in fault(tmp_path / name, content)


@pytest.mark.parametrize(
    ("limit", "name", "content", "cause"),
    [
        ("MAX_FILE_BYTES", "a.txt", PROSE, "larger than 100 bytes"),
        ("MAX_DOCX_BYTES", "a.docx", docx_of(PARAGRAPHS), "unpacks to more than 100 bytes"),
        ("MAX_TEXT_CHARACTERS", "a.txt", PROSE, "longer than 100 characters"),
        ("MAX_TEXT_CHARACTERS", "a.pdf", pdf_of(PARAGRAPHS), "longer than 100 characters"),
        ("MAX_TEXT_CHARACTERS", "a.csv", "text\n" + "x" * 101, "longer than 100 characters"),
    ],
    ids=["file", "docx", "text", "pdf", "cell"],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, content, cause):
    monkeypatch.setattr(limits, limit, 100)
    assert cause in fault(tmp_path / name, content)


SOUND = {"txt": PROSE.encode("utf-16"), "csv": csv_of().encode(), "jsonl": b'{"essay": "a"}\n' * 3}
SOUND |= {"pdf": pdf_of(PARAGRAPHS), "docx": docx_of(PARAGRAPHS)}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(list(SOUND)), st.floats(0, 1), st.binary(max_size=40), st.booleans())
def test_any_bytes_end_in_documents_or_faults(tmp_path_factory, kind, position, damage, keep_rest):
    at = int(position * len(SOUND[kind]))
    content = SOUND[kind][:at] + damage + SOUND[kind][at + len(damage) :] * keep_rest
    found = read(tmp_path_factory.getbasetemp() / f"damaged.{kind}", content, text_column="essay")
    assert found
    assert all(item.cause if isinstance(item, Fault) else isinstance(item.text, str) for item in found)
