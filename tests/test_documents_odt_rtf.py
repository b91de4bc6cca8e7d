"""ODT and RTF."""

import pytest
from made_up_files import apparatus, odt_of, one

STYLES = """
<style:style style:name="None" style:family="text"><style:text-properties text:display="none"/></style:style>
<style:style style:name="Heir" style:family="text" style:parent-style-name="None"/>
<style:style style:name="White" style:family="text"><style:text-properties fo:color="#ffffff"/></style:style>
<style:style style:name="Tiny" style:family="text"><style:text-properties fo:font-size="10%"/></style:style>
<style:style style:name="Dark" style:family="paragraph">
  <style:paragraph-properties fo:background-color="#102040"/></style:style>
<style:style style:name="Bibliography_20_1" style:family="paragraph"/>
<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Bibliography_20_1"/>
<text:list-style style:name="L"><text:list-level-style-number style:num-format="1" style:num-suffix="."/>
</text:list-style>
"""
OPENING = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Serif;}{\f1\fcharset204 Serif;}}"
    r"{\colortbl;\red255\green255\blue255;\red16\green32\blue64;}{\stylesheet{\s0 Normal;}{\s1\b heading 1;}}"
    r"{\*\generator Any;}{\info{\title Not shown}}{\header A running head\par}"
)


def odt(body):
    return one("a.odt", odt_of(body, STYLES))


def rtf(body):
    return one("a.rtf", OPENING + body + "}")


@pytest.mark.parametrize("style", ["Heir", "White", "Tiny"])
def test_hidden_odt_text_is_left_out_and_counted(style):
    found = odt(f'<text:p>Seen. <text:span text:style-name="{style}">Unseen. </text:span>Seen too.</text:p>')
    assert (found.text, found.hidden_characters) == ("Seen. Seen too.", 7)


def test_hidden_odt_sections_and_paragraphs():
    section = '<text:section text:display="none"><text:p>Unseen.</text:p></text:section>'
    field = '<text:p><text:hidden-paragraph text:is-hidden="true"/>Unseen.</text:p>'
    dark = '<text:p text:style-name="Dark"><text:span text:style-name="White">Seen.</text:span></text:p>'
    found = odt(section + field + dark)
    assert (found.text, found.hidden_characters) == ("Seen.", 14)


def test_odt_without_its_notes_comments_and_deletions():
    aside = "<text:p>Aside</text:p>"
    frame = "<draw:frame><svg:title>Alt</svg:title>"
    frame += "<draw:text-box><text:p>Boxed</text:p></draw:text-box></draw:frame>"
    body = f"<text:tracked-changes>{aside}</text:tracked-changes><text:p>One<text:s/>two<text:note>{aside}"
    body += f"</text:note>\n  th{frame}ree<office:annotation>{aside}</office:annotation>.</text:p>"
    assert odt(body).text == "One two three.\n\nBoxed"


def test_odt_structure():
    item = "<text:list-item><text:p>Item.</text:p></text:list-item>"
    found = odt(
        f'<text:h>Tides</text:h><text:list text:style-name="L">{item * 2}</text:list><table:table>'
        "<table:table-cell><text:p>High</text:p></table:table-cell></table:table>"
        '<text:p text:style-name="P1">Moss, 2001.</text:p>'
    )
    assert found.text == "Tides\n\n1. Item.\n\n2. Item.\n\nHigh\n\nMoss, 2001."
    assert apparatus(found) == [("heading", "Tides"), ("table", "High"), ("references", "Moss, 2001.")]


@pytest.mark.parametrize(
    "hidden", [r"{\v Unseen. }", r"\v Unseen. \v0 ", r"\cf1 Unseen. \plain ", r"{\fs2 Unseen. }"]
)
def test_hidden_rtf_text_is_left_out_and_counted(hidden):
    found = rtf(f"Seen. {hidden}Seen too.")
    assert (found.text, found.hidden_characters) == ("Seen. Seen too.", 7)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"\pard\cbpat2\cf1 On dark.", "On dark."),
        (r"\trowd\clcbpat2\pard\intbl\cf1 In a cell.\cell\row", "In a cell."),
        (r"caf\'e9 {\f1\'e4\'e0} \u321?\u243\'f3d\uc0\u378  \u-10179\u-8704", "café да Łódź 😀"),
        (r"a\{b\}\\c\emdash d\page e", "a{b}\\c—d\ne"),
        (r"Kept{\deleted gone}{\super\chftn{\footnote A note.}}.", "Kept."),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt A link}} here', "A link here"),
        (r"One{\pict\bin3 }}}} two", "One two"),
        (r"{\listtext 1.\tab}One\par{\listtext\'95\tab}Two", "1. One\n\nTwo"),
        (r"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Boxed\par}}{\shprslt Boxed}}Next", "Boxed\n\nNext"),
    ],
)
def test_rtf_as_it_is_shown(body, text):
    assert rtf(body).text == text


def test_rtf_structure():
    found = rtf(r"\pard\s1 Tides\par\pard\s0 Prose.\par\pard\intbl High\cell Low\cell\row\pard More.")
    assert apparatus(found) == [("heading", "Tides"), ("table", "High\n\nLow")]
