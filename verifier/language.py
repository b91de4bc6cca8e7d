"""Names a text's language."""

import py3langid

SAMPLED_CHARACTERS = 3000
# Of training texts' openings this long, 97% of the foreign ones lead English by so much, and no English one.
CLEAR_CHARACTERS, CLEAR_LEAD_NATS = 40, 20


def identify_language(text: str) -> str:
    """An ISO 639 code."""
    language: str = py3langid.classify(_sample(text))[0]
    return language


def is_clearly_not_in(language: str, text: str) -> bool:
    """A few words or a row of figures are clearly in no language."""
    if len(text) < CLEAR_CHARACTERS:
        return False
    scores: dict[str, float] = dict(py3langid.rank(_sample(text)))
    return bool(max(scores.values()) - scores[language] > CLEAR_LEAD_NATS)


def _sample(text: str) -> str:
    """Characters spread over the whole text."""
    if len(text) <= SAMPLED_CHARACTERS:
        return text
    starts = range(0, len(text), len(text) // 10)
    return " ".join(text[start : start + SAMPLED_CHARACTERS // 10] for start in starts)
