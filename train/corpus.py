"""Reads training corpora: our own format, PAN 2024's bootstrap layout and PAN 2025's JSONL."""

import gzip
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.errors import VerifierError

HUMAN = "human"
UNNAMED_GENERATOR = "machine"
SUFFIXES = (".jsonl", ".jsonl.gz")

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Sample:
    """One labelled text, as its file has it. Texts on one `topic` stay on one side of every split."""

    text: str
    family: str
    topic: str
    source: str
    domain: str
    lang: str
    attack: str | None

    @property
    def is_machine(self) -> bool:
        return self.family != HUMAN


def read_corpora(paths: Sequence[Path]) -> list[Sample]:
    """All non-empty texts, corpus by corpus, each in the order of its sorted files and their lines."""
    files = {file.resolve(): file for path in paths for file in _corpus_files(path)}
    return [sample for file in files.values() for sample in _read_file(file)]


def _corpus_files(path: Path) -> list[Path]:
    if not path.exists():
        raise VerifierError(f"{path} does not exist; give a corpus folder or a JSONL file.")
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.glob("*")) + sorted(path.glob("machines/*"))
        if file.name.lower().endswith(SUFFIXES) and not file.name.startswith(".")
    ]
    if not files:
        raise VerifierError(
            f"{path} holds no .jsonl or .jsonl.gz file; give the folder that holds the corpus's files."
        )
    return files


def _read_file(file: Path) -> Iterator[Sample]:
    name = file.name.removesuffix(".gz").rsplit(".", 1)[0]
    in_bootstrap_layout = name.lower() == HUMAN or file.absolute().parent.name == "machines"
    for line, record in _records(file):
        where = f"{file}, line {line}"
        if "text" not in record:
            raise VerifierError(f'{where} has no "text"; a corpus has one labelled text on each line.')
        text = record["text"]
        if not isinstance(text, str | None):
            raise VerifierError(f'{where}: "text" is not a string; put it in double quotes.')
        if not text or text.isspace():
            continue
        parse: Callable[[Record, str, str], Sample]
        if "family" in record:
            parse = _own_sample
        elif "label" in record:
            parse = _pan25_sample
        elif in_bootstrap_layout:
            parse = _pan24_sample
        else:
            raise VerifierError(
                f'{where} does not say who wrote its text; add "family" ("human" or a generator) '
                'or "label" (0 for human, 1 for machine).'
            )
        yield parse(record, name, where)


def _own_sample(record: Record, file_name: str, where: str) -> Sample:
    family = _name(record, "family", where)
    if family is None:
        raise VerifierError(f'{where}: "family" is empty; write "human" or the name of a generator.')
    return Sample(
        text=record["text"],
        family=_family(family),
        topic=_name(record, "topic", where) or _topic_of(record["text"]),
        source=_name(record, "source", where) or file_name,
        domain=_name(record, "domain", where) or "other",
        lang=_name(record, "lang", where) or "en",
        attack=_name(record, "attack", where),
    )


def _pan24_sample(record: Record, file_name: str, where: str) -> Sample:
    _, _, article = (_name(record, "id", where) or "").partition("/")
    if not article:
        raise VerifierError(
            f'{where}: "id" names no article; in PAN 2024\'s layout it reads MODEL/TOPIC/art-NNN.'
        )
    return Sample(record["text"], _family(file_name), f"pan24:{article}", "pan24", "news", "en", None)


def _pan25_sample(record: Record, file_name: str, where: str) -> Sample:
    label = record["label"]
    if label not in (0, 1, "0", "1"):
        raise VerifierError(f'{where}: "label" is {label!a:.40}; write 0 for human or 1 for machine.')
    is_machine = int(label) == 1
    family = _family(_name(record, "model", where) or (UNNAMED_GENERATOR if is_machine else HUMAN))
    if is_machine == (family == HUMAN):
        raise VerifierError(
            f'{where}: "label" {label} contradicts "model" {family!a:.40}; '
            'label 0 goes with the model "human", and 1 with any other.'
        )
    genre = _name(record, "genre", where) or "other"
    domain = "essay" if genre == "essays" else genre
    topic = _name(record, "topic", where) or _topic_of(record["text"])
    return Sample(record["text"], family, topic, "pan25", domain, "en", None)


def _name(record: Record, key: str, where: str) -> str | None:
    """A field that names something; None where it is missing or blank."""
    value = record.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise VerifierError(f'{where}: "{key}" is not a name; write it as a string.')
    return str(value).strip() or None


def _family(name: str) -> str:
    # "Human" taken for a generator would put human texts in the machine class.
    return HUMAN if name.lower() == HUMAN else name


def _topic_of(text: str) -> str:
    """A text without a topic is its own, so that copies of it stay on one side of a split."""
    folded = " ".join(text.split()).encode("utf-8", "surrogatepass")
    return f"text:{hashlib.sha256(folded).hexdigest()[:16]}"


def _records(file: Path) -> Iterator[tuple[int, Record]]:
    opener = gzip.open if file.suffix == ".gz" else open
    with opener(file, "rt", encoding="utf-8-sig", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield number, json.loads(line)
