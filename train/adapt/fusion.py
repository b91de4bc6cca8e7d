"""Moves a stored fusion toward one fitted on the user's texts, as far as their number warrants."""

from dataclasses import replace

from verifier.detectors.fused.fusion import OTHER_LANGUAGES, Fusion

# How many texts it takes to move half of the way that any number could.
PRIOR_TEXTS = 100
# The stored fusion alone knows the other genres and generators, so it always keeps a say.
MOST_SHARE = 0.4


def blend_fusions(stored: Fusion, fitted: Fusion, texts: int) -> Fusion:
    """Log-odds are linear in the weights, so this blends the two fusions' answers."""
    share = MOST_SHARE * texts / (texts + PRIOR_TEXTS)
    languages = {
        code: stored.languages.get(code, own).lerp(own, share)
        for code, own in fitted.languages.items()
        if code != OTHER_LANGUAGES
    }
    return replace(
        stored,
        weights=stored.weights.lerp(fitted.weights, share),
        pair_scale=stored.pair_scale.lerp(fitted.pair_scale, share),
        along_weights=stored.along_weights.lerp(fitted.along_weights, share),
        languages={**stored.languages, **languages},
    )
