"""Plain text files."""

import re

from verifier.documents.archives import Allowance
from verifier.documents.document import Unreadable
from verifier.documents.encodings import decode
from verifier.documents.seen import Seen

_OTHER_FORMAT = re.compile(r'\s*(?:%PDF-|\{\\rtf|(?:\[\s*)?\{\s*")')


def read(data: bytes, _: Allowance) -> Seen:
    return Seen(plain_text(data))


def plain_text(data: bytes) -> str:
    text = decode(data)
    if _OTHER_FORMAT.match(text):
        raise Unreadable("this is PDF, RTF or JSON, not plain text; give a file with its proper ending")
    return text.replace("\r\n", "\n").replace("\r", "\n")
