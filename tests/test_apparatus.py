"""What counts as running prose. All the text is model-written."""

import random
import textwrap
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import ESSAY

from benchmarks.accuracy.tricks import RECASED, UNDONE
from benchmarks.accuracy.wrappings import COVERS, LAYOUTS, STYLES, cover, references
from verifier.documents.document import Document
from verifier.normalise import normalise
from verifier.text.apparatus import find_apparatus
from verifier.text.sentences import sentence_spans
from verifier.text.skipped import Kind, Skipped
from verifier.verdicts.prose import Prose

FIRST = (
    "The ferry stopped running in the winter of 2019, and the island has not been the same since. People who "
    "used to cross twice a day now drive round by the bridge, which takes them the better part of an hour."
)
SECOND = (
    "Nobody on the council expected the shops to suffer first. Yet the baker closed within a year, and the "
    "school, which had forty pupils at the time, is now down to nine. It is hard to see what could undo that."
)
SAID = (
    "We never thought of the boat as a service that could be taken away, any more than the tide could be, "
    "and so we did nothing at all to keep it until it had gone."
)
LONG = " ".join(line for line in ESSAY.splitlines() if line.endswith("."))
SENTENCES = [LONG[start:end].strip() for start, end in sentence_spans(LONG)]


def prose(text, marked=()):
    return Prose.of(Document(0, text, "", marked)).clean.text


def skipped(text, marked=()):
    return [(each.kind, text[each.start : each.end]) for each in find_apparatus(text, marked)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("template", COVERS, ids=range(len(COVERS)))
def test_a_cover_sheet_changes_nothing(template, layout):
    for seed in range(4):
        text = LAYOUTS[layout]((cover(template, random.Random(seed)), [FIRST, SECOND], []))
        assert prose(text) == f"{FIRST} {SECOND}"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("heading", [[], ["References"], ["5. Literaturverzeichnis"]], ids=str)
@pytest.mark.parametrize("style", STYLES)
def test_a_reference_list_changes_nothing(style, heading, layout):
    text = LAYOUTS[layout](([], [FIRST, SECOND], heading + references(STYLES[style], random.Random(0))))
    assert prose(text) == f"{FIRST} {SECOND}"


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n\r\n"])
@pytest.mark.parametrize(
    ("kind", "block"),
    [
        ("heading", "2.1 What the council expected"),
        ("heading", "## Why now?"),
        ("contents", "Contents\n1 The ferry ........ 2\n2 What came after it ........ 5"),
        ("footnote", "¹ The timetable for that year is lost, so the date is from memory."),
        ("quotation", f"> {SAID}"),
        ("quotation", f'"{SAID}" (Author, 2020, p. 4)'),
        ("quotation", textwrap.indent(textwrap.fill(SAID, 60), "    ").strip()),
        ("table", "| Year | Pupils |\n|---|---|\n| 2019 | 40 |"),
        ("table", "Year\tPupils\n2019\t40\n2024\t9"),
        ("code", "```\nprint the total\n```"),
        ("code", "def fare(age):\n    return 0 if age < 5 else 3"),
        ("formula", "t = d / v + 5"),
        ("caption", "Figure 2. The pier as it looks from the bridge today."),
        ("address", "Harbour Office\n1 Example Road\nExampleton EX1 2MP"),
    ],
)
def test_finds_each_kind_between_paragraphs(kind, block, gap):
    indent = "    " if "\n    " in block and kind == "quotation" else ""
    assert skipped(gap.join([FIRST, indent + block, SECOND])) == [(kind, block)]


def test_a_heading_that_a_pdf_ran_into_the_last_paragraph_is_parted_from_it():
    assert prose("\n\n".join([f"{FIRST} Works Cited", *references(STYLES["MLA"], random.Random(0))])) == FIRST


def test_a_letter_loses_its_salutation_and_signature():
    text = f"[Your Name]\n[Your Address]\n\nDear Councillor,\n\n{FIRST}\n\nYours sincerely,\nA Resident"
    assert prose(text) == FIRST
    assert skipped(text)[-1] == ("signature", "Yours sincerely,\nA Resident")


def test_a_plain_paragraph_loses_only_its_addresses():
    text = "Figure 1. Name: see https://example.org/a_(b), or (www.example.org) or ask me@example.org. Thanks"
    assert [text for _, text in skipped(text)] == [
        "https://example.org/a_(b)",
        "(www.example.org)",
        "me@example.org",
    ]
    assert prose("See [the map](https://example.org/map) now.") == "See the map now."


@pytest.mark.parametrize(
    "text",
    [
        f'{FIRST}\n"Is it gone?"\n"Gone."\n— For good?\nHe said:\n"{SAID}"\nShe nodded.\n{SECOND}',
        f"{FIRST} Try these:\n\n- Ask them for the figures.\n- Count the cars\n1. In 2019, it closed.\n"
        f"2. By 2021, the baker had left.\n\n{SECOND}",
        "The boat is gone\nThe pier is bare\nA gull sits on\nThe harbour stair\n\nAnd no one comes\nTo pay"
        " the fare",
        "\n".join(SENTENCES),
        "\n\n".join(textwrap.wrap(LONG, 70)),
        f"\t{FIRST}\n\t{SECOND}\n\t{SAID}",
        f"{FIRST}\nHowever, Author (2020, p. 3) argues that the ferry was failing before it closed.\n"
        "Writer and Other (2021) agree with that, and so does the report of the council (2022, pp. 4–9).",
    ],
    ids=["dialogue", "bullets", "poem", "a sentence a line", "double-spaced", "indented", "citations"],
)
def test_no_running_prose_is_lost(text):
    assert skipped(text) == []


def test_no_width_of_wrapping_loses_prose():
    for width in range(30, 140, 3):
        assert skipped("\n".join(textwrap.fill(each, width) for each in (FIRST, LONG, SECOND))) == []


@pytest.mark.parametrize("pieces", [[LONG], SENTENCES], ids=["whole", "in sentences"])
@pytest.mark.parametrize(
    "hide",
    [
        lambda pieces: "References\n\n" + "\n".join(pieces),
        lambda pieces: "Contents\n\n" + "\n".join(pieces),
        lambda pieces: "Notes\n" + "\n".join(f"{n}. {each}" for n, each in enumerate(pieces)),
        lambda pieces: 'It says:\n\n"' + "\n".join(pieces) + '" (Author, 2020)',
        lambda pieces: "\n".join(f"> {each}" for each in pieces),
        lambda pieces: "\n".join(f"# {each}" for each in pieces),
        lambda pieces: "\n".join(f"| {each} |" for each in pieces),
        lambda pieces: "\n".join(f"Figure 1: {each}" for each in pieces),
        lambda pieces: "```\n" + "\n".join(pieces) + "\n```",
        lambda pieces: "Sincerely,\n" + "\n".join(pieces),
    ],
)
def test_an_essay_cannot_hide_behind_marks(hide, pieces):
    judged = prose(f"{FIRST}\n\n{hide(pieces)}")
    assert all(normalise(sentence) in judged for sentence in SENTENCES)


@pytest.mark.parametrize("kind", get_args(Kind))
@pytest.mark.parametrize("dress", ["\n".join, " ".join, lambda each: "\n".join(" ".join(each).split())])
def test_an_essay_cannot_hide_behind_a_style(kind, dress):
    text = f"{FIRST}\n\n{dress(SENTENCES)}"
    assert prose(text, [Skipped(len(FIRST) + 2, len(text), kind)]) == f"{FIRST} {normalise(LONG)}"


@pytest.mark.parametrize("name", UNDONE | RECASED)
def test_a_disguise_neither_hides_prose_nor_passes_for_apparatus(name):
    first, rest = ((UNDONE | RECASED)[name](each, random.Random(0)) for each in (FIRST, LONG))
    text = f"{first}\n\n{rest}"
    assert skipped(text) == skipped(text, [Skipped(len(first) + 2, len(text), "quotation")]) == []


def test_a_files_own_structure_is_believed_of_what_is_brief():
    text = f"{FIRST}7\n\nIt ended badly.\n\n{SAID}\n\n{SECOND}"
    parts = [("footnote", "7"), ("heading", "It ended badly."), ("quotation", SAID)]
    marked = [Skipped(text.index(part), text.index(part) + len(part), kind) for kind, part in parts]
    assert skipped(text, marked[::-1]) == parts


def test_much_skipped_text_is_said_aloud():
    text = "\n".join([FIRST, "References", *references(STYLES["APA"], random.Random(0))])
    [note] = Prose.of(Document(0, text, "")).notes
    assert "not running prose" in note


PIECES = [
    FIRST, SAID, "References", "Name: A", "Author, A. (2020). Title. Example Press.", "```", "> ",
    "| a |", "x = 1", "Dear A,", "Sincerely,", "https://example.org", "Contents", "?", "**", "#", "1",
    " ", "\t", "\n", "\n", "\n\n", "\r", "\f",
]  # fmt: skip


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.lists(
        st.builds(Skipped, st.integers(0, 300), st.integers(0, 400), st.sampled_from(get_args(Kind))),
        max_size=3,
    ),
)
def test_ranges_are_in_order_apart_and_inside_the_text(text, marked):
    found = find_apparatus(text, marked)
    assert all(0 <= each.start < each.end <= len(text) for each in found)
    assert all(before.end <= after.start for before, after in pairwise(found))
