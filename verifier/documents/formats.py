"""The kinds of file that hold one document."""

from collections.abc import Callable
from pathlib import PurePath

from verifier.documents.archives import Allowance
from verifier.documents.document import Unreadable
from verifier.documents.plain import plain_text
from verifier.documents.seen import Seen


class OwnReport(Unreadable):
    """A page that this program wrote."""


def reader_for(name: str) -> Callable[[bytes, Allowance], Seen]:
    suffix = PurePath(name).suffix.lower()
    if suffix == ".pdf":
        from verifier.documents.pdf import pdf_text

        return lambda data, _: Seen(pdf_text(data))
    if suffix == ".docx":
        from verifier.documents.word import docx_text

        return lambda data, _: Seen(docx_text(data))
    if suffix in ("", ".txt", ".text", ".md", ".markdown"):
        return lambda data, _: Seen(plain_text(data))
    raise Unreadable(f"{suffix} files are not read; save it as .txt, .md, .docx, .pdf, .csv or .jsonl")
