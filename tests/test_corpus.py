import gzip
import json

import pytest

from verifier.errors import VerifierError
from verifier.train.data.corpus import read_corpora
from verifier.train.data.samples import HUMAN, Sample


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    path.write_bytes(gzip.compress(lines) if path.suffix == ".gz" else lines)
    return path


@pytest.fixture
def bootstrap(tmp_path):
    folder = tmp_path / "pan24"
    write(folder / "human.jsonl", {"id": "articles/floods/art-001", "text": "one"})
    write(
        folder / "machines" / "gpt-3.5-turbo.jsonl",
        {"id": "gpt-3.5-turbo/floods/art-001", "text": "two"},
        {"id": "gpt-3.5-turbo/floods/art-002", "text": ""},
        {"id": "gpt-3.5-turbo/votes/art-001", "text": "three"},
    )
    write(folder / "machines" / "alpaca-7b.jsonl", {"id": "alpaca-7b/floods/art-001", "text": "four"})
    return folder


def test_own_format_keeps_text_and_fields_in_file_then_line_order(tmp_path):
    fields = {"family": "llama", "topic": "1", "source": "s", "domain": "wiki", "lang": "de", "attack": "x"}
    write(tmp_path / "b.jsonl", {"text": "z", "family": "Human", "topic": 7})
    write(tmp_path / "a.jsonl.gz", {"text": " **y**\u2028 ", **fields}, {"text": "x", **fields})
    (tmp_path / "README.md").write_text("not a corpus file")
    (tmp_path / "._a.jsonl").write_bytes(b"\x00\x05\x16\x07")

    assert read_corpora([tmp_path]) == [
        Sample(text=" **y**\u2028 ", **fields),
        Sample(text="x", **fields),
        Sample("z", HUMAN, "7", "b", "other", "en", None),
    ]


def test_bootstrap_layout_has_a_family_a_file_and_a_topic_an_article(bootstrap):
    assert [(s.text, s.family, s.topic, s.is_machine) for s in read_corpora([bootstrap])] == [
        ("one", HUMAN, "pan24:floods/art-001", False),
        ("four", "alpaca-7b", "pan24:floods/art-001", True),
        ("two", "gpt-3.5-turbo", "pan24:floods/art-001", True),
        ("three", "gpt-3.5-turbo", "pan24:votes/art-001", True),
    ]


def test_bootstrap_files_can_be_named_one_by_one(bootstrap):
    samples = read_corpora([bootstrap / "human.jsonl", bootstrap / "machines" / "alpaca-7b.jsonl"])
    assert [sample.family for sample in samples] == [HUMAN, "alpaca-7b"]


def test_pan25_texts_are_their_own_topics_and_copies_share_one(tmp_path):
    file = write(
        tmp_path / "train.jsonl",
        {"id": "a", "text": "same café", "model": "human", "label": 0, "genre": "essays"},
        {"id": "b", "text": "same  cafe\u0301\n", "model": "o3-mini", "label": 1, "genre": "news"},
        {"id": "c", "text": "other words", "label": 1},
    )
    first, copy, other = read_corpora([file])
    assert first.topic == copy.topic != other.topic
    assert [(s.family, s.domain) for s in (first, copy, other)] == [
        (HUMAN, "essay"),
        ("o3-mini", "news"),
        ("machine", "other"),
    ]


def test_several_corpora_are_joined_and_a_file_named_twice_is_read_once(tmp_path, bootstrap):
    file = write(tmp_path / "more.jsonl", {"text": "five", "label": 0}, {"text": None, "label": 1})
    samples = read_corpora([file, bootstrap, bootstrap / "human.jsonl"])
    assert [sample.text for sample in samples] == ["five", "one", "four", "two", "three"]


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    clean = write(tmp_path / "clean.jsonl", {"text": "é", "label": 0}, {"text": "b", "label": 1})
    expected = read_corpora([clean])
    clean.write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_corpora([clean]) == expected


@pytest.mark.parametrize(
    ("name", "record", "cause"),
    [
        ("c.jsonl", {"text1": "a", "text2": "b"}, 'no "text"'),
        ("c.jsonl", {"text": 3, "label": 0}, "make it a string"),
        ("c.jsonl", {"text": "a"}, "nothing says who wrote"),
        ("c.jsonl", {"text": "a", "family": " "}, '"family" is empty'),
        ("c.jsonl", {"text": "a", "family": "human", "topic": ["x"]}, '"topic" is not a name'),
        ("c.jsonl", {"text": "a", "label": 0.7}, "ambiguous"),
        ("c.jsonl", {"text": "a", "label": 1, "model": "human"}, "contradicts"),
        ("c.jsonl", {"text": "a", "label": 0, "model": "gpt-4o"}, "contradicts"),
        ("human.jsonl", {"id": "17", "text": "a"}, "names no article"),
    ],
)
def test_a_bad_line_is_refused_with_its_place_and_cause(tmp_path, name, record, cause):
    file = write(tmp_path / name, {"text": "fine", "family": "human"}, record)
    with pytest.raises(VerifierError, match=f"{name}, line 2.*{cause}"):
        read_corpora([file])


def test_a_missing_path_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(VerifierError, match="does not exist"):
        read_corpora([tmp_path / "absent"])
    with pytest.raises(VerifierError, match=r"holds no \.jsonl"):
        read_corpora([tmp_path])
