"""Names a text's language."""

import py3langid

SAMPLED_CHARACTERS = 3000


def identify_language(text: str) -> str:
    """An ISO 639 code, from characters spread over the whole text."""
    if len(text) > SAMPLED_CHARACTERS:
        starts = range(0, len(text), len(text) // 10)
        text = " ".join(text[start : start + SAMPLED_CHARACTERS // 10] for start in starts)
    language: str = py3langid.classify(text)[0]
    return language
