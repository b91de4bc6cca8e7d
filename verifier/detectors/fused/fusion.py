"""Weighs the two signals, by how much text there is and by its language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from verifier.text.language import Language

# The lengths that training covers, in characters. Nothing is extrapolated beyond them.
SHORTEST, TYPICAL, LONGEST = 130, 500, 1500
OTHER_LANGUAGES = "other"
_TENSORS = ("weights", "pair_scale", "along_weights", "length_range")
_LANGUAGE_KEY = "language."
# The part that each of the `fusion_terms` belongs to: perplexity, kernel or prior.
_PART_OF_TERM = (0, 1, 2, 0, 1)


def relative_lengths(characters: Sequence[int]) -> Tensor:
    """[texts]: the logarithm of each length over the typical one."""
    return (torch.tensor(characters).clamp(SHORTEST, LONGEST) / TYPICAL).log()


def signal_terms(margin: Tensor, distances: Tensor) -> Tensor:
    """[texts, 5]: the two signals, the prior, the perplexity's where the kernel finds a machine, and the
    kernel's with its extremes drawn in."""
    kernel = distances[:, 0] - distances[:, 1]
    return torch.stack(
        [margin, kernel, torch.ones_like(margin), margin * kernel.sigmoid(), kernel.asinh()], 1
    )


def fusion_terms(margin: Tensor, distances: Tensor, lengths: Tensor) -> Tensor:
    """[texts, 5, 2]: each of the `signal_terms`, alone and times length."""
    terms = signal_terms(margin, distances)
    return torch.stack([terms, terms * lengths[:, None]], dim=2)


@dataclass(frozen=True)
class Fusion:
    weights: Tensor  # [5, 2], one for each of the `fusion_terms`
    pair_scale: Tensor  # [2], alone and times length: turns a difference of log-odds into a pair's
    along_weights: Tensor  # [5], one for each of a stretch's `signal_terms`
    length_range: Tensor  # [2]: the relative lengths that it was fitted on, beyond which it does not change
    languages: Mapping[str, Tensor]  # a factor on the log-odds and a shift, also for `OTHER_LANGUAGES`

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor]) -> "Fusion":
        languages = {
            k.removeprefix(_LANGUAGE_KEY): v for k, v in tensors.items() if k.startswith(_LANGUAGE_KEY)
        }
        return cls(**{name: tensors[name] for name in _TENSORS}, languages=languages)

    @classmethod
    def from_format_2(cls, weights: Tensor, pair_scale: Tensor) -> "Fusion":
        """Up to format 2 there were three terms, one pair scale, and no regard for language."""
        weights = pad(weights, (0, 0, 0, len(_PART_OF_TERM) - len(weights)))
        any_length, any_language = relative_lengths([SHORTEST, LONGEST]), torch.tensor([1.0, 0])
        scale = pad(pair_scale[None], (0, 1))
        return cls(weights, scale, weights[:, 0], any_length, {OTHER_LANGUAGES: any_language})

    def tensors(self) -> dict[str, Tensor]:
        languages = {_LANGUAGE_KEY + code: values for code, values in self.languages.items()}
        return {name: getattr(self, name) for name in _TENSORS} | languages

    def adjustment(self, language: Language) -> Tensor:
        """The factor and the shift of the likeliest language that training met."""
        known = (code for code in (language.code, *sorted(self.languages)) if code != OTHER_LANGUAGES)
        met = (code for code in known if code in self.languages and not language.rules_out(code))
        return self.languages[next(met, OTHER_LANGUAGES)]

    def parts(self, margin: Tensor, distances: Tensor, lengths: Tensor, adjustments: Tensor) -> Tensor:
        """[texts, 3]: perplexity, kernel and prior. They sum to the log-odds of a machine author."""
        terms = (fusion_terms(margin, distances, lengths.clamp(*self.length_range)) * self.weights).sum(2)
        parts = terms.new_zeros(len(terms), 3).index_add(1, torch.tensor(_PART_OF_TERM), terms)
        return parts * adjustments[:, :1] + pad(adjustments[:, 1:], (2, 0))

    def pair_scales(self, lengths: Tensor) -> Tensor:
        return (self.pair_scale[0] + self.pair_scale[1] * lengths.clamp(*self.length_range)).clamp_min(0)

    def along(self, margin: Tensor, distances: Tensor, adjustment: Tensor) -> Tensor:
        """[stretches]: the log-odds of a machine author."""
        return signal_terms(margin, distances) @ self.along_weights * adjustment[0] + adjustment[1]
