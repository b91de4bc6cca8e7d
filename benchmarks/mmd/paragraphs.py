"""News paragraphs by humans and five generators, as cached sentence features of the untouched extractor."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import joblib
import torch
from torch import Tensor

from benchmarks.cache import FOLDER
from verifier.detectors.extractor import Extractor, ExtractorSettings
from verifier.runtime.base_models import OPENAI_DETECTOR
from verifier.runtime.hardware import choose_hardware
from verifier.train.data.corpus import read_corpora
from verifier.train.data.samples import HUMAN
from verifier.two_sample import usable_sentences

SOURCE, DOMAIN = "gecscore.jsonl.gz", "news"
SEEN, UNSEEN = ("gpt-3.5", "gemini", "llama"), ("claude", "gpt-4o")
TRAINING_TOPICS, TEST_TOPICS, SENTENCES = 150, 60, 6


@dataclass(frozen=True)
class Paragraphs:
    """Features by author, [topics, SENTENCES, width], standardised on the training side."""

    training: dict[str, Tensor]
    test: dict[str, Tensor]

    def machine_sentences(self, populations: int) -> Tensor:
        """Equal shares of the first generators, as many sentences in all as the humans have."""
        share = len(self.training[HUMAN]) // populations
        return torch.cat([self.training[author][:share] for author in SEEN[:populations]]).flatten(0, 1)


def load_paragraphs(corpus: Path) -> Paragraphs:
    texts: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for sample in read_corpora([corpus / SOURCE]):
        if sample.domain == DOMAIN and sample.attack is None:
            sentences = usable_sentences(sample.text)
            if len(sentences) >= SENTENCES:
                texts[sample.family][sample.topic] = sentences[:SENTENCES]
    authors = (HUMAN, *SEEN, *UNSEEN)
    shared = sorted(set.intersection(*(set(texts[author]) for author in authors)))
    topics = Random(0).sample(shared, TRAINING_TOPICS + TEST_TOPICS)
    profile_sentences = tuple(texts[author][topic][1] for author in (HUMAN, *SEEN) for topic in topics[:16])
    cached_features = joblib.Memory(FOLDER, verbose=0).cache(_features)

    def features(author: str, chosen: list[str]) -> Tensor:
        sentences = [sentence for topic in chosen for sentence in texts[author][topic]]
        return cached_features(sentences, profile_sentences).unflatten(0, (-1, SENTENCES))

    # The q-th generator is only ever a q-th part of the training data.
    sizes = {HUMAN: TRAINING_TOPICS} | {author: TRAINING_TOPICS // q for q, author in enumerate(SEEN, 1)}
    training = {author: features(author, topics[:size]) for author, size in sizes.items()}
    test = {author: features(author, topics[TRAINING_TOPICS:]) for author in authors}
    spread, centre = torch.std_mean(training[HUMAN], dim=(0, 1))
    return Paragraphs(*({a: (f - centre) / spread for a, f in side.items()} for side in (training, test)))


def _features(sentences: list[str], profile_sentences: tuple[str, ...]) -> Tensor:
    return _extractor(profile_sentences).text_features(sentences)


@cache
def _extractor(profile_sentences: tuple[str, ...]) -> Extractor:
    extractor = Extractor(ExtractorSettings(OPENAI_DETECTOR, layers=(12,)), choose_hardware("cpu"))
    extractor.lower_precision(extractor.measure_profile(profile_sentences))
    return extractor
