"""Text and Markdown files."""

import re

import ftfy

from verifier.documents.document import Unreadable

_OTHER_FORMAT = re.compile(r'\s*(?:%PDF-|\{\\rtf|(?:\[\s*)?\{\s*")')


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or Windows-1252: what Notepad, Word and Excel write."""
    not_text = Unreadable("this is not text in a readable encoding; save it as UTF-8")
    try:
        text = ftfy.guess_bytes(data)[0]
    except UnicodeDecodeError as error:
        raise not_text from error
    if "\0" in text:
        raise not_text
    return text.removeprefix("\ufeff")


def plain_text(data: bytes) -> str:
    text = decode(data)
    if _OTHER_FORMAT.match(text):
        raise Unreadable("this is PDF, RTF or JSON, not plain text; give a file with its proper ending")
    return text.replace("\r\n", "\n").replace("\r", "\n")
