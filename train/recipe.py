"""The default recipe's settings, and the texts that each of its stages is fitted on."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from verifier.base_models import DISTILGPT2, OPENAI_DETECTOR, XLM_ROBERTA
from verifier.extractor import ExtractorSettings
from verifier.language_model import LanguageModelSettings

from .corpus import HUMAN, Sample
from .languages import split_by_language
from .mining import mine_hard_pairs
from .sampling import Cropping, draw_author_crops, draw_crops
from .split import hold_back_sources, split_by_topic
from .survey import modelled_generators
from .tuning import TuningSettings

LANGUAGE_MODEL = LanguageModelSettings(DISTILGPT2)
EXTRACTOR = ExtractorSettings(OPENAI_DETECTOR, layers=(2, 4, 6, 8))
# Its eighth layer carries what was learnt on English to other languages far better than the lower ones.
MULTILINGUAL_EXTRACTOR = ExtractorSettings(XLM_ROBERTA, layers=(8,))
HELD_BACK_SHARE = 0.12
TOPIC_SHARES = (0.76, 0.14, 0.10)  # for the networks, for the SVM and the kernel, and for the fusion
FOREIGN_TOPIC_SHARES = (0.7, 0.3)  # for the multilingual kernel, and for its fusion
MAX_CROPS_PER_TEXT = 4
MIN_CROPS = 16
CANDIDATES_PER_TUNING_CROP = 3
# Humans are the yardstick for every other author, and far more varied.
HUMAN_AUTHOR_WEIGHT = 4


@dataclass(frozen=True)
class DefaultRecipe:
    seed: int = 0
    texts: int = 60_000  # crops drawn, over all stages
    epochs: int = 1  # of tuning the extractor
    language_model: LanguageModelSettings = LANGUAGE_MODEL
    extractor: ExtractorSettings = EXTRACTOR
    multilingual_extractor: ExtractorSettings = MULTILINGUAL_EXTRACTOR
    tuning: TuningSettings = field(default_factory=TuningSettings)
    listed_tokens: int = 6912  # of the language model's vocabulary
    adapter_rank: int = 64
    reference_size: int = 800  # windows of each class


@dataclass(frozen=True)
class StageTexts:
    """Crops for each stage. All but `authors` alternate a human and a machine text."""

    language: str  # the corpus's commonest
    tuning: list[Sample]
    authors: list[Sample]
    signals: list[Sample]  # the SVM, the kernel and the reference sets: topics that the networks never saw
    fusion: list[Sample]  # further topics, and whole sources, that no earlier stage saw
    multilingual: list[Sample]  # for that branch's kernel, in all languages; empty if there is only one
    foreign: list[Sample]  # for that branch's fusion: further topics in the other languages
    # The whole texts that `fusion` was drawn from, for the calibration.
    fusion_topics: list[Sample]
    held_back: list[Sample]


def draw_stage_texts(samples: Sequence[Sample], recipe: DefaultRecipe) -> StageTexts:
    language, native, foreign = split_by_language(samples)
    familiar, held_back = hold_back_sources(native, HELD_BACK_SHARE)
    networks, signals, fusion = split_by_topic(familiar, TOPIC_SHARES, recipe.seed)
    budget = min(recipe.texts, MAX_CROPS_PER_TEXT * len(samples))
    tokenizer = recipe.extractor.base.tokenizer()

    def draw(stage: str, part: list[Sample], share: float, cropping: Cropping) -> list[Sample]:
        rng = random.Random(f"{recipe.seed} {stage}")
        return draw_crops(part, max(MIN_CROPS, round(budget * share)), cropping, tokenizer, rng)

    weights = {HUMAN: HUMAN_AUTHOR_WEIGHT} | dict.fromkeys(modelled_generators(samples), 1)
    per_author = max(2, round(budget * 0.05 / sum(weights.values())))
    rng = random.Random(f"{recipe.seed} authors")
    authors = [
        crop
        for family, weight in weights.items()
        for crop in draw_author_crops(
            networks, family, per_author * weight, Cropping(64, 200, 0), tokenizer, rng
        )
    ]
    candidates = draw("tuning", networks, 0.77 * CANDIDATES_PER_TUNING_CROP, Cropping(32, 126, 0.3))
    tuning_crops = max(MIN_CROPS, len(candidates) // CANDIDATES_PER_TUNING_CROP)
    multilingual, foreign_fusion = [], []
    if foreign:
        learnt, unseen = split_by_topic(foreign, FOREIGN_TOPIC_SHARES, recipe.seed)
        multilingual = draw("multilingual", networks, 0.06, Cropping(48, 112, 0.15))
        multilingual += draw("foreign", learnt, 0.02, Cropping(48, 160, 0.15))
        foreign_fusion = draw("foreign fusion", unseen, 0.01, Cropping(32, 378, 0.15))
    return StageTexts(
        language=language,
        tuning=mine_hard_pairs(candidates, networks, tuning_crops, random.Random(f"{recipe.seed} mining")),
        authors=authors,
        signals=draw("signals", signals, 0.07, Cropping(32, 252, noisy_share=0.3)),
        fusion=draw("fusion", fusion + held_back, 0.04, Cropping(32, 378, noisy_share=0.3)),
        multilingual=multilingual,
        foreign=foreign_fusion,
        fusion_topics=fusion,
        held_back=held_back,
    )
