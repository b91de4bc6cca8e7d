"""What holds for every kind of file. All prose here is model-written."""

import gzip
import hashlib
import io
import subprocess
import sys
import textwrap

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_files import PARAGRAPHS, PROSE, docx_of, fault, odt_of, one, pdf_of, read, zip_of

from verifier import limits
from verifier.documents import Fault, read_documents
from verifier.normalise import normalise


def saved_by_python_docx():
    document, saved = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "A running head"
    for paragraph in PARAGRAPHS:
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()


def each(pattern):
    return "".join(pattern.replace("@", paragraph) for paragraph in PARAGRAPHS)


SAME = {
    "notepad.txt": PROSE.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.TXT": PROSE.encode("utf-16"),
    "no-mark.txt": PROSE.encode("utf-16-le"),
    "marked.md": PROSE.replace("harbour", "**harbour**").encode(),
    "word.docx": saved_by_python_docx(),
    "bare.docx": docx_of(each("<w:p><w:r><w:t>@</w:t></w:r></w:p>")),
    "writer.odt": odt_of(each("<text:p>@</text:p>")),
    "wordpad.rtf": ("{\\rtf1 " + each("@\\par\n").replace("é", "\\'e9") + "}").encode(),
    "page.html": each("<p>@").encode("cp1252"),
    "wrapped.pdf": pdf_of([*textwrap.wrap(PARAGRAPHS[0], 30), "", *textwrap.wrap(PARAGRAPHS[1], 30)]),
}
REPORT = '<html><head><meta name="generator" content="verifier"></head><body>A verdict.'


@pytest.mark.parametrize("name", SAME)
def test_the_same_prose_in_any_file_gives_the_same_text(tmp_path, name):
    (tmp_path / name).write_bytes(SAME[name])
    [document] = read_documents([tmp_path / name])
    assert document.text == PROSE
    assert (document.id, document.hidden_characters) == (str(tmp_path / name), 0)
    assert document.sha256 == hashlib.sha256(SAME[name]).hexdigest()
    assert normalise(one(name, SAME[name]).text) == normalise(PROSE)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It’s the café’s “best” day.\rNext line.\r"),
        ("cp1252", "It’s fine."),
        ("cp1252", "Über die Brücke gehen wir später."),
        ("cp1250", "Wczoraj cały dzień padał deszcz."),
        ("cp1250", "Včera celý den pršelo a děti zůstaly doma."),
        ("cp1251", "Утром мы пошли на рынок."),
        pytest.param("cp1252", "The harbour opens early. " * 9000 + "It’s a café.", id="late accent"),
        pytest.param("utf-8", "The harbour opens early. " * 9000 + "It’s a café.", id="late UTF-8"),
    ],
)
def test_legacy_encodings_are_told_apart(encoding, text):
    assert one("a.txt", text.encode(encoding)).text == text.replace("\r", "\n")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.sampled_from(["A", '<meta charset="windows-1251">é']),
    st.text(st.characters(codec="utf-8", min_codepoint=14)),
)
def test_utf8_is_always_read_as_utf8(opening, rest):
    assert one("a.txt", opening + rest).text == opening + rest


def test_a_folder_is_read_in_order_and_nothing_but_litter_and_reports_is_passed_over(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    for name in ("b.txt", "a.md", "sub/c.txt", "old.doc", ".DS_Store", "~$lock.docx", "Thumbs.db"):
        (tmp_path / name).write_text(name)
    (tmp_path / "report.html").write_text(REPORT)
    a, b, old, c = read_documents([tmp_path])
    assert [a.text, b.text, c.text] == ["a.md", "b.txt", "sub/c.txt"]
    assert "save it as .docx" in old.message


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PROSE.encode())))
    [document] = read_documents(["-"])
    assert (document.id, document.text) == ("standard input", PROSE)


def test_a_missing_file_is_called_missing_whatever_its_kind(tmp_path):
    found = list(read_documents(tmp_path / name for name in ("a.xyz", "a.zip", "a.csv", "a.jsonl", "a.pdf")))
    assert ["No such file" in each.message for each in found] == [True] * 5


UNREADABLE = {
    "scan.pdf": (pdf_of([], ["2"]), "scanned"),
    "locked.pdf": (pdf_of(["Hidden."], password="word"), "encrypted"),
    "cut.pdf": (pdf_of(["Cut."])[:200], "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    "cut.docx": (SAME["word.docx"][:2000], "damaged"),
    "writer.docx": (SAME["writer.odt"], "not a Word document"),
    "chunk.docx": (docx_of("<w:altChunk/>"), "embedded file"),
    "deep.docx": (docx_of("<w:sdt>" * 5000 + "</w:sdt>" * 5000), "damaged"),
    "word.odt": (SAME["word.docx"], "not an OpenDocument"),
    "locked.odt": (zip_of({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "encrypted"),
    "cut.rtf": (SAME["wordpad.rtf"][:50], "cut short"),
    "plain.rtf": (PROSE, "not RTF"),
    "deep.html": ("<div>" * 5000 + "Lost.", "too deeply"),
    "report.html": (REPORT, "a report"),
    "picture.txt": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8, "encoding"),
    "rows.txt": ('{"id": 1, "text": "a"}', "not plain text"),
    "slides.pptx": ("", ".pptx files are not read"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_names_its_cause(name):
    content, cause = UNREADABLE[name]
    assert cause in fault(name, content)


@pytest.mark.parametrize("name", SAME)
def test_input_past_a_limit_is_refused(monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 100)
    assert "longer than 100 characters" in fault(name, SAME[name])
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    assert "larger than 100 bytes" in fault(name, SAME[name])


def test_no_formats_library_is_imported_before_it_is_needed():
    code = "import sys, verifier.documents; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pypdfium2", "lxml", "markdown_it", "chardet", "numpy", "tinycss2"} & set(loaded.split())


SOUND = SAME | {
    "a.csv": b'id,text\n1,"a, b"\n2,c\n',
    "a.tsv": b'id\ttext\n1\t"a\nb"\n',
    "a.jsonl.gz": gzip.compress(b'{"text": "a"}\n' * 3, mtime=0),
    "a.zip": zip_of({"é/a.txt": PROSE, "b.zip": zip_of({"c.txt": PROSE})}),
}


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(list(SOUND)), st.floats(0, 1), st.binary(max_size=40), st.booleans())
def test_any_bytes_end_in_documents_or_faults(name, position, damage, keep_rest):
    at = int(position * len(SOUND[name]))
    found = read(name, SOUND[name][:at] + damage + SOUND[name][at + len(damage) :] * keep_rest)
    assert found
    assert all(item.cause if isinstance(item, Fault) else isinstance(item.text, str) for item in found)
