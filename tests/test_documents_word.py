"""DOCX."""

import pytest
from made_up_files import apparatus, docx_of, one

WHITE = '<w:color w:val="FFFFFF"/>'
DARK = '<w:shd w:val="clear" w:fill="102040"/>'
STYLES = f"""
<w:style w:type="character" w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:type="character" w:styleId="Heir"><w:basedOn w:val="Secret"/></w:style>
<w:style w:type="character" w:styleId="Circle"><w:basedOn w:val="Circle"/><w:rPr>{WHITE}</w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:type="paragraph" w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:type="paragraph" w:styleId="Zitat"><w:name w:val="Quote"/></w:style>
<w:style w:type="table" w:styleId="Banded"><w:tblStylePr><w:tcPr>{DARK}</w:tcPr></w:tblStylePr></w:style>
"""


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(inside, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{inside}</w:p>"


def table(inside, cell="", whole=""):
    return (
        f"<w:tbl><w:tblPr>{whole}</w:tblPr><w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{inside}</w:tc></w:tr></w:tbl>"
    )


def box(inside, fill="white"):
    shape = f'<x:shape fillcolor="{fill}"><w:txbxContent>{inside}</w:txbxContent></x:shape>'
    return f"<w:r><w:pict>{shape}</w:pict></w:r>"


def document(body, **options):
    return one("a.docx", docx_of(body, STYLES, **options))


@pytest.mark.parametrize(
    "hiding",
    [
        "<w:vanish/>",
        '<w:rStyle w:val="Heir"/>',
        '<w:rStyle w:val="Circle"/>',
        '<w:color w:val="FEFEFD"/>',
        '<w:color w:val="auto" w:themeColor="background1"/>',
        f'<w:color w:val="102040"/>{DARK}',
        '<w:sz w:val="2"/>',
        "<x:textFill><x:noFill/></x:textFill>",
    ],
)
def test_hidden_text_is_left_out_and_counted(hiding):
    found = document(paragraph(run("Seen. ") + run("Unseen. ", hiding) + run("Seen too.")))
    assert (found.text, found.hidden_characters) == ("Seen. Seen too.", 7)


def test_letters_that_are_only_outlined_are_read():
    hollow = "<x:textOutline><x:solidFill/></x:textOutline><x:textFill><x:noFill/></x:textFill>"
    assert document(paragraph(run("Seen.", hollow))).text == "Seen."


def test_a_white_letter_in_place_of_a_space_parts_the_words():
    assert document(paragraph(run("two") + run("x", WHITE) + run("words"))).text == "two words"


def test_a_paragraphs_style_hides_it_unless_a_run_says_otherwise():
    runs = (
        run("Unseen. ") + run("Seen. ", '<w:vanish w:val="0"/>') + run("Toggled.", '<w:rStyle w:val="Heir"/>')
    )
    assert document(paragraph(runs, '<w:pStyle w:val="Aside"/>')).text == "Seen. Toggled."


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("Seen.", WHITE), DARK),
        paragraph(run("Seen.", WHITE + '<w:highlight w:val="darkBlue"/>')),
        paragraph(run("Seen.", DARK)),
        table(paragraph(run("Seen.", WHITE)), cell=DARK),
        table(paragraph(run("Seen.", WHITE)), whole='<w:tblStyle w:val="Banded"/>'),
        paragraph(box(paragraph(run("Seen.", WHITE)), fill="navy")),
    ],
    ids=["paragraph", "highlight", "automatic", "cell", "table style", "box"],
)
def test_light_text_on_a_dark_ground_is_read(body):
    assert (document(body).text, document(body).hidden_characters) == ("Seen.", 0)


def test_breaks_and_text_boxes_part_words_but_no_sentence():
    boxed = box(paragraph(run("A harbour") + run("unseen", WHITE)))
    boxes = f"<x:Choice>{boxed}</x:Choice><x:Fallback>{boxed}</x:Fallback>"
    body = paragraph(run("the end") + '<w:r><w:br w:type="page"/></w:r>' + run("Next ") + boxes + run("page"))
    assert document(body).text == "the end\nNext page\n\nA harbour"


def test_tracked_changes_are_accepted():
    changes = f"<w:ins>{run('Kept')}</w:ins><w:moveFrom>{run('Moved')}</w:moveFrom>"
    changes += "<w:del><w:r><w:tab/><w:delText>Gone</w:delText></w:r></w:del>"
    body = paragraph(changes, "<w:rPr><w:del/></w:rPr>") + paragraph(f"<w:hyperlink>{run('.')}</w:hyperlink>")
    found = document(body + paragraph(run("Next.")))
    assert (found.text, found.hidden_characters) == ("Kept.\n\nNext.", 0)


def test_strict_open_xml():
    body = paragraph(run("Seen.", '<w:sz w:val="11pt"/>') + run("Unseen.", '<w:sz w:val="1pt"/>'))
    assert document(body, namespace="http://purl.oclc.org/ooxml/wordprocessingml/main").text == "Seen."


def test_a_raised_number_is_a_notes_mark_unless_it_is_a_power():
    raised = run("2", '<w:vertAlign w:val="superscript"/>')
    assert (
        document(paragraph(run("It is 9 km") + raised + run(" wide.") + raised)).text == "It is 9 km2 wide."
    )


def test_list_items_have_the_numbers_that_word_shows():
    level = '<w:lvl><w:start w:val="3"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1)"/></w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    item = paragraph(run("Item."), '<w:numPr><w:numId w:val="1"/></w:numPr>')
    assert document(item * 2, numbering=numbering).text == "3) Item.\n\n4) Item."


def test_styles_tables_and_formulas_mark_the_apparatus():
    gallery = '<w:sdtPr><w:docPartObj><w:docPartGallery w:val="Bibliographies"/></w:docPartObj></w:sdtPr>'
    body = [
        paragraph(run("Tides"), '<w:pStyle w:val="Own"/>'),
        paragraph(run("Prose with ") + "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>" + run(" in it.")),
        paragraph(run("Her words."), '<w:pStyle w:val="Zitat"/>'),
        table(paragraph(run("High")) + paragraph(run("Low"))),
        f"<w:sdt>{gallery}<w:sdtContent>{paragraph(run('Moss, 2001.'))}</w:sdtContent></w:sdt>",
    ]
    assert apparatus(document("".join(body))) == [
        ("heading", "Tides"),
        ("formula", "x=1"),
        ("quotation", "Her words."),
        ("table", "High\n\nLow"),
        ("references", "Moss, 2001."),
    ]
