"""Says what a corpus holds, and refuses one that cannot be trained on before any long work starts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from verifier.errors import VerifierError

from .samples import HUMAN, Sample

# Below 30, since real corpora lose a few texts to blanks: PAN 2024's has empty ones.
MIN_AUTHOR_TEXTS = 25
MIN_CLASS_TOPICS = 10
NAMES_LISTED = 30


def modelled_generators(samples: Sequence[Sample]) -> list[str]:
    """The generators with enough texts for an authorial model. The others only serve as machine text."""
    texts = Counter(sample.family for sample in samples if sample.is_machine)
    return sorted(family for family, count in texts.items() if count >= MIN_AUTHOR_TEXTS)


def describe(samples: Sequence[Sample], models_authors: bool = True) -> str:
    """A few lines for the terminal: classes, topics, generators, sources, domains and languages."""
    generators = [sample.family for sample in samples if sample.is_machine]
    lines = [
        f"Found {len(samples):,} texts on {_count_topics(samples):,} topics: "
        f"{len(samples) - len(generators):,} human, {len(generators):,} machine.",
        f"Generators: {_tally(generators)}",
        f"Sources: {_tally(sample.source for sample in samples)}",
        f"Domains: {_tally(sample.domain for sample in samples)}",
        f"Languages: {_tally(sample.lang for sample in samples)}",
    ]
    modelled = set(modelled_generators(samples))
    if models_authors and (scarce := [family for family in generators if family not in modelled]):
        lines.append(
            f"Under {MIN_AUTHOR_TEXTS} texts, so used as machine text but given no authorial model: "
            f"{_tally(scarce)}"
        )
    return "\n".join(lines)


def require_two_classes(samples: Sequence[Sample]) -> None:
    machines = sum(sample.is_machine for sample in samples)
    if not samples:
        raise VerifierError("The corpus holds no text; give files with one labelled text on each line.")
    if machines == len(samples):
        raise VerifierError(
            f'The corpus holds only machine texts; add human ones ("family": "{HUMAN}", "label": 0, '
            "or PAN 2024's human.jsonl)."
        )
    if not machines:
        raise VerifierError(
            'The corpus holds only human texts; add machine ones (a generator as "family", "label": 1, '
            "or PAN 2024's machines folder)."
        )


def require_trainable(samples: Sequence[Sample]) -> None:
    """Raises `VerifierError` for a corpus with one class, too few texts or too few topics to split on."""
    require_two_classes(samples)
    humans = [sample for sample in samples if not sample.is_machine]
    if len(humans) < MIN_AUTHOR_TEXTS:
        raise VerifierError(
            f"The corpus has too few human texts, {len(humans)}; give at least {MIN_AUTHOR_TEXTS}."
        )
    if not modelled_generators(samples):
        most = max(Counter(sample.family for sample in samples if sample.is_machine).values())
        raise VerifierError(
            f"The corpus has too few texts of any one generator, {most} at most; give at least "
            f"{MIN_AUTHOR_TEXTS}, or list related generators under one name."
        )
    require_topics(samples)


def require_topics(samples: Sequence[Sample]) -> None:
    for name, is_machine in (("human", False), ("machine", True)):
        members = [sample for sample in samples if sample.is_machine == is_machine]
        if (topics := _count_topics(members)) < MIN_CLASS_TOPICS:
            raise VerifierError(
                f"The {name} texts have too few distinct topics to split on, {topics}; give at least "
                f'{MIN_CLASS_TOPICS}, or leave "topic" out so that each different text is its own.'
            )


def _count_topics(samples: Sequence[Sample]) -> int:
    return len({sample.topic for sample in samples})


def _tally(names: Iterable[str]) -> str:
    counts = Counter(names)
    # A name comes from the user's file, and must not steer the terminal.
    entries = [
        f"{name if name.isprintable() else ascii(name):.60} {count:,}"
        for name, count in counts.most_common(NAMES_LISTED)
    ]
    if len(counts) > NAMES_LISTED:
        entries.append(f"and {len(counts) - NAMES_LISTED:,} more")
    return ", ".join(entries) or "none"
