"""The kinds of file that hold one document."""

from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath

from verifier.documents.archives import Allowance
from verifier.documents.document import Unreadable
from verifier.documents.seen import Seen

Reader = Callable[[bytes, Allowance], Seen]

# Each is imported with its libraries only when such a file is read.
_MODULES = {
    "plain": ("", ".txt", ".text"),
    "markdown": (".md", ".markdown"),
    "word": (".docx", ".docm"),
    "opendocument": (".odt",),
    "rtf": (".rtf",),
    "webpage": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
}
_REMEDIES = {
    ".doc": "this is Word's old format; open it in Word or LibreOffice, and save it as .docx",
    ".pages": "Pages files are not read; in Pages, export it to Word or PDF",
    ".gdoc": "this is only a link to Google Docs; download the document as .docx",
}


def reader_for(name: str) -> Reader:
    suffix = PurePath(name).suffix.lower()
    for module, suffixes in _MODULES.items():
        if suffix in suffixes:
            reader: Reader = import_module(f"{__package__}.{module}").read
            return reader
    kinds = ".txt, .md, .docx, .odt, .rtf, .html, .pdf, .csv, .jsonl or .zip"
    raise Unreadable(_REMEDIES.get(suffix, f"{suffix} files are not read; save it as {kinds}"))
