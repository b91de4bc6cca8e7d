"""A model's figures and verdicts on labelled texts, as a whole and by group."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verifier.pan.figures import Figures, estimate

CLASSES = {False: "human", True: "machine"}
VERDICTS = ("human", "undecided", "mixed", "machine")


@dataclass(frozen=True)
class Scored:
    is_machine: bool
    topic: str
    probability: float
    verdict: str
    group: str | None = None


@dataclass(frozen=True)
class Evaluation:
    figures: Figures
    verdicts: Mapping[str, Mapping[str, int]]  # by true class, then by verdict
    groups: Mapping[str, "Evaluation"] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Sequence[Scored]) -> "Evaluation":
        """A group of one class, such as a generator's, is set against all texts of the other."""
        members: dict[str, list[Scored]] = defaultdict(list)
        for text in texts:
            if text.group is not None:
                members[text.group].append(text)
        groups = {}
        for name, own in sorted(members.items()):
            classes = {text.is_machine for text in own}
            others = [text for text in texts if text.is_machine not in classes]
            groups[name] = cls(_figures(own + others), _verdicts(own))
        return cls(_figures(texts), _verdicts(texts), groups)

    @property
    def texts(self) -> dict[str, int]:
        return {name: sum(counts.values()) for name, counts in self.verdicts.items()}

    def as_json(self) -> dict[str, Any]:
        figures = self.figures.items()
        groups = {name: group.as_json() for name, group in self.groups.items()}
        return {
            **{name: its and round(its.value, 3) for name, its in figures},
            "intervals": {name: its and [round(its.low, 3), round(its.high, 3)] for name, its in figures},
            "texts": self.texts,
            "verdicts": self.verdicts,
            **({"groups": groups} if groups else {}),
        }


def _figures(texts: Sequence[Scored]) -> Figures:
    return estimate([t.is_machine for t in texts], [t.probability for t in texts], [t.topic for t in texts])


def _verdicts(texts: Sequence[Scored]) -> dict[str, dict[str, int]]:
    counts = Counter((text.is_machine, text.verdict) for text in texts)
    return {name: {each: counts[label, each] for each in VERDICTS} for label, name in CLASSES.items()}
