"""Labelled texts, and the pieces of them that a stage is fitted on."""

from dataclasses import dataclass
from typing import NamedTuple

HUMAN = "human"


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


@dataclass(frozen=True, slots=True)
class Crop(Sample):
    """A normalised piece of a sample, or two pieces spliced, with the characters that a machine wrote."""

    machine_start: int = 0
    machine_end: int = 0

    @classmethod
    def of(cls, sample: Sample, text: str) -> "Crop":
        labels = sample.family, sample.topic, sample.source, sample.domain, sample.lang, sample.attack
        return cls(text, *labels, 0, len(text) if sample.is_machine else 0)

    @property
    def is_mixed(self) -> bool:
        return 0 < self.machine_end - self.machine_start < len(self.text)

    def machine_share(self, start: int, end: int) -> float:
        """Of the characters in this range."""
        if end <= start:
            return float(self.machine_start < end <= self.machine_end)
        return max(min(end, self.machine_end) - max(start, self.machine_start), 0) / (end - start)


class Pair(NamedTuple):
    """Alike in genre, length and noise."""

    human: Crop
    machine: Crop
