"""The default recipe's settings."""

from dataclasses import dataclass, field

from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.fused.language_model import LanguageModelSettings
from verifier.runtime.base_models import DISTILGPT2, MODERNBERT, OPENAI_DETECTOR, XLM_ROBERTA, Pretrained

from .tuning import TuningSettings

TWIN_WRITER = Pretrained("HuggingFaceTB/SmolLM2-360M", "f8027fd0eaeea54caa13c31d31b9fdc459c38b49")
LANGUAGE_MODEL = LanguageModelSettings(DISTILGPT2)
ENCODERS = {
    "openai-detector": ExtractorSettings(OPENAI_DETECTOR, layers=(2, 4, 6, 8)),
    "xlm-roberta": ExtractorSettings(XLM_ROBERTA, layers=(4, 6, 8)),
    "modernbert": ExtractorSettings(MODERNBERT, layers=(10, 14, 18, 22)),
}


@dataclass(frozen=True)
class DefaultRecipe:
    seed: int = 0
    texts: int = 72_000  # crops drawn, over all stages
    epochs: int = 1  # of tuning each extractor
    language_model: LanguageModelSettings = LANGUAGE_MODEL
    extractor: ExtractorSettings = ENCODERS["openai-detector"]
    multilingual_extractor: ExtractorSettings = ENCODERS["xlm-roberta"]
    tuning: TuningSettings = field(default_factory=TuningSettings)
    twin_writer: Pretrained = TWIN_WRITER  # of English text
    listed_tokens: int = 6912  # of the language model's vocabulary
    adapter_rank: int = 64
    reference_size: int = 800  # windows of each class
