import csv
import json
import random

import pytest

from verifier.documents.labelled import Columns, read_labelled
from verifier.errors import VerifierError


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pytest.importorskip("pyarrow")
        pytest.importorskip("pandas").DataFrame(rows).to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter="\t" if path.suffix == ".tsv" else ";")
            writer.writeheader()
            writer.writerows(rows)
    return path


def read(path, **columns):
    return [(each.document.text, each.author) for each in read_labelled([path], Columns(**columns))]


def authors(tmp_path, labels, column="label", **columns):
    file = write(tmp_path / "a.jsonl", [{"text": "words", column: label} for label in labels])
    return [author for _, author in read(file, label=column, **columns)]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv", ".parquet"])
def test_every_kind_of_table_gives_back_what_was_written(tmp_path, suffix):
    rng = random.Random(suffix)
    pieces = ["café", "a, b; c", '"said"', "two\nlines", "0", "label", "Łódź"]
    expected = [(" ".join(rng.choices(pieces, k=4)), rng.choice(["human", "gpt-4o"])) for _ in range(40)]
    file = write(tmp_path / f"a{suffix}", [{"Essay": text, "Who": who} for text, who in expected])
    assert read(file, text="essay", label="who") == expected


@pytest.mark.parametrize(
    "labels",
    [(0, 1), ("0", " 1"), (0.0, "1,0"), ("0.00E+00", "1.0"), ("Human", "AI"), ("HUMAN", "Machine"),
     ("human_written", "AI-generated"), ("Human-Generated Text", "generated"), ("HumanWritten", "LLM")],
)  # fmt: skip
def test_numbers_and_words_name_the_two_classes(tmp_path, labels):
    assert authors(tmp_path, labels) == ["human", "machine"]


def test_any_other_name_is_a_generator(tmp_path):
    names = [
        "human",
        "GPT-4o",
        "ChatGPT",
        "llama 3",
        "o3",
        "text-davinci-003",
        "other-chat",
        "Yi",
        "command-a",
    ]
    assert authors(tmp_path, [*names, "gpt-4O"]) == [*names, "GPT-4o"]


@pytest.mark.parametrize(
    "label",
    [True, "FALSE", "yes", "real", "fake", 2, -1, "0.5", "mixed", "human+ai", "humanized", "not human",
     "Humna", "student", "not AI", "AI-edited human", ["human"], "", None, "NA", "?", "#REF!"],
)  # fmt: skip
def test_an_ambiguous_label_is_refused_with_its_line(tmp_path, label):
    with pytest.raises(VerifierError, match=r"line 2: .*--human-label"):
        authors(tmp_path, ["human", label])


@pytest.mark.parametrize(
    ("labels", "column", "cause"),
    [
        ((0, 1), "is_human", "may mean human or machine"),
        ((0, 1), "isReal", "may mean human or machine"),
        (("Mensch", "gpt-4"), "label", "no label says human"),
        (("human", "ai", "teacher"), "label", '"teacher" stands beside'),
    ],
)
def test_labels_that_are_ambiguous_together_are_refused(tmp_path, labels, column, cause):
    with pytest.raises(VerifierError, match=cause):
        authors(tmp_path, labels, column)


def test_the_user_can_say_which_labels_are_human(tmp_path):
    assert authors(tmp_path, [1, 0], "is_human", human_labels=["1"]) == ["human", "machine"]
    labels = ["Real", "teacher", "human", "fake", "claude"]
    assert authors(tmp_path, labels, human_labels=["real", "teacher"]) == [
        *["human"] * 3,
        "machine",
        "claude",
    ]
    with pytest.raises(VerifierError, match='No text has the label "raal"'):
        authors(tmp_path, labels, human_labels=["raal"])


def test_a_hugging_face_class_is_read_by_its_name(tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    features = {"label": {"names": ["ai", "human"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table({"text": ["a", "b"], "label": [0, 1]}, metadata=metadata), tmp_path / "a.parquet")
    assert read(tmp_path) == [("a", "machine"), ("b", "human")]


def test_a_folder_for_each_class(tmp_path):
    for name in ("Human/rain.txt", "Human/2026/snow.txt", "gpt-4/rain.md", "README.md", ".git/config"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("words")
    snow, rain, answer = read_labelled([tmp_path])
    assert [each.author for each in (snow, rain, answer)] == ["human", "human", "gpt-4"]
    assert snow.topic != rain.topic == answer.topic

    (tmp_path / "gpt-4/broken.docx").write_text("words")
    with pytest.raises(VerifierError, match=r"broken\.docx"):
        read(tmp_path)
    write(tmp_path / "more.csv", [{"text": "a", "label": 0}])
    with pytest.raises(VerifierError, match=r"both more\.csv and folders"):
        read(tmp_path)


def test_folders_that_are_not_classes_are_refused(tmp_path):
    for name in ("train", "test"):
        write(tmp_path / name / "a.jsonl", [{"text": "a", "label": 0}])
    with pytest.raises(VerifierError, match="no label says human"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "columns", "cause"),
    [
        ("a.csv", {"label": "class"}, r'no column is named "class".*--label-column'),
        ("a.parquet", {"text": "essay"}, r'row 1: there is no "essay".*--text-column'),
        ("a.jsonl", {"topic": "prompt"}, r"line 1: .*--topic-column"),
    ],
)
def test_a_missing_column_is_named(tmp_path, name, columns, cause):
    with pytest.raises(VerifierError, match=cause):
        read(write(tmp_path / name, [{"text": "a", "label": 0}]), **columns)


def test_parquet_that_is_cut_short_is_refused(tmp_path):
    file = write(tmp_path / "a.parquet", [{"text": "a", "label": 0}])
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(VerifierError, match="damaged"):
        read(file)


@pytest.mark.parametrize(
    ("family", "label"), [("llama", 0), ("llama", "Human"), ("human", 1), ("human", "AI")]
)
def test_a_family_never_overrules_a_label_unasked(tmp_path, family, label):
    file = write(tmp_path / "a.jsonl", [{"text": "words", "family": family, "label": label}])
    with pytest.raises(VerifierError, match=r"line 1.*contradicts.*--label-column"):
        read(file)
    assert read(file, label="family") == [("words", family)]
    assert read(file, label="label") == [("words", "machine" if family == "human" else "human")]
