"""Which branches a corpus adapts, and which of its topics each stage gets."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.detectors.fused.settings import Branch, FusedSettings
from verifier.detectors.interface import CleanText
from verifier.errors import VerifierError
from verifier.normalise import normalise
from verifier.verdicts.calibrating import DOCUMENT_CHARACTERS, can_be_judged
from verifier.verdicts.conformal import FALSE_ALARM_RATE, texts_needed
from verifier.verdicts.screening import BAND_EDGES, opening

from ..data.copies import without_copies
from ..data.cropping import Cropping
from ..data.draws import Draws
from ..data.samples import Crop, Pair, Sample
from ..data.split import split_by_topic
from ..fused.plan import HALF_WINDOW, MIN_PAIRS, NOISY_SHARE, WINDOW, Split, crops_of
from ..stages import Stages
from .recipe import AdaptRecipe

MIN_CLASS_TEXTS = 50
FUSION_SHARE = 0.15
# Of the topics. More than the least are held out only where that earns a band its verdicts.
LEAST_HELD_OUT, MOST_HELD_OUT = 0.2, 0.4
# Over the human texts that a threshold needs, since a split by topic meets its shares only roughly.
SPARE_HUMANS = 1.25
CROPS_PER_TEXT = 8
# Shares of the crops.
TUNING, TUNING_SPLICES, REFERENCES, SVM = 0.5, 0.04, 0.04, 0.2
FUSION, FUSION_SPLICES, VALIDATION = 0.07, 0.01, 0.015


@dataclass(frozen=True)
class Parts:
    """One branch's texts."""

    networks: list[Sample]  # also for the SVM and the references
    fusion: list[Sample]
    held_out: list[Sample]  # for the thresholds and the comparison: nothing is fitted on them


class Plan:
    def __init__(
        self, samples: Sequence[Sample], settings: FusedSettings, fitted: set[int], seed: int
    ) -> None:
        """`fitted` has the `text_key` of each text that an earlier adaptation was fitted on."""
        self.openings = {s.text: _opening(s.text) for s in samples}
        by_branch: dict[Branch, list[Sample]] = {branch: [] for branch in settings.extractors}
        # A text that is given twice could otherwise lie on both sides of a split.
        for sample in {text_key(s): s for s in without_copies(samples)}.values():
            if (clean := self.openings[sample.text]).text:
                by_branch[settings.branch_of(clean)].append(replace(sample, lang=clean.language.code))

        self.parts, self.unused = {}, {}
        for branch, texts in by_branch.items():
            met = {sample.topic for sample in texts if text_key(sample) in fitted}
            fresh = [sample for sample in texts if sample.topic not in met]
            if _smaller_class(fresh) >= MIN_CLASS_TEXTS:
                held_out = self._held_out_share(fresh)
                shares = (1 - FUSION_SHARE - held_out, FUSION_SHARE, held_out)
                networks, *later = split_by_topic(fresh, shares, seed)
                self.parts[branch] = Parts(networks + [s for s in texts if s.topic in met], *later)
            else:
                self.unused[branch] = fresh
        if not self.parts:
            raise _too_few(max(map(_smaller_class, self.unused.values())), bool(fitted))
        self.language = (
            settings.multilingual.main_language
            if settings.multilingual
            else _commonest_language(by_branch[Branch.MAIN])
        )

    @property
    def fitted(self) -> list[Sample]:
        return [sample for parts in self.parts.values() for sample in parts.networks + parts.fusion]

    @property
    def held_out(self) -> list[Sample]:
        return [sample for parts in self.parts.values() for sample in parts.held_out]

    @property
    def for_thresholds(self) -> dict[Branch, Split]:
        """Texts too few to adapt their branch can still measure it."""
        unseen = self.unused | {branch: parts.held_out for branch, parts in self.parts.items()}
        return {branch: Split([], [], texts, []) for branch, texts in unseen.items()}

    def _held_out_share(self, samples: Sequence[Sample]) -> float:
        language, needed = _commonest_language(samples), texts_needed(FALSE_ALARM_RATE)
        humans = (self.openings[s.text] for s in samples if not s.is_machine and s.lang == language)
        lengths = [len(clean.text) for clean in humans if can_be_judged(clean)]
        counts = (sum(length >= edge for length in lengths) for edge in BAND_EDGES)
        shares = [SPARE_HUMANS * needed / count for count in counts if MOST_HELD_OUT * count >= needed]
        return min(max([LEAST_HELD_OUT, *shares]), MOST_HELD_OUT)


class Crops:
    """What one branch's stages are fitted on."""

    def __init__(
        self, plan: Plan, branch: Branch, settings: FusedSettings, recipe: AdaptRecipe, stages: Stages
    ) -> None:
        parts, base = plan.parts[branch], settings.extractors[branch].base
        texts = len(parts.networks) + len(parts.fusion) + len(parts.held_out)
        self.budget = min(recipe.texts / len(plan.parts), CROPS_PER_TEXT * texts)
        self._networks, self._fusion = (
            Draws(part, base, recipe.seed, stages) for part in (parts.networks, parts.fusion)
        )

    def tuning(self) -> list[Sequence[Crop]]:
        pairs = self._networks.pairs(self._pairs(TUNING), WINDOW)
        return [*pairs, *self._networks.splices(self._pairs(TUNING_SPLICES), HALF_WINDOW)]

    def validation(self) -> list[Crop]:
        return crops_of(self._fusion.pairs(self._pairs(VALIDATION), Cropping(32, 80)))

    def references(self) -> list[Crop]:
        return crops_of(self._networks.pairs(self._pairs(REFERENCES), WINDOW))

    def svm(self) -> list[Crop]:
        return crops_of(self._networks.pairs(self._pairs(SVM), Cropping(32, 252, NOISY_SHARE)))

    def fusion(self) -> list[Pair]:
        return self._fusion.pairs(self._pairs(FUSION), Cropping(32, 378))

    def fusion_splices(self) -> list[Crop]:
        return crops_of(self._fusion.splices(self._pairs(FUSION_SPLICES), HALF_WINDOW))

    def _pairs(self, share: float) -> int:
        return max(MIN_PAIRS, round(self.budget * share / 2))


def text_key(sample: Sample) -> int:
    """Fits an int64, and does not depend on how the text is wrapped."""
    folded = "".join(sample.text.split()).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.sha256(folded).digest()[:7])


def _opening(text: str) -> CleanText:
    return CleanText(opening(normalise(text[: 2 * DOCUMENT_CHARACTERS]), DOCUMENT_CHARACTERS))


def _smaller_class(samples: Sequence[Sample]) -> int:
    machines = sum(sample.is_machine for sample in samples)
    return min(machines, len(samples) - machines)


def _commonest_language(samples: Sequence[Sample]) -> str:
    return Counter(sample.lang for sample in samples).most_common(1)[0][0]


def _too_few(count: int, is_adapted: bool) -> VerifierError:
    remedy = (
        "Topics that the model was already adapted on do not count; add texts, or start from the model "
        "that it came from."
        if is_adapted
        else "Copies do not count, and the model's main language counts apart from the others; add texts."
    )
    return VerifierError(
        f"Adapting needs {MIN_CLASS_TEXTS} human and {MIN_CLASS_TEXTS} machine texts, and the smaller class "
        f"has {count}. {remedy}"
    )
