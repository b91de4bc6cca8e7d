"""Names a text's language."""

from collections import defaultdict
from dataclasses import dataclass

import py3langid

# A text is read in up to so many pieces, spread over all of it.
PIECES, MIN_PIECE_CHARACTERS, MAX_PIECE_CHARACTERS = 7, 130, 200
# Of training texts' openings this long, 97% of the foreign ones lead English by so much, and no English one.
CLEAR_CHARACTERS, CLEAR_LEAD_NATS = 40, 20
# The most that one piece counts against a language, so that a few foreign sentences are outvoted.
PIECE_LEAD_NATS = 25


@dataclass(frozen=True)
class Language:
    code: str  # ISO 639, of the likeliest
    plausible: frozenset[str] | None  # None for a few words, which could be in any

    def rules_out(self, code: str) -> bool:
        return self.plausible is not None and code not in self.plausible


def identify_language(text: str) -> Language:
    deficits: dict[str, float] = defaultdict(float)
    for piece in _pieces(text):
        ranking: list[tuple[str, float]] = py3langid.rank(piece)
        for code, score in ranking:
            deficits[code] += min(ranking[0][1] - score, PIECE_LEAD_NATS)
    likeliest = min(deficits, key=deficits.__getitem__)
    plausible = frozenset(
        code for code, its in deficits.items() if its - deficits[likeliest] <= CLEAR_LEAD_NATS
    )
    return Language(likeliest, plausible if len(text) >= CLEAR_CHARACTERS else None)


def _pieces(text: str) -> list[str]:
    count = min(len(text) // MIN_PIECE_CHARACTERS, PIECES)
    if count < 3:  # too few to outvote one
        return [text]
    step = len(text) // count
    return [text[start : start + min(step, MAX_PIECE_CHARACTERS)] for start in range(0, count * step, step)]
