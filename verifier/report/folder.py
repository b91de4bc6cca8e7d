"""A page for each document, and an index. Neither a page nor its name tells of any other document."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable

from markupsafe import Markup

from verifier.report.entries import Row
from verifier.report.page import page

INDEX = "index.html"
_LONGEST_STEM = 50  # characters, of up to four bytes each


class ReportFolder:
    """Hands each file to `write`, by a name that is safe on any system."""

    def __init__(self, write: Callable[[str, bytes], object]) -> None:
        self._write = write
        self._rows: list[Row] = []
        self._links: list[str | None] = []
        self._uses: Counter[str] = Counter()

    def add(self, row: Row, article: Markup | None) -> None:
        self._rows.append(row)
        self._links.append(self._write_page(row, article) if article else None)

    def finish(self) -> None:
        self._write(INDEX, page(self._rows, links=self._links))

    def _write_page(self, row: Row, article: Markup) -> str:
        first = page_name(row)
        name = page_name(row, self._uses[first])
        self._uses[first] += 1
        self._write(name, page([row], [article]))
        return name


def page_name(row: Row, copy: int = 0) -> str:
    """The same on every run. The digest keeps apart names that differ only in case or punctuation."""
    words = "-".join(re.findall(r"[^\W_]+", row.document))
    digest = hashlib.sha256(ascii((row.document, row.source, copy)).encode()).hexdigest()
    return f"{words[-_LONGEST_STEM:].lstrip('-') or 'document'}-{digest[:8]}.html"
