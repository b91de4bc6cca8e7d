"""The body of an ODT file, with tracked changes accepted. No headers, notes or comments."""

import re
from dataclasses import replace
from io import BytesIO

from verifier.documents.archives import Allowance, Archive
from verifier.documents.document import Unreadable
from verifier.documents.office import Element, kind_of_style, lineage, local_name, read_part, whole_number
from verifier.documents.seen import Look, Seen, Transcript, hex_colour, to_points
from verifier.text.skipped import Kind

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_UNSEEN = {"tracked-changes", "note", "annotation", "number", "ruby-text", "desc", "binary-data", "script"}
_UNSEEN_TITLE = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}title"
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_KINDS: dict[str, Kind] = {
    "h": "heading",
    "table": "table",
    "bibliography": "references",
    "table-of-content": "contents",
    "illustration-index": "contents",
    "table-index": "contents",
    "alphabetical-index": "contents",
}
_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"}


def read(data: bytes, allowance: Allowance) -> Seen:
    archive = Archive(BytesIO(data), allowance)
    if read_part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("the file is encrypted; save a copy without the password")
    content = read_part(archive, "content.xml")
    text = content.find("{*}body/{*}text")
    if text is None:
        raise Unreadable("the file is damaged or not an OpenDocument text; save it again as .odt")
    styles = _Styles(read_part(archive, "styles.xml"), content)
    body = _Body(styles)
    body.read(text, styles.page)
    return body.transcript.finish()


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class _Styles:
    def __init__(self, common: Element, content: Element) -> None:
        shared = [*common.iterfind("{*}styles/*"), *content.iterfind("{*}automatic-styles/*")]
        self._styles = {self._key(each, "name"): each for each in shared if local_name(each) == "style"}
        self._looks: dict[tuple[str, str, Look], Look] = {}
        self._lists = {
            _attributes(each).get("name"): each for each in shared if local_name(each) == "list-style"
        }
        self.page = Look()
        for each in common.iter("{*}default-style", "{*}page-layout"):
            if _attributes(each).get("family", "paragraph") == "paragraph":
                self.page = _styled(self.page, each)

    def apply(self, family: str, name: str, outer: Look) -> Look:
        if (family, name, outer) not in self._looks:
            look = outer
            for style in lineage(
                (family, name), self._styles, lambda each: self._key(each, "parent-style-name")
            ):
                look = _styled(look, style)
            self._looks[family, name, outer] = replace(look, kind=outer.kind or look.kind)
        return self._looks[family, name, outer]

    def list_level(self, name: str | None, depth: int) -> dict[str, str]:
        levels = self._lists.get(name, ())
        return _attributes(levels[depth]) if depth < len(levels) else {}

    @staticmethod
    def _key(style: Element, attribute: str) -> tuple[str, str]:
        attributes = _attributes(style)
        return attributes.get("family", ""), attributes.get(attribute, "")


def _styled(look: Look, style: Element) -> Look:
    own = _attributes(style)
    if own.get("family") == "paragraph":
        look = replace(look, kind=kind_of_style(own.get("name", "").replace("_20_", " ")) or look.kind)
    for properties in style:
        given = _attributes(properties)
        fill = given.get("fill-color") if given.get("fill") == "solid" else given.get("background-color")
        look = replace(look, background=hex_colour(fill) or look.background)
        has_picture = any("href" in _attributes(each) for each in properties.iterfind("{*}background-image"))
        if has_picture or given.get("fill") in ("bitmap", "gradient", "hatch"):
            look = replace(look, background=None)
        if local_name(properties) == "text-properties":
            look = _with_type(look, given)
    return look


def _with_type(look: Look, given: dict[str, str]) -> Look:
    is_automatic = given.get("use-window-font-color") == "true"
    position = given.get("text-position", "super" if look.is_raised else "0").partition(" ")[0]
    is_hidden = given["display"] == "none" if "display" in given else look.is_hidden
    return replace(
        look,
        is_hidden=is_hidden or (given.get("opacity") == "0%" and "color" in given),
        colour=None if is_automatic else hex_colour(given.get("color")) or look.colour,
        points=to_points(given.get("font-size"), look.points),
        is_raised=position == "super" or to_points(position.removesuffix("%"), 0) > 0,
    )


class _Body:
    def __init__(self, styles: _Styles) -> None:
        self.transcript = Transcript()
        self._styles = styles
        self._frames: list[tuple[Element, Look]] = []
        self._lists: list[str | None] = []  # the style of each list that is open
        self._last_numbers: dict[tuple[str | None, int], int] = {}
        self._label = ""

    def read(self, parent: Element, look: Look, is_inline: bool = False) -> None:
        if is_inline:
            self.transcript.add(_WHITE_SPACE.sub(" ", parent.text or ""), look)
        for element in parent:
            name = local_name(element)
            if name and name not in _UNSEEN and element.tag != _UNSEEN_TITLE:
                self._read_element(element, name, look, is_inline)
            if is_inline:
                self.transcript.add(_WHITE_SPACE.sub(" ", element.tail or ""), look)

    def _read_element(self, element: Element, name: str, outer: Look, is_inline: bool) -> None:
        look = self._inside(element, name, outer)
        if name in _CHARACTERS:
            self.transcript.add(_CHARACTERS[name], look)
        elif name in ("p", "h"):
            self._read_paragraph(element, look)
        elif name == "list":
            self._read_list(element, look)
        elif is_inline and element.tag.startswith(_DRAWING):
            self._frames.append((element, look))
        else:
            self.read(element, look, is_inline)

    def _inside(self, element: Element, name: str, look: Look) -> Look:
        given = _attributes(element)
        if name in _KINDS:
            look = replace(look, kind=look.kind or _KINDS[name])
        if "style-name" in given:
            family = "graphic" if element.tag.startswith(_DRAWING) else _FAMILIES.get(name, name)
            look = self._styles.apply(family, given["style-name"], look)
        fields = element.iterfind("{*}hidden-paragraph") if name in ("p", "h") else ()
        is_hidden = any(each.get("is-hidden") == "true" for each in (given, *map(_attributes, fields)))
        if is_hidden or (name == "section" and given.get("display") == "none"):
            return replace(look, is_hidden=True)
        return look

    def _read_paragraph(self, paragraph: Element, look: Look) -> None:
        if not look.is_hidden:
            self.transcript.add(self._label, look)
        self._label = ""
        self.read(paragraph, look, is_inline=True)
        self.transcript.end_paragraph()
        # A frame follows its paragraph, so as not to part a sentence.
        frames, self._frames = self._frames, []
        for frame, its_look in frames:
            self.read(frame, its_look)

    def _read_list(self, items: Element, look: Look) -> None:
        given = _attributes(items)
        key = given.get("style-name", self._lists[-1] if self._lists else None), len(self._lists)
        level = self._styles.list_level(*key)
        continues = "continue-list" in given or given.get("continue-numbering") == "true"
        number = (
            self._last_numbers.get(key, 0) if continues else whole_number(level.get("start-value"), 1) - 1
        )
        self._lists.append(key[0])
        for item in items:
            if local_name(item) == "list-item" and level.get("num-format") == "1":
                number = whole_number(_attributes(item).get("start-value"), number + 1)
                self._label = f"{level.get('num-prefix', '')}{number}{level.get('num-suffix', '')} "
            self.read(item, look)
        self._lists.pop()
        self._last_numbers[key] = number
