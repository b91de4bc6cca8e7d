"""How a DOCX file sets its text: styles, direct formatting and list numbers."""

import re
from dataclasses import replace
from typing import Any

from verifier.documents.office import Element, kind_of_style, lineage, local_name, whole_number
from verifier.documents.seen import WHITE, Colour, Look, blend, hex_colour, to_points

Settings = dict[str, Any]  # fields of a Look
_LEVELS = 9


def value_of(element: Element | None, attribute: str = "val") -> str | None:
    """Attributes share their element's namespace."""
    return None if element is None else element.get(element.tag[: element.tag.find("}") + 1] + attribute)


def _child_value(parent: Element | None, path: str) -> str | None:
    return None if parent is None else value_of(parent.find(path))


class Styles:
    def __init__(self, part: Element) -> None:
        self._defaults = _settings(part.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        styles = {value_of(style, "styleId") or "": style for style in part.iterfind("{*}style")}
        self._normal: str | None = None
        self._settings: dict[str | None, Settings] = {}
        self._lists: dict[str | None, Element] = {}
        for key, style in styles.items():
            if value_of(style, "type") == "paragraph" and value_of(style, "default") in ("1", "true", "on"):
                self._normal = key
            self._settings[key] = {}
            for each in lineage(key, styles, lambda child: _child_value(child, "{*}basedOn") or "\0"):
                self._settings[key] |= _style_settings(each)
                if (numbering := each.find("{*}pPr/{*}numPr")) is not None:
                    self._lists[key] = numbering

    def of_page(self, background: Element | None) -> Look:
        colour = hex_colour(value_of(background, "color")) or WHITE
        is_picture = background is not None and len(background) > 0
        return replace(Look(background=None if is_picture else colour), **self._defaults)

    def of_table(self, properties: Element | None, outer: Look) -> Look:
        style = self._settings.get(_child_value(properties, "{*}tblStyle"), {})
        return replace(replace(outer, **style | _settings(properties)), kind=outer.kind or "table")

    def of_cell(self, properties: Element | None, outer: Look) -> Look:
        return replace(outer, **_settings(properties))

    def of_paragraph(self, properties: Element | None, outer: Look) -> Look:
        name = _child_value(properties, "{*}pStyle")
        settings = self._settings.get(name, self._settings.get(self._normal, {})) | _settings(properties)
        settings["kind"] = outer.kind or settings.get("kind")
        return replace(outer, **settings)

    def of_run(self, properties: Element | None, outer: Look) -> Look:
        if properties is None:
            return outer
        style = self._settings.get(_child_value(properties, "{*}rStyle"), {})
        if "is_hidden" in style:  # a toggle: set by two styles, it is off
            style = style | {"is_hidden": style["is_hidden"] != outer.is_hidden}
        settings = style | _settings(properties)
        return replace(outer, **settings) if settings else outer

    def list_of(self, properties: Element | None) -> tuple[str | None, int]:
        """The list that a paragraph is in, and its level."""
        numbering = None if properties is None else properties.find("{*}numPr")
        if numbering is None:
            numbering = self._lists.get(_child_value(properties, "{*}pStyle"))
        return _child_value(numbering, "{*}numId"), whole_number(_child_value(numbering, "{*}ilvl"), 0)


class Numbering:
    def __init__(self, part: Element) -> None:
        shapes = {
            value_of(shape, "abstractNumId"): shape.findall("{*}lvl")[:_LEVELS]
            for shape in part.iterfind("{*}abstractNum")
        }
        self._levels = {
            value_of(each, "numId"): shapes.get(_child_value(each, "{*}abstractNumId"), [])
            for each in part.iterfind("{*}num")
        }
        self._counts: dict[str | None, list[int]] = {}

    def next_label(self, key: str | None, depth: int) -> str:
        """The next item's number. Bullets and letters give nothing."""
        levels = self._levels.get(key, [])
        if depth >= len(levels):
            return ""
        starts = [whole_number(_child_value(level, "{*}start"), 1) for level in levels[: depth + 1]]
        counts = self._counts.get(key, [])[: depth + 1]
        counts = (
            [*counts[:depth], counts[depth] + 1] if len(counts) > depth else counts + starts[len(counts) :]
        )
        self._counts[key] = counts
        if _child_value(levels[depth], "{*}numFmt") != "decimal":
            return ""
        pattern = _child_value(levels[depth], "{*}lvlText") or ""
        return re.sub(r"%([1-9])", lambda level: str(counts[min(int(level[1]) - 1, depth)]), pattern) + " "


def _style_settings(style: Element) -> Settings:
    settings = _settings(style.find("{*}pPr")) | _settings(style.find("{*}rPr"))
    kind = kind_of_style(_child_value(style, "{*}name") or "")
    if kind and value_of(style, "type") == "paragraph":
        settings["kind"] = kind
    is_shaded = any(
        not blend(_shading(each).get("background", WHITE), WHITE) for each in style.iter("{*}shd")
    )
    if is_shaded and value_of(style, "type") == "table":  # which cells are depends on their place
        settings["background"] = None
    return settings


def _settings(properties: Element | None) -> Settings:
    settings: Settings = {}
    for element in () if properties is None else properties:
        name = local_name(element)
        value = value_of(element) if name else None
        if name == "vanish":
            settings["is_hidden"] = value not in ("0", "false", "off")
        elif name == "textFill" and _is_unpainted(element):
            settings["is_hidden"] = True
        elif name == "color":
            settings["colour"] = _colour(element)
        elif name == "sz" and value:
            settings["points"] = whole_number(value, 24) / 2 if value.isdecimal() else to_points(value, 12)
        elif name == "vertAlign":
            settings["is_raised"] = value == "superscript"
        elif name == "shd":
            settings = _shading(element) | settings  # a highlight lies on top
        elif name == "highlight" and value != "none":
            settings["background"] = {"white": WHITE, "black": (0, 0, 0)}.get(value or "")
        elif name == "outlineLvl" and whole_number(value, _LEVELS) < _LEVELS:
            settings["kind"] = "heading"
    return settings


def _is_unpainted(fill: Element) -> bool:
    """Letters without a fill still show if they have an outline."""
    outlines = (fill.getparent().find(f"{{*}}textOutline/{{*}}{kind}") for kind in ("solidFill", "gradFill"))
    return fill.find("{*}noFill") is not None and all(outline is None for outline in outlines)


def _colour(element: Element) -> Colour | None:
    is_paper = value_of(element, "themeColor") in ("background1", "light1") and not value_of(
        element, "themeShade"
    )
    return hex_colour(value_of(element)) or (WHITE if is_paper else None)


def _shading(element: Element) -> Settings:
    if value_of(element) in ("clear", "nil", None):
        fill = hex_colour(value_of(element, "fill"))
        return {"background": fill} if fill else {}
    return {"background": hex_colour(value_of(element, "color")) if value_of(element) == "solid" else None}
