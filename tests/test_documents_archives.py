"""ZIP archives."""

import gzip
import struct
import tracemalloc
import zipfile

import pytest
from made_up_files import docx_of, fault, read, zip_of

from verifier import limits
from verifier.documents import Document, read_documents


def with_directory_field(archive, offset, field):
    at = archive.index(b"PK\x01\x02") + offset
    return archive[:at] + field + archive[at + len(field) :]


def test_a_learning_platforms_export(tmp_path):
    members = {
        "Bo_2_file/work.zip": zip_of({"essay.txt": "Nested."}),
        "Ann_1_file/": "",
        "Ann_1_file/essay.txt": "Mine.",
        "Ann_1_file/broken.docx": "?",
        "Cy_3_file\\rows.csv": "text\nA row.",
        "../up.txt": "Up.",
        "__MACOSX/Ann_1_file/._essay.txt": "\0",
        "Ann_1_file/.DS_Store": "\0",
    }
    (tmp_path / "class.zip").write_bytes(zip_of(members))
    found = list(read_documents([tmp_path / "class.zip"]))
    assert [
        (each.place.removeprefix(f"{tmp_path}/class.zip/"), getattr(each, "text", None)) for each in found
    ] == [
        ("up.txt", "Up."),
        ("Ann_1_file/broken.docx", None),
        ("Ann_1_file/essay.txt", "Mine."),
        ("Bo_2_file/work.zip/essay.txt", "Nested."),
        ("Cy_3_file/rows.csv, line 2", "A row."),
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp850", "Jürgen Müller/Aufsatz.txt"), ("cp866", "Иван Петров/эссе.txt"), ("utf-8", "Łukasz/esej.txt")],
)
def test_names_that_do_not_state_their_encoding(encoding, name):
    stand_in = "x" * len(name.encode(encoding))
    [document] = read("a.zip", zip_of({stand_in: "Mine."}).replace(stand_in.encode(), name.encode(encoding)))
    assert document.id == f"a.zip/{name}"


def test_members_of_one_name_are_both_read_and_told_apart():
    found = read("a.zip", zip_of({"one.txt": "First.", "two.txt": "Second."}).replace(b"two.txt", b"one.txt"))
    assert {each.id: each.text for each in found} == {
        "a.zip/one.txt": "First.",
        "a.zip/(2)/one.txt": "Second.",
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zip_of({}), "empty"),
        (zip_of({"a.txt": "Mine."})[:-30], "cut short"),
        (zip_of({"a.txt": "Mine."}, zipfile.ZIP_BZIP2), "unusual method"),
        (with_directory_field(zip_of({"a.txt": "Mine."}), 8, b"\1"), "encrypted"),
        (zip_of({"b.zip": zip_of({"c.zip": zip_of({"d.zip": zip_of({"e.txt": "Deep."})})})}), "nested"),
    ],
    ids=["empty", "cut", "bzip2", "encrypted", "deep"],
)
def test_an_unreadable_archive_names_its_cause(content, cause):
    assert cause in fault("a.zip", content)


def test_a_false_size_unpacks_no_more_than_it_states():
    archive = with_directory_field(zip_of({"a.txt": "x" * 20_000_000}), 24, struct.pack("<I", 10))
    tracemalloc.start()
    message = fault("a.zip", archive)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "damaged" in message
    assert peak < 1_000_000


def test_a_large_member_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    large, small = read("a.zip", zip_of({"a.txt": "x" * 1001, "b.txt": "Mine."}))
    assert "unpacks to more than 1,000 bytes" in large.message
    assert small.text == "Mine."


@pytest.mark.parametrize(
    ("name", "member"),
    [
        ("zip", zip_of({"c.txt": "x" * 6000})),
        ("docx", docx_of(" " * 6000)),
        ("jsonl.gz", gzip.compress(b'{"text": "a"}' + b" " * 6000)),
    ],
    ids=["zip", "docx", "gzip"],
)
def test_all_that_is_nested_shares_one_allowance(monkeypatch, name, member):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 10_000)
    first, refusal = read("a.zip", zip_of({f"{number}.{name}": member for number in range(3)}))
    assert isinstance(first, Document)
    assert refusal.message.startswith("a.zip: the archive unpacks to more than 10,000 bytes")


def test_members_are_counted_across_nested_archives(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 2)
    assert "more than 2 files" in fault("a.zip", zip_of({"b.zip": zip_of({"c.txt": "", "d.txt": ""})}))
