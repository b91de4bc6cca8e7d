"""Finds web and e-mail addresses."""

import re
from collections.abc import Iterator

from verifier.text.skipped import Skipped

_URL_CHARACTER = r"[A-Za-z0-9\-._~:/?#@!$&+,;=%À-ÿ]"
_URL = re.compile(
    rf"(?<![\w.+-])(?:(?:https?://|www\.|doi:10\.)(?:{_URL_CHARACTER}|\({_URL_CHARACTER}{{1,80}}\)){{3,500}}(?<![.,;:!?])"
    r"|[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,5}[a-z]{2,12}\b)"
)
_BRACKETS = ("()", "<>", "[]")
_LINK_TARGET = re.compile(r"\](?:\(|: ?)<?\Z")


def find_urls(text: str) -> Iterator[Skipped]:
    """With the brackets that hold nothing else. Normalising removes a Markdown link's target."""
    for url in _URL.finditer(text):
        start, end = url.span()
        if not _LINK_TARGET.search(text, max(start - 4, 0), start) and not text.startswith("](", end):
            is_bracketed = text[start - 1 : start] + text[end : end + 1] in _BRACKETS
            yield Skipped(start - is_bracketed, end + is_bracketed, "url")
