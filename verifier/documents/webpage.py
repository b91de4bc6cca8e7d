"""The text of an HTML page, as a browser shows it without scripts."""

import re
from dataclasses import replace

from cssselect2 import ElementWrapper
from lxml import etree

from verifier.documents.archives import Allowance
from verifier.documents.css import Sheets, is_for_screens, is_removed, styled
from verifier.documents.document import OwnReport, Unreadable
from verifier.documents.encodings import decode
from verifier.documents.office import Element, whole_number
from verifier.documents.seen import WHITE, Look, Seen, Transcript
from verifier.text.skipped import Kind

_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_UNSEEN = {
    "title", "script", "style", "template", "noscript", "iframe", "svg", "select", "datalist", "audio",
    "video", "canvas", "rt", "rp", "annotation", "xml",
}  # fmt: skip
_KINDS: dict[str, Kind] = {
    "table": "table", "pre": "code", "blockquote": "quotation", "figcaption": "caption", "nav": "contents",
    "address": "address", "math": "formula", "h1": "heading", "h2": "heading", "h3": "heading",
    "h4": "heading", "h5": "heading", "h6": "heading",
}  # fmt: skip
_BLOCKS = _KINDS.keys() - {"math"} | {
    "p", "div", "li", "dt", "dd", "td", "th", "caption", "hr", "section", "article", "aside", "header",
    "footer", "main", "figure", "summary", "details", "center", "form", "fieldset", "legend",
    "ul", "ol", "dl",
}  # fmt: skip
# The roles, classes and ids that publishers, Markdown, Word and LibreOffice give.
_LABELS: dict[Kind, re.Pattern[str]] = {
    "footnote": re.compile(r"doc-(?:foot|end)notes?|footnotes|(?:sd(?:foot|end)note|ftn|edn)\d+"),
    "references": re.compile(r"(?:doc-|mso)?bibliography"),
    "contents": re.compile(r"doc-toc|msotoc\d"),
    "heading": re.compile(r"mso(?:sub)?title"),
    "formula": re.compile("math"),
}


def read(data: bytes, _: Allowance) -> Seen:
    return read_markup(decode(data))


def read_markup(markup: str) -> Seen:
    too_deep = Unreadable("the page's elements are nested too deeply; save it as PDF")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # A browser reads on after these end tags, and libxml2 does not.
    root = etree.fromstring(re.sub(r"(?i)</(?:html|body)\s*>", "", markup).encode() or b" ", parser)
    if parser.error_log.filter_from_fatals():
        raise too_deep
    if root is None:
        return Seen("")
    if root.find(".//meta[@name='generator'][@content='verifier']") is not None:
        raise OwnReport("this is a report that verifier wrote; give the document that it is about")
    # A style sheet in another file may put any colour behind the text.
    is_styled_elsewhere = root.find(".//link[@rel='stylesheet']") is not None
    try:
        page = _Page(
            Sheets(each.text or "" for each in root.iter("style") if is_for_screens(each.get("media", "")))
        )
        page.read(
            ElementWrapper.from_html_root(root), Look(background=None if is_styled_elsewhere else WHITE)
        )
    except RecursionError as error:
        raise too_deep from error
    return page.transcript.finish()


class _Page:
    def __init__(self, sheets: Sheets) -> None:
        self.transcript = Transcript()
        self._sheets = sheets
        self._after_space = True
        self._label = ""  # of the list item that has just begun

    def read(
        self, node: ElementWrapper, outer: Look, is_gone: bool = False, keeps_lines: bool = False
    ) -> None:
        element, style = node.etree_element, self._sheets.style_of(node)
        look = styled(_inside(element, outer), style)
        is_gone = is_gone or is_removed(style)
        look = replace(look, is_hidden=True) if is_gone else look
        spacing = style.get("white-space", "pre" if keeps_lines or element.tag == "pre" else "normal")
        keeps_lines = spacing.startswith(("pre", "break"))
        display = style.get("display", "block" if element.tag in _BLOCKS else "inline")
        is_block = not is_gone and not display.startswith(("inline", "contents"))
        if is_block:
            self.transcript.end_paragraph()
        self._add("\n" if element.tag == "br" else element.text, look, keeps_lines or element.tag == "br")
        number = whole_number(element.get("start"), 1)
        for child in node.iter_children():
            if element.tag == "ol" and child.etree_element.tag == "li":
                is_decimal = element.get("type", "1") == "1"
                self._label, number = f"{number}. " * is_decimal, number + 1
            if not _is_left_out(child.etree_element):
                self.read(child, look, is_gone, keeps_lines)
            self._add(child.etree_element.tail, look, keeps_lines)
        if is_block:
            self.transcript.end_paragraph()
        if element.tag == "li":
            self._label = ""

    def _add(self, text: str | None, look: Look, keeps_lines: bool) -> None:
        if text and not keeps_lines:
            text = _WHITE_SPACE.sub(" ", text)
            text = text.lstrip(" ") if self._after_space else text
        if text and look.is_shown:
            self._after_space = text[-1] in " \n"
            if self._label and not text.isspace():
                self.transcript.add(self._label, look)
                self._label = ""
        self.transcript.add(text or "", look)


def _is_left_out(element: Element) -> bool:
    is_running_head = element.tag == "div" and element.get("title") in ("header", "footer")  # LibreOffice's
    return is_running_head or element.tag in _UNSEEN or element.get("class") == "footnote-backref"


def _inside(element: Element, look: Look) -> Look:
    if element.tag == "sup" or element.get("href", "").startswith(("#_ftn", "#_edn")):
        look = replace(look, is_raised=True)
    if "background" in element.attrib:
        look = replace(look, background=None)
    if look.kind:
        return look
    labels = " ".join(element.get(name, "") for name in ("role", "class", "id")).lower().split()
    named = (kind for label in labels for kind, pattern in _LABELS.items() if pattern.fullmatch(label))
    kind = _KINDS.get(element.tag) or next(named, None)
    return replace(look, kind=kind) if kind else look
