"""What word processors' formats share."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from lxml import etree

from verifier.documents.archives import Archive
from verifier.documents.document import Unreadable
from verifier.text.skipped import Kind

Element = Any  # lxml has no type annotations
Key = TypeVar("Key")

_DEEPEST_INHERITANCE = 50
# Files hold the built-in styles under their English names, whatever the language of the program.
_STYLES_OF: dict[Kind, str] = {
    "heading": r"(?:sub)?title|heading|(?:toc|contents|bibliography) heading",
    "contents": r"toc|contents|table of figures|(?:figure |table )?index",
    "caption": r"(?:image |table )?caption",
    "quotation": r"(?:intense |block ?)?quot(?:e|ations?)|block text",
    "references": r"(?:endnote ?)?bibliography|references?|works cited",
    "code": r"(?:source |html )?code(?: block)?|(?:html )?preformatted(?: text)?",
    "footnote": r"(?:foot|end)note(?: text)?",
    "address": r"(?:envelope |html )?address|addressee|sender",
    "signature": r"signature",
}


@lru_cache(maxsize=1024)
def kind_of_style(name: str) -> Kind | None:
    name = name.lower().rstrip(" 0123456789")
    return next((kind for kind, names in _STYLES_OF.items() if re.fullmatch(names, name)), None)


def lineage(key: Key, styles: Mapping[Key, Element], parent: Callable[[Element], Key]) -> Iterator[Element]:
    """A style after those that it inherits from. They may form a circle."""
    chain: dict[Key, Element] = {}
    while key in styles and key not in chain and len(chain) < _DEEPEST_INHERITANCE:
        chain[key] = styles[key]
        key = parent(styles[key])
    return reversed(chain.values())


def read_part(archive: Archive, name: str) -> Element:
    """A part of XML, or an empty element if there is none. Nesting is bounded, and no entity is expanded."""
    if name not in archive:
        return etree.Element("missing")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(archive.read(name), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable("the file is damaged; open it, and save it again") from error


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def whole_number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default
