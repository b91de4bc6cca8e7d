"""What a manifest says of a fused model: enough to rebuild its networks."""

from dataclasses import dataclass
from enum import Enum

from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.fused.authorial import AuthorialAdapters
from verifier.detectors.fused.language_model import LanguageModelSettings
from verifier.detectors.interface import CleanText


class Branch(Enum):
    """A kernel signal with its fusion. A text's language picks one."""

    MAIN = "main"
    MULTILINGUAL = "multilingual"

    def file(self, name: str) -> str:
        return name if self is Branch.MAIN else f"{self.value}-{name}"


@dataclass(frozen=True)
class MultilingualSettings:
    main_language: str  # texts in any other go to this extractor
    extractor: ExtractorSettings


@dataclass(frozen=True)
class FusedSettings:
    language_model: LanguageModelSettings
    extractor: ExtractorSettings
    authors: tuple[str, ...]  # "human", then the generator families
    adapter_rank: int
    multilingual: MultilingualSettings | None = None

    @property
    def extractors(self) -> dict[Branch, ExtractorSettings]:
        others = {Branch.MULTILINGUAL: self.multilingual.extractor} if self.multilingual else {}
        return {Branch.MAIN: self.extractor} | others

    def branch_of(self, text: CleanText) -> Branch:
        is_foreign = self.multilingual and text.language.rules_out(self.multilingual.main_language)
        return Branch.MULTILINGUAL if is_foreign else Branch.MAIN

    def new_adapters(self, width: int) -> AuthorialAdapters:
        return AuthorialAdapters(width, self.adapter_rank, len(self.authors), self.language_model.classes)
