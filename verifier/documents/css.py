"""How a web page's own style sheets set its text. Nothing is fetched."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import RGBA, parse_color

from verifier.documents.seen import Colour, Look, to_points
from verifier.documents.selectors import compile_selectors

Style = dict[str, str]
_Declaration = tuple[bool, str, str]  # whether it is important, its name, its value
_OLD_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background-color"}
_OFF_THE_PAGE = -700  # points
_SHRUNK = re.compile(r"scale[xy]?\(0[,)]")


class Sheets:
    def __init__(self, sheets: Iterable[str]) -> None:
        self._matcher = cssselect2.Matcher()
        for sheet in sheets:
            for rule in _rules(tinycss2.parse_stylesheet(sheet)):
                try:
                    selectors = list(compile_selectors(rule.prelude))
                except cssselect2.SelectorError:  # a browser ignores it too
                    continue
                declarations = _declarations(rule.content)
                for selector in selectors:
                    self._matcher.add_selector(selector, declarations)

    def style_of(self, node: cssselect2.ElementWrapper) -> Style:
        given = node.etree_element.attrib
        is_shut = node.etree_element.tag == "dialog" and "open" not in given
        cascade = [(False, name, given[old].lower()) for old, name in _OLD_ATTRIBUTES.items() if old in given]
        cascade += [(False, "display", "none")] * ("hidden" in given or is_shut)
        for _, _, pseudo_element, declarations in self._matcher.match(node):
            cascade += declarations if pseudo_element is None else []
        cascade += _declarations(given["style"]) if "style" in given else []
        return {name: value for _, name, value in sorted(cascade, key=lambda each: each[0])}


def _rules(nodes: list[Any]) -> Iterator[Any]:
    for node in nodes:
        if node.type == "qualified-rule":
            yield node
        elif node.type == "at-rule" and node.lower_at_keyword == "media" and node.content:
            applies = is_for_screens(tinycss2.serialize(node.prelude))
            yield from _rules(tinycss2.parse_rule_list(node.content) if applies else [])


def is_for_screens(media: str) -> bool:
    return any(each.strip() in ("", "all", "screen") for each in media.lower().split(","))


def _declarations(source: Any) -> list[_Declaration]:
    parsed = tinycss2.parse_blocks_contents(source, skip_comments=True, skip_whitespace=True)
    return [
        (each.important, each.lower_name, tinycss2.serialize(each.value).strip().lower())
        for each in parsed
        if each.type == "declaration"
    ]


def is_removed(style: Style) -> bool:
    """Whether an element cannot be seen, whatever those inside it say."""

    def length(name: str) -> float:
        return to_points(style.get(name), 100)

    offsets = ["text-indent", "margin-left"] + ["left", "top"] * (style.get("position", "static") != "static")
    is_shut = min(map(length, ("height", "width", "max-height", "max-width"))) <= 1
    return (
        style.get("display") == "none"
        or length("opacity") < 0.03
        or _SHRUNK.search(style.get("transform", "")) is not None
        or min(map(length, offsets)) < _OFF_THE_PAGE
        or (is_shut and style.get("overflow") in ("hidden", "clip"))
    )


def styled(look: Look, style: Style) -> Look:
    for name, value in style.items():
        if name == "color" and value not in ("inherit", "currentcolor"):
            look = replace(look, colour=_colour(value))
        elif name.startswith("background") and value not in ("none", "transparent", "inherit", "initial"):
            if name in ("background", "background-color", "background-image"):
                look = replace(look, background=None if "background-image" in style else _colour(value))
        elif name == "font-size":
            look = replace(look, points=to_points(value, look.points if value[:1] in ".0123456789" else 12))
        elif name == "font":
            sizes = [part.partition("/")[0] for part in value.split() if part == "0" or not part.isdigit()]
            look = replace(look, points=min((to_points(size, 12) for size in sizes), default=12))
        elif name == "visibility":
            look = replace(look, is_hidden=value in ("hidden", "collapse"))
        elif name == "vertical-align":
            look = replace(look, is_raised=value == "super")
    ink = parse_color(style["color"]) if "color" in style else None
    is_clear = isinstance(ink, RGBA) and ink.alpha < 0.04 and look.background is not None
    return replace(look, colour=look.background) if is_clear else look


def _colour(value: str) -> Colour | None:
    colour = parse_color(value)
    if not isinstance(colour, RGBA) or colour.alpha < 1:
        return None
    return tuple(round(255 * min(max(channel, 0), 1)) for channel in colour[:3])
