"""The body of a DOCX file, with tracked changes accepted. No headers, notes or comments."""

import posixpath
from dataclasses import replace
from io import BytesIO

from verifier.documents.archives import Allowance, Archive
from verifier.documents.document import Unreadable
from verifier.documents.office import Element, local_name, read_part
from verifier.documents.seen import Look, Seen, Transcript
from verifier.documents.word_styles import Numbering, Styles, value_of
from verifier.text.skipped import Kind

# Word wraps an encrypted document in the container of its old format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# Tracked deletions, the second copy that Word keeps of each text box, ruby, and properties.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "tblPr", "tcPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_GALLERIES: dict[str | None, Kind] = {
    "Table of Contents": "contents",
    "Bibliographies": "references",
    "Cover Pages": "cover",
}


def read(data: bytes, allowance: Allowance) -> Seen:
    if data.startswith(_OLD_CONTAINER):
        raise Unreadable("the file is encrypted or in Word's old format; save it as .docx without a password")
    archive = Archive(BytesIO(data), allowance)
    main = _related(archive, "", "officeDocument")
    document = read_part(archive, main)
    if document.find("{*}body") is None:
        raise Unreadable("the file is damaged or not a Word document; save it again as .docx")
    styles = Styles(read_part(archive, _related(archive, main, "styles")))
    body = _Body(styles, Numbering(read_part(archive, _related(archive, main, "numbering"))))
    body.read(document.find("{*}body"), styles.of_page(document.find("{*}background")))
    return body.transcript.finish()


def _related(archive: Archive, part: str, relation: str) -> str:
    folder, name = posixpath.split(part)
    for each in read_part(archive, posixpath.join(folder, "_rels", f"{name}.rels")):
        if each.get("Type", "").endswith(f"/{relation}"):
            return posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/")
    return ""


class _Body:
    """Goes by local names, which Strict Open XML shares with the usual kind."""

    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.transcript = Transcript()
        self._styles = styles
        self._numbering = numbering
        self._boxes: list[tuple[Element, Look]] = []

    def read(self, parent: Element, look: Look) -> None:
        for element in parent:
            name = local_name(element)
            if name == "t":
                self.transcript.add(element.text or "", look)
            elif name in _CHARACTERS:
                self.transcript.add(_CHARACTERS[name], look)
            elif name == "p":
                self._read_paragraph(element, look)
            elif name == "txbxContent":
                self._boxes.append((element, look))
            elif name == "altChunk":
                raise Unreadable("some of the text is an embedded file; open it in Word, and save it again")
            elif name not in _UNSEEN:
                self.read(element, self._inside(element, name, look))

    def _inside(self, element: Element, name: str, look: Look) -> Look:
        if name == "r":
            return self._styles.of_run(element.find("{*}rPr"), look)
        if name == "tbl":
            return self._styles.of_table(element.find("{*}tblPr"), look)
        if name == "tc":
            return self._styles.of_cell(element.find("{*}tcPr"), look)
        if name == "oMath":
            return replace(look, kind=look.kind or "formula")
        if name == "sdt":
            gallery = value_of(element.find("{*}sdtPr/{*}docPartObj/{*}docPartGallery"))
            return replace(look, kind=_GALLERIES.get(gallery, look.kind))
        return look

    def _read_paragraph(self, paragraph: Element, outer: Look) -> None:
        if _has_backdrop(paragraph):
            outer = replace(outer, background=None)
        properties = paragraph.find("{*}pPr")
        look = self._styles.of_paragraph(properties, outer)
        mark = None if properties is None else properties.find("{*}rPr")
        runs_on = mark is not None and any(local_name(each) in ("del", "moveFrom") for each in mark)
        if not runs_on and not self._styles.of_run(mark, look).is_hidden:
            self.transcript.add(self._numbering.next_label(*self._styles.list_of(properties)), look)
        self.read(paragraph, look)
        # A text box follows its paragraph, so as not to part a sentence.
        boxes, self._boxes = self._boxes, []
        if boxes or not runs_on:
            self.transcript.end_paragraph()
        for box, anchor in boxes:
            self.read(box, replace(outer, is_hidden=anchor.is_hidden))


def _has_backdrop(paragraph: Element) -> bool:
    """Whether a floating picture or a coloured shape is anchored here, on which white text may show."""
    for shape in paragraph.iter("{*}anchor", "{*}wsp", "{*}pict"):
        for part in shape.iter("{*}blip", "{*}imagedata", "{*}spPr", "{*}shape", "{*}rect", "{*}roundrect"):
            name = local_name(part)
            if name in ("blip", "imagedata") or (name == "spPr" and _is_coloured(part)):
                return True
            if not part.get("fillcolor", "white").lower().startswith(("white", "#ffffff")):
                return True
    return False


def _is_coloured(shape_properties: Element) -> bool:
    fill = shape_properties.find("{*}solidFill/*")
    if fill is None:
        return shape_properties.find("{*}noFill") is None
    return len(fill) > 0 or fill.get("val", "").lower() not in ("ffffff", "bg1", "lt1", "white", "window")
