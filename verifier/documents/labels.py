"""What a label says of a text's author. One that could mean either class is refused, never guessed."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from verifier.documents.fields import quote
from verifier.errors import VerifierError

HUMAN, MACHINE = "human", "machine"  # the latter where no generator is named

_HUMAN_WORDS = {"human", "humans", "person", "people"}
_MACHINE_WORDS = {
    "ai",
    "machine",
    "machines",
    "llm",
    "llms",
    "lm",
    "bot",
    "chatbot",
    "synthetic",
    "generated",
}
_FILLERS = {"text", "texts", "written", "authored", "made", "by"}
_BLANKS = {"", "na", "n a", "nan", "none", "null"}
# They name neither a generator nor, for certain, a class.
_UNCLEAR_WORDS = {
    "true", "false", "t", "f", "yes", "no", "y", "n", "h", "m", "a", "real", "fake", "original", "authentic",
    "genuine", "natural", "student", "students", "author", "writer", "user", "mixed", "hybrid", "both",
    "other", "unknown", "unsure", "undecided", "positive", "negative", "not", "non", "label", "class",
}  # fmt: skip
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0*)?(?:[eE]\+?0+)?")
_REMEDY = 'write "human" or 0, and "machine", 1 or a generator, or name the human one with --human-label'


class Labels:
    """Reads the labels of one run. `finish` refuses what only shows once all are read."""

    def __init__(self, human_labels: Collection[str] = ()) -> None:
        self.human_labels = set(map(_fold, human_labels))
        self._met: set[str] = set()
        self._spellings: dict[str, str] = {}  # each generator's first
        self._has_human = False
        self._unnamed: set[object] = set()  # the files that use a word or a number for all machines
        self._named: dict[object, str] = {}  # those whose labels are taken for generators, with the first

    def author(self, label: object, column: str, file: object) -> str:
        """`HUMAN`, `MACHINE` or a generator."""
        if is_blank(label):
            raise VerifierError(f"{quote(column)} is empty; {_REMEDY}")
        if isinstance(label, list | dict):
            raise VerifierError(f"{quote(column)} is {quote(label)}, not one label; {_REMEDY}")
        self._met.add(_fold(label))
        author = self._as_told(label) if self.human_labels else _read(label, column)
        if author == HUMAN:
            self._has_human = True
        elif author == MACHINE:
            self._unnamed.add(file)
        else:
            author = self._spellings.setdefault(author.casefold(), author)
            self._named.setdefault(file, author)
        return author

    def declared(self, name: str) -> str:
        """For a place that can only hold "human" or a generator."""
        is_human = names_humans(name) or _fold(name) in self.human_labels
        self._met.add(_fold(name))
        self._has_human |= is_human
        return HUMAN if is_human else name

    def finish(self) -> None:
        if unmet := self.human_labels - self._met:
            raise VerifierError(f"No text has the label {quote(min(unmet))}; check --human-label.")
        for file, name in () if self.human_labels else self._named.items():
            if not self._has_human:
                raise VerifierError(
                    f"{file}: no label says human, so {quote(name)} may not be a generator; {_REMEDY}."
                )
            if file in self._unnamed:
                raise VerifierError(
                    f"{file}: {quote(name)} stands beside a label for all machines, so it may not be a "
                    "generator; relabel it, or name each human label with --human-label."
                )

    def _as_told(self, label: object) -> str:
        if _fold(label) in self.human_labels or names_humans(label):
            return HUMAN
        return MACHINE if _names_machines(label) or _is_unclear(label) else str(label).strip()


def is_blank(value: object) -> bool:
    """Also as pandas and R write a missing value."""
    return _fold(value) in _BLANKS


def names_humans(label: object) -> bool:
    words = _words(label)
    return not words.isdisjoint(_HUMAN_WORDS) and words <= _HUMAN_WORDS


def contradicts(label: object, author: str) -> bool:
    """Whether the label plainly names the other class."""
    if author == HUMAN:
        return _fold(label) == "1" or _names_machines(label)
    return _fold(label) == "0" or names_humans(label)


def _names_machines(label: object) -> bool:
    words = _words(label)
    return bool(words) and words <= _MACHINE_WORDS


def _read(label: object, column: str) -> str:
    if _fold(label) in ("0", "1"):
        if not _words(column).isdisjoint({*_HUMAN_WORDS, "real", "original", "authentic", "genuine"}):
            raise VerifierError(
                f"under {quote(column)}, 1 may mean human or machine; name the human label with --human-label"
            )
        return HUMAN if _fold(label) == "0" else MACHINE
    if names_humans(label):
        return HUMAN
    if _names_machines(label):
        return MACHINE
    if _is_unclear(label):
        raise VerifierError(f"{quote(column)} is {quote(label)}, which is ambiguous; {_REMEDY}")
    return str(label).strip()


def _is_unclear(label: object) -> bool:
    if not isinstance(label, str) or not any(map(str.isalpha, label)) or label.startswith("#"):
        return True  # the last is a spreadsheet's error
    words = _words(label)
    is_near_a_class = any(get_close_matches(word, (HUMAN, MACHINE), cutoff=0.75) for word in words)
    return is_near_a_class or HUMAN in _fold(label) or words <= _UNCLEAR_WORDS | _MACHINE_WORDS | _HUMAN_WORDS


def _words(label: object) -> set[str]:
    """In "human-generated", the second word only says "made"."""
    words = set(_fold(label).split()) - _FILLERS
    return words - {"generated"} or words


def _fold(label: object) -> str:
    text = str(label).strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1]
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()))
