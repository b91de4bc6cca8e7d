"""PAN's two line formats."""

from dataclasses import dataclass

ABSTAIN = 0.5


@dataclass(frozen=True)
class Format:
    name: str
    text_keys: tuple[str, ...]
    answer_key: str


PAIRS = Format("pairs", ("text1", "text2"), "is_human")  # PAN 2024
SINGLES = Format("single texts", ("text",), "label")  # PAN 2025 and 2026
FORMATS = (PAIRS, SINGLES)
