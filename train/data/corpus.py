"""Reads training corpora: our own format, PAN 2024's bootstrap layout and PAN 2025's JSONL."""

import hashlib
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from verifier.documents.fields import text_fault
from verifier.documents.jsonl import at_line, read_records
from verifier.errors import VerifierError

from .samples import HUMAN, Sample

UNNAMED_GENERATOR = "machine"
SUFFIXES = (".jsonl", ".jsonl.gz")

Fields = dict[str, Any]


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
    for record in read_records(file):
        fields = record.fields
        try:
            if not _has_text(fields):
                continue
            if "family" in fields:
                yield _own_sample(fields, name)
            elif "label" in fields:
                yield _pan25_sample(fields)
            elif in_bootstrap_layout:
                yield _pan24_sample(fields, name)
            else:
                raise VerifierError(
                    'nothing says who wrote the text; add "family" ("human" or a generator) '
                    'or "label" (0 for human, 1 for machine)'
                )
        except VerifierError as cause:
            raise VerifierError(at_line(file, record.number, str(cause))) from None


def _has_text(fields: Fields) -> bool:
    if "text" not in fields:
        raise VerifierError('there is no "text"; a corpus has one labelled text on each line')
    if fields["text"] is None:
        return False
    if cause := text_fault(fields, "text"):
        raise VerifierError(cause)
    return bool(fields["text"].strip())


def _own_sample(fields: Fields, file_name: str) -> Sample:
    family = _name(fields, "family")
    if family is None:
        raise VerifierError('"family" is empty; write "human" or the name of a generator')
    return Sample(
        text=fields["text"],
        family=_family(family),
        topic=_topic(fields),
        source=_name(fields, "source") or file_name,
        domain=_name(fields, "domain") or "other",
        lang=_name(fields, "lang") or "en",
        attack=_name(fields, "attack"),
    )


def _pan24_sample(fields: Fields, file_name: str) -> Sample:
    _, _, article = (_name(fields, "id") or "").partition("/")
    if not article:
        raise VerifierError('"id" names no article; in PAN 2024\'s layout it reads MODEL/TOPIC/art-NNN')
    return Sample(fields["text"], _family(file_name), f"pan24:{article}", "pan24", "news", "en", None)


def _pan25_sample(fields: Fields) -> Sample:
    label = fields["label"]
    if label not in (0, 1, "0", "1"):
        raise VerifierError(f'"label" is {label!a:.40}; write 0 for human or 1 for machine')
    is_machine = int(label) == 1
    family = _family(_name(fields, "model") or (UNNAMED_GENERATOR if is_machine else HUMAN))
    if is_machine == (family == HUMAN):
        raise VerifierError(
            f'"label" {label} contradicts "model" {family!a:.40}; '
            'label 0 goes with the model "human", and 1 with any other'
        )
    genre = _name(fields, "genre") or "other"
    domain = "essay" if genre == "essays" else genre
    return Sample(fields["text"], family, _topic(fields), "pan25", domain, "en", None)


def _name(fields: Fields, key: str) -> str | None:
    """A field that names something; None where it is missing or blank."""
    value = fields.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise VerifierError(f'"{key}" is not a name; write it as a string')
    return str(value).strip() or None


def _family(name: str) -> str:
    # "Human" taken for a generator would put human texts in the machine class.
    return HUMAN if name.lower() == HUMAN else name


def _topic(fields: Fields) -> str:
    """A text without a topic is its own, so that copies of it stay on one side of a split."""
    if topic := _name(fields, "topic"):
        return topic
    folded = " ".join(unicodedata.normalize("NFKC", fields["text"]).split()).encode("utf-8", "surrogatepass")
    return f"text:{hashlib.sha256(folded).hexdigest()[:16]}"
