"""PDF. All prose here is model-written."""

import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from made_up_files import PARAGRAPHS, PROSE, apparatus, new_pdf, one, pdf_of
from PIL import Image

LINES = textwrap.wrap(" ".join(PARAGRAPHS), 16, break_on_hyphens=False)


def drawn(*steps):
    pdf = new_pdf()
    pdf.add_page()
    for step in steps:
        step(pdf)
    return bytes(pdf.output())


def text(words, x=72, y=300, **context):
    def step(pdf):
        with pdf.local_context(**context):
            pdf.text(x, y, words)

    return step


def shape(shade):
    def step(pdf):
        with pdf.local_context(fill_color=shade):
            pdf.rect(60, 280, 300, 40, "F")

    return step


def picture(pdf, box=(0, 0, 595, 842)):
    """Stripes, which stand for print."""
    pdf.image(Image.frombytes("L", (1, 100), bytes([60, 200] * 50)), *box)


def blank_picture(pdf):
    pdf.image(Image.new("L", (8, 8), 255), 0, 200, 595, 642)


def clipped(step, shape, *box):
    def inside(pdf):
        with getattr(pdf, f"{shape}_clip")(*box):
            step(pdf)

    return inside


def as_a_form(data):
    source, target, saved = pypdfium2.PdfDocument(data), pypdfium2.PdfDocument.new(), io.BytesIO()
    form, page = source.page_as_xobject(0, target).as_pageobject(), target.new_page(595, 842)
    form.transform(pypdfium2.PdfMatrix().scale(0.6, 0.6).translate(100, 200))
    page.insert_obj(form)
    page.gen_content()
    target.save(saved)
    return saved.getvalue()


HIDING = {
    "invisible": [text("Unseen.", text_mode="INVISIBLE")],
    "white": [text("Unseen.", text_color=255)],
    "white on other text": [text("Unseen.", y=101, text_color=255)],
    "clear": [text("Unseen.", fill_opacity=0.01)],
    "tiny": [text("Unseen.", font_size_pt=1)],
    "off the page": [text("Unseen.", x=2000)],
    "black on black": [shape(0), text("Unseen.", text_color=(1, 1, 1))],
    "covered": [text("Unseen."), shape(255)],
    "under a small picture": [text("Unseen."), lambda pdf: picture(pdf, (60, 250, 200, 100))],
    "under a blank picture": [text("Unseen."), blank_picture],
    "invisible on a blank picture": [blank_picture, text("Unseen.", text_mode="INVISIBLE")],
    "clipped": [clipped(text("Unseen."), "rect", 300, 500, 50, 50)],
    "clipped by a curve": [clipped(text("Unseen."), "elliptic", 60, 280, 400, 400)],
}


@pytest.mark.parametrize("wrap", [bytes, as_a_form], ids=["page", "form"])
@pytest.mark.parametrize("way", HIDING)
def test_hidden_text_is_left_out_and_counted(way, wrap):
    found = one("a.pdf", wrap(drawn(text("Seen.", y=100), *HIDING[way])))
    assert (found.text, found.hidden_characters) == ("Seen.", 7)


SHOWING = {
    "white on dark": [shape(30), text("Seen.", text_color=255)],
    "white on a picture": [picture, text("Seen.", text_color=255)],
    "a scan's text": [picture, text("Seen.", text_mode="INVISIBLE")],
    "text under a scan": [text("Seen."), picture],
    "inside its clip": [clipped(text("Seen."), "elliptic", 20, 250, 200, 100)],
    "cut a little": [clipped(text("Seen."), "rect", 73, 280, 200, 40)],
}


@pytest.mark.parametrize("wrap", [bytes, as_a_form], ids=["page", "form"])
@pytest.mark.parametrize("way", SHOWING)
def test_text_that_shows_is_read(way, wrap):
    found = one("a.pdf", wrap(drawn(*SHOWING[way])))
    assert (found.text, found.hidden_characters) == ("Seen.", 0)


def test_a_picture_behind_real_text_is_no_scan():
    real = [text(PARAGRAPHS[0], y=100 + 13 * line) for line in range(4)]
    assert one("a.pdf", drawn(picture, *real, *HIDING["invisible"])).hidden_characters == 7


def test_a_picture_beside_real_text_hides_what_is_under_it():
    real = [text(PARAGRAPHS[0], y=100 + 13 * line) for line in range(4)]
    data = drawn(*real, text("Unseen."), lambda pdf: picture(pdf, (0, 200, 595, 642)))
    assert one("a.pdf", data).hidden_characters == 7


@pytest.mark.parametrize(
    ("end", "start"), [("(1+3)-", "dimensional"), ("50%-", "owned"), ("non-", "(local)")]
)
def test_a_hyphen_at_a_lines_end_gains_no_space(end, start):
    assert one("a.pdf", pdf_of([f"It is a {end}", f"{start} one."])).text == f"It is a {end}{start} one."


@pytest.mark.parametrize("above", [[], textwrap.wrap(PROSE * 2, 70)], ids=["alone", "under a declaration"])
def test_a_covers_last_line_is_not_joined_to_the_next_page(above):
    title = "The Harbour and Its Bakers in the Age of Steamers"
    pages = [*above, "", "", title], textwrap.wrap(" ".join(PARAGRAPHS[::-1] * 2), 70)
    assert f"{title}\n\nShe calls them" in one("a.pdf", pdf_of(*pages)).text


def test_a_paragraphs_first_line_runs_on_to_the_next_page():
    first = "The inspector, who had eaten nothing since noon, took the last train to"
    pages = [*textwrap.wrap(PROSE * 2, 70), "", first], ["London and slept.", *textwrap.wrap(PROSE, 70)]
    assert f"{first} London" in one("a.pdf", pdf_of(*pages)).text


@pytest.mark.parametrize(
    ("line", "x", "y", "stays"),
    [
        ("Hernandez 1", 480, 80, False),
        ("Harbour essay | Page 1 of 1", 72, 760, False),
        ("1 | Harbour essay", 72, 80, False),
        ("Assignment 1", 72, 80, True),
        ("The table is on page 7", 72, 760, True),
    ],
)
def test_a_single_page_loses_a_head_or_foot_that_has_its_number(line, x, y, stays):
    body = [text(each, y=130 + 13 * number) for number, each in enumerate(textwrap.wrap(PROSE, 70))]
    assert (line in one("a.pdf", drawn(text(line, x, y), *body)).text) == stays


def test_the_layouts_hyphens_go_and_the_writers_stay():
    pages = ["A well-", "known exam-", "ple of pre-", "and post-war Anglo-", "French under-"], ["standing."]
    found = one("a.pdf", pdf_of(*pages))
    assert found.text == "A well-known example of pre- and post-war Anglo-French understanding."


def test_where_the_layout_hyphenates_nothing_every_hyphen_is_the_writers():
    found = one("a.pdf", pdf_of(["The story-", "line is thin--", "and level-", "headed."]))
    assert found.text == "The story-line is thin--and level-headed."


@pytest.mark.parametrize(
    "heads",
    [
        [["Harbour essay 1"], ["Harbour essay 2"]],
        [["Harbours"], ["A. Moss"], ["Harbours"], ["A. Moss"]],
        [[""], ["A. Moss"], ["Harbours"], ["A. Moss"]],
        [[""], ["Moss 2"]],
        [["A. Moss", "History", "Spring term"]] * 3,
    ],
    ids=["numbered", "alternating", "not on the first", "once", "three lines"],
)
def test_running_heads_and_page_numbers_go(heads):
    size = -(-len(LINES) // len(heads))
    pages = [
        [*head, "", *LINES[size * index : size * (index + 1)], "", f"Page {index + 1} of {len(heads)}"]
        for index, head in enumerate(heads)
    ]
    assert one("a.pdf", pdf_of(*pages)).text.split() == PROSE.split()


def test_prose_that_is_set_into_the_margin_stays():
    lines = textwrap.wrap(PARAGRAPHS[0], 50)
    steps = [text(line, y=750 + 13 * number) for number, line in enumerate(lines)]
    opening = "She calls them her regulars when the inspector"
    assert one("a.pdf", drawn(*steps, text(opening, y=800))).text == f"{PARAGRAPHS[0]}\n\n{opening}"


def test_pages_that_are_alike_keep_their_text():
    assert one("a.pdf", pdf_of(LINES, LINES)).text.split() == PROSE.split() * 2


@pytest.mark.parametrize(("x", "every"), [(40, 1), (40, 5), (300, 1)])
def test_line_numbers_go(x, every):
    steps = []
    for number, line in enumerate(LINES, 1):
        steps += [text(line, y=90 + 13 * number)] + [text(str(number), x, 90 + 13 * number)] * (
            not number % every
        )
    assert one("a.pdf", drawn(*steps)).text.split() == PROSE.split()


def test_typed_line_numbers_go():
    numbered = [f"{number}  {line}" for number, line in enumerate(LINES, 1)]
    assert one("a.pdf", pdf_of(numbered)).text.split() == PROSE.split()


def test_footnotes_are_marked_and_part_no_sentence():
    def page(pdf):
        pdf.set_xy(72, 120)
        pdf.write_html("The bay covers 9 km<sup>2</sup> and has two tides.<sup>1</sup> Both of them are")

    steps = [text("Tides", y=90, font_size_pt=16), page, text("1 See the tables.", y=740, font_size_pt=8)]
    found = one("a.pdf", drawn(*steps, lambda pdf: pdf.add_page(), text("very weak in summer.", y=90)))
    assert "The bay covers 9 km2 and has two tides. Both of them are very weak in summer." in found.text
    assert apparatus(found) == [("heading", "Tides"), ("footnote", "1 See the tables.")]


def test_short_lines_and_paragraphs_stay_apart_without_space_between_them():
    lines = ["Ann Moss", "History 101", *(line for each in PARAGRAPHS for line in textwrap.wrap(each, 70))]
    assert one("a.pdf", pdf_of(lines)).text == f"Ann Moss\n\nHistory 101\n\n{PROSE}"


def test_a_page_turned_on_its_side():
    def turned(pdf):
        with pdf.rotation(90, 300, 400):
            for number, line in enumerate(LINES):
                pdf.text(200, 300 + 13 * number, line)

    assert one("a.pdf", drawn(turned)).text.split() == PROSE.split()


def test_threads_may_read_at_once():
    data = pdf_of(LINES)
    with ThreadPoolExecutor(4) as pool:
        assert all(each.text.split() == PROSE.split() for each in pool.map(one, ["a.pdf"] * 20, [data] * 20))
