"""Reads texts whose authors are known: tables, PAN's layouts, and a folder for each class."""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.documents.delimited import MissingColumn, column_name
from verifier.documents.document import Document, Fault, Unreadable
from verifier.documents.fields import quote, text_fault
from verifier.documents.files import read_documents
from verifier.documents.jsonl import BadLine
from verifier.documents.labels import HUMAN, MACHINE, Labels, contradicts, is_blank, names_humans
from verifier.documents.parquet import parquet_rows
from verifier.documents.tables import is_table, read_table
from verifier.errors import VerifierError

_FAMILY, _LABEL, _MODEL, _TOPIC = "family", "label", "model", "topic"
_PAN24_MACHINES = "machines"
_HIDDEN = (".", "__")
_NAME_COLUMNS = "name the columns with --text-column and --label-column"


@dataclass(frozen=True)
class Columns:
    """Where a table says what. Names match in any letter case."""

    text: str = "text"
    label: str | None = None
    topic: str | None = None  # "topic", where there is one
    human_labels: Sequence[str] = ()  # if given, all other labels are machines

    @property
    def labels(self) -> list[str]:
        return [self.label] if self.label else [_FAMILY, _LABEL]


@dataclass(frozen=True)
class Labelled:
    document: Document
    author: str  # `HUMAN`, `MACHINE` or a generator
    topic: str  # texts on one topic are not independent
    collection: str  # the name of its file, or of the folder of classes
    fields: Mapping[str, Any]  # all of its row

    @property
    def is_machine(self) -> bool:
        return self.author != HUMAN

    def name(self, column: str) -> str | None:
        """What the row has in a column, unless that is missing or blank."""
        try:
            return _name(self.fields, column)
        except VerifierError as cause:
            raise VerifierError(f"{self.document.place}: {cause}.") from None


def read_labelled(paths: Sequence[Path], columns: Columns | None = None) -> Iterator[Labelled]:
    """All non-empty texts, in order. Raises VerifierError at the first fault, since a part would mislead."""
    columns = columns or Columns()
    labels = Labels(columns.human_labels)
    for member in {each.resolve(): each for path in paths for each in _members(path)}.values():
        read = _read_class if member.is_dir() else _read_table
        yield from (text for text in read(member, columns, labels) if text.document.text.strip())
    labels.finish()


def _members(path: Path) -> list[Path]:
    """Its tables, or else its classes' folders."""
    if not path.exists():
        raise VerifierError(f"{path} does not exist; give a file or a folder of labelled texts.")
    if not path.is_dir():
        return [path]
    found = sorted(each for each in path.iterdir() if not each.name.startswith(_HIDDEN))
    tables, folders = list(filter(_is_table, found)), list(filter(Path.is_dir, found))
    if tables and any(names_humans(folder.name) for folder in folders):
        raise VerifierError(f"{path} holds both {tables[0].name} and folders of classes; give one kind.")
    if tables or (folders == [path / _PAN24_MACHINES] and any(map(_is_table, folders[0].iterdir()))):
        return tables + list(filter(_is_table, sorted(path.glob(f"{_PAN24_MACHINES}/*"))))
    if not folders:
        raise VerifierError(
            f"{path} holds no .jsonl, .csv, .tsv or .parquet file, and no folder for each class, such as "
            "human and ai; give the folder that holds those."
        )
    return folders


def _is_table(path: Path) -> bool:
    is_named_so = is_table(path.name) or path.suffix.lower() == ".parquet"
    return is_named_so and not path.name.startswith(_HIDDEN) and not path.is_dir()


def _read_class(folder: Path, columns: Columns, labels: Labels) -> Iterator[Labelled]:
    try:
        author = labels.author(folder.name, "the folder's name", folder.parent)
    except VerifierError as cause:
        raise VerifierError(f"{folder}: {cause}.") from None
    for found in read_documents([folder], columns.text):
        if isinstance(found, Fault):
            raise VerifierError(found.message)
        # human/harbour.txt and ai/harbour.md are on one topic.
        topic = f"file:{Path(found.place).stem}" if found.sha256 else _own_topic(found.text)
        yield Labelled(found, author, topic, folder.absolute().parent.name, {})


def _read_table(file: Path, columns: Columns, labels: Labels) -> Iterator[Labelled]:
    is_parquet = file.suffix.lower() == ".parquet"
    try:
        rows = parquet_rows(file) if is_parquet else read_table(file, [[columns.text], columns.labels]).rows
        for row in rows:
            place = f"{file}, {'row' if is_parquet else 'line'} {row.number}"
            try:
                if isinstance(row, BadLine):
                    raise VerifierError(row.cause)
                if (text := _text(row.fields, columns.text)).strip():
                    yield _labelled(Document(place, text, place), row.fields, file, columns, labels)
            except VerifierError as cause:
                raise VerifierError(f"{place}: {cause}.") from None
    except MissingColumn as error:
        raise VerifierError(f"{file}: {error}; {_NAME_COLUMNS}.") from error
    except Unreadable as error:
        raise VerifierError(f"{file}: {error}.") from error


def _labelled(
    document: Document, fields: Mapping[str, Any], file: Path, columns: Columns, labels: Labels
) -> Labelled:
    name = file.name.removesuffix(".gz").rsplit(".", 1)[0]
    if key := next(filter(None, (_key(fields, column) for column in columns.labels)), None):
        author = _author(fields, key, columns, labels, file)
        return Labelled(document, author, _topic(fields, document.text, columns), name, fields)
    if not columns.label and (name.lower() == HUMAN or file.absolute().parent.name == _PAN24_MACHINES):
        return Labelled(
            document, labels.declared(name), _article(fields), "pan24", {"domain": "news", **fields}
        )
    wanted = " or ".join(map(quote, columns.labels))
    raise VerifierError(f"nothing says who wrote the text; add {wanted}, or name another with --label-column")


def _text(fields: Mapping[str, Any], column: str) -> str:
    key = _key(fields, column)
    if key is None:
        raise VerifierError(
            f"there is no {quote(column)} among {quote(list(fields))}; give one labelled text on each line, "
            f"or {_NAME_COLUMNS}"
        )
    if fields[key] is not None and (cause := text_fault(fields, key)):
        raise VerifierError(cause)
    return fields[key] or ""


def _author(fields: Mapping[str, Any], key: str, columns: Columns, labels: Labels, file: Path) -> str:
    if column_name(key) == _FAMILY and (family := _name(fields, key)) and not family.isdigit():
        author = labels.declared(family)
        if not columns.label and contradicts(label := _name(fields, _LABEL), author):
            raise VerifierError(
                f'"label" {quote(label)} contradicts {quote(key)} {quote(family)}; '
                "name the column that says who wrote the text with --label-column"
            )
        return author
    author, model = labels.author(fields[key], key, file), _name(fields, _MODEL)
    if model is None or is_blank(model) or column_name(key) == _MODEL:
        return author
    if (author == HUMAN) != names_humans(model):
        raise VerifierError(
            f'{quote(key)} {quote(fields[key])} contradicts "model" {quote(model)}; '
            'a human text has no model, or the model "human"'
        )
    return model if author == MACHINE else author


def _topic(fields: Mapping[str, Any], text: str, columns: Columns) -> str:
    if columns.topic and _key(fields, columns.topic) is None:
        raise VerifierError(f"there is no {quote(columns.topic)}; check --topic-column")
    return _name(fields, columns.topic or _TOPIC) or _own_topic(text)


def _own_topic(text: str) -> str:
    """Copies of a text share it, and so stay on one side of a split."""
    folded = " ".join(unicodedata.normalize("NFKC", text).split()).encode("utf-8", "surrogatepass")
    return f"text:{hashlib.sha256(folded).hexdigest()[:16]}"


def _article(fields: Mapping[str, Any]) -> str:
    _, _, article = (_name(fields, "id") or "").partition("/")
    if not article:
        raise VerifierError('"id" names no article; in PAN 2024\'s layout it reads MODEL/TOPIC/art-NNN')
    return f"pan24:{article}"


def _name(fields: Mapping[str, Any], column: str) -> str | None:
    key = _key(fields, column)
    value = None if key is None else fields[key]
    if isinstance(value, list | dict):
        raise VerifierError(f"{quote(key)} is not a name; write it as a string")
    is_missing = value is None or value != value  # NaN
    return None if is_missing else str(value).strip() or None


def _key(fields: Mapping[str, Any], column: str) -> str | None:
    if column in fields:
        return column
    wanted = column_name(column)
    return next((key for key in fields if column_name(key) == wanted), None)
