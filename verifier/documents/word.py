"""The prose of a DOCX file."""

from io import BytesIO
from zipfile import ZipFile

import docx
from docx.oxml.ns import qn

from verifier import limits
from verifier.documents.document import Unreadable

# Word wraps an encrypted document in the container of its old format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# Tracked deletions, and the second copy that Word keeps of each text box.
_UNSEEN = ".//w:del | .//w:moveFrom | .//*[local-name() = 'Fallback']"


def docx_text(data: bytes) -> str:
    """The body with its tables and text boxes, tracked changes accepted. No headers, notes or comments."""
    if data.startswith(_OLD_CONTAINER):
        raise Unreadable("the file is encrypted or in Word's old format; save it as .docx without a password")
    try:
        _require_modest_size(data)
        body = docx.Document(BytesIO(data)).element.body
        for element in body.xpath(_UNSEEN):
            element.getparent().remove(element)
        paragraph, run = qn("w:p"), qn("w:r")
        return "".join(part.text if part.tag == run else "\n\n" for part in body.iter(paragraph, run)).strip()
    except Unreadable:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each have their own
        raise Unreadable("the file is damaged or not a Word document; save it again as .docx") from error


def _require_modest_size(data: bytes) -> None:
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_DOCX_BYTES:
            raise Unreadable(
                f"the file unpacks to more than {limits.MAX_DOCX_BYTES:,} bytes; split it or remove pictures"
            )
