"""The published recipe's settings, and the texts that each of its stages is fitted on."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from verifier.detectors.paper.distance import scored_sentences
from verifier.errors import VerifierError
from verifier.normalise import normalise
from verifier.runtime.base_models import GPT2, OPENAI_DETECTOR, Pretrained

from ..data.samples import Sample
from ..data.split import split_by_topic
from ..data.survey import modelled_generators

TOPIC_SHARES = (0.8, 0.1, 0.1)  # for the authorial models and the kernel, for the SVM, and for the fusion
# The least that a small budget leaves to a stage.
MIN_PAIRS = 4
MIN_SENTENCES = 16

Pair = tuple[str, str]


@dataclass(frozen=True)
class PaperRecipe:
    seed: int = 0
    texts: int | None = None  # whole texts, over all stages; None takes the whole corpus
    epochs: int = 20  # of each authorial model; the kernel gets five times as many
    learning_rate: float = 2e-5  # of the authorial models
    language_model: Pretrained = GPT2
    extractor: Pretrained = OPENAI_DETECTOR
    projection: int = 512  # φ's width for each token
    kernel_sentences: int = 4000  # of each class at most, since one's features take 150 kB
    reference_size: int = 400


@dataclass(frozen=True)
class StageTexts:
    """All normalised. A pair is a machine text, then a human one."""

    authors: dict[str, list[str]]
    human_sentences: list[str]
    machine_sentences: list[str]
    reference: list[str]
    svm_pairs: list[Pair]  # topics that the authorial models never saw
    fusion_pairs: list[Pair]  # topics that no earlier stage saw


def draw_stage_texts(samples: Sequence[Sample], recipe: PaperRecipe) -> StageTexts:
    rng = random.Random(recipe.seed)
    networks, svm, fusion = split_by_topic(samples, TOPIC_SHARES, recipe.seed)
    for_authors, for_svm, for_fusion = (
        round(recipe.texts * share) if recipe.texts else 2 * len(samples) for share in TOPIC_SHARES
    )
    humans, machines = _classes(networks)
    generators = modelled_generators(samples)
    authors: dict[str, list[str]] = defaultdict(list)
    modelled = [sample for sample in machines if sample.family in generators]
    for sample in islice(_in_turns(modelled, rng), max(for_authors, len(generators))):
        authors[sample.family].append(sample.text)

    sentences = min(recipe.kernel_sentences, max(MIN_SENTENCES, recipe.texts or recipe.kernel_sentences))
    texts = StageTexts(
        authors=dict(sorted(authors.items())),
        human_sentences=_draw_sentences(humans, sentences, rng),
        machine_sentences=_draw_sentences(machines, sentences, rng),
        reference=_draw_sentences(humans, recipe.reference_size, rng),
        svm_pairs=_draw_pairs(svm, max(MIN_PAIRS, for_svm // 2), rng),
        fusion_pairs=_draw_pairs(fusion, max(MIN_PAIRS, for_fusion // 2), rng),
    )
    if not all(vars(texts).values()):
        raise VerifierError(
            "A stage is left without texts once the corpus is split by topic and normalised; "
            "give each generator, and the humans, texts with words on more topics."
        )
    return texts


def _classes(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    return [s for s in samples if not s.is_machine], [s for s in samples if s.is_machine]


def _in_turns(samples: Sequence[Sample], rng: random.Random) -> Iterator[Sample]:
    """Each text once, normalised, with the families taking turns so that any first few are an even draw."""
    families: dict[str, list[Sample]] = defaultdict(list)
    for sample in rng.sample(samples, len(samples)):
        families[sample.family].append(sample)
    queues = rng.sample([_normalised(members) for members in families.values()], len(families))
    return filter(None, chain.from_iterable(zip_longest(*queues)))


def _normalised(samples: Sequence[Sample]) -> Iterator[Sample]:
    return (replace(sample, text=text) for sample in samples if (text := normalise(sample.text)))


def _draw_sentences(samples: Sequence[Sample], count: int, rng: random.Random) -> list[str]:
    """From as many texts as sentences, for variety."""
    drawn = islice(_in_turns(samples, rng), count)
    sentences = [sentence for sample in drawn for sentence in scored_sentences(sample.text)]
    return rng.sample(sentences, min(count, len(sentences)))


def _draw_pairs(samples: Sequence[Sample], count: int, rng: random.Random) -> list[Pair]:
    """Machine texts, each with a human one on its topic, or else of its domain and language, or else any."""
    raw_humans, machines = _classes(samples)
    humans = list(_normalised(raw_humans))
    on_topic: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    in_domain: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for human in humans:
        on_topic[human.topic, human.lang].append(human)
        in_domain[human.domain, human.lang].append(human)
    return [
        (machine.text, rng.choice(partners).text)
        for machine in islice(_in_turns(machines, rng), count)
        if (
            partners := on_topic[machine.topic, machine.lang]
            or in_domain[machine.domain, machine.lang]
            or humans
        )
    ]
