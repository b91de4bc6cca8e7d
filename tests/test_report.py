"""The report in real Chromium, the spreadsheet, and the terminal's table."""

import csv
import errno
import io
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from classroom import MARKUP, browser  # noqa: F401
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import ESSAY, GERMAN, PROSE, calibration, result

from verifier import VerifierError, limits
from verifier.detectors.interface import Track
from verifier.documents import Document, Fault
from verifier.report import Entry, within_report_limit, write_report
from verifier.report.entries import Row
from verifier.report.folder import ReportFolder
from verifier.report.marks import pieces
from verifier.report.spreadsheet import spreadsheet
from verifier.report.tables import print_calibration, print_verdicts
from verifier.text.skipped import Skipped
from verifier.verdicts.results import Passage, Sentence

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def with_tokens(found, normalised, ends):
    return replace(found, normalised=normalised, surprise=Track(np.array(ends), np.ones(len(ends))))


FLAGGED = Entry("essay.txt", ESSAY, with_tokens(result(8), "Public libraries", [6, 16]))
PAPER = "A title\n\nMy own words. Lent words, see x.org, and more. Mine again.\n\n[1] One.\n[2] Two."
MIXED = replace(
    result(-2),
    verdict="mixed",
    reason=None,
    machine_share=0.26,
    passages=[Passage(PAPER.index("Lent"), PAPER.index(" Mine"), 0.99)],
    skipped=[
        Skipped(start := PAPER.index(words), start + len(words), kind)
        for words, kind in [
            ("A title", "heading"), ("x.org", "url"), ("[1] One.", "references"), ("[2] Two.", "references"),
        ]
    ],
    notes=["hidden text was left out: 40 characters"],
)  # fmt: skip


@pytest.fixture
def show(browser, tmp_path):  # noqa: F811
    def opened(*entries, **options):
        write_report(tmp_path / "report.html", entries)
        page = browser.new_page(**options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def test_the_page_is_whole_without_script_or_network(show):
    record = {
        "fingerprint": "0123456789abcdef",
        "sha256": "f" * 64,
        "checked": datetime(2026, 3, 4, tzinfo=UTC),
    }
    page = show(replace(FLAGGED, **record), java_script_enabled=False, offline=True)
    assert page.locator("script, link, [src], [href]").count() == 0
    assert "Likely machine-written" in page.inner_text(".verdict")
    assert "evidence, not proof" in page.inner_text(".limits")
    assert page.text_content(".text .prose") == ESSAY
    assert all(part in page.inner_text(".record") for part in ("4 March 2026", "0123456789ab", "f" * 64))
    needle, threshold = (page.locator(name).last.bounding_box()["x"] for name in (".needle", ".threshold"))
    assert needle > threshold

    technical = re.compile("log-odds|kernel|Perplexity")
    assert not technical.search(page.inner_text("main"))
    page.get_by_text("Technical details").click()
    assert len(set(technical.findall(page.inner_text("main")))) == 3
    assert (page.inner_text(".tokens"), page.locator(".track").count()) == ("Public libraries", 3)


def test_a_mixed_text_shows_its_share_its_passages_and_what_was_left_out(show):
    page = show(Entry("paper.txt", PAPER, MIXED))
    verdict = page.inner_text(".verdict")
    assert all(part in verdict for part in ("in part", "26%", "Hidden text was left out: 40 characters."))
    assert "12%" not in page.inner_text("main")  # the whole text's probability
    assert page.locator(".prose mark").all_inner_texts() == ["Lent words, see", ", and more."]
    labels = page.locator(".prose .skipped").evaluate_all(
        "all => all.map(each => [getComputedStyle(each, '::before').content, each.textContent])"
    )
    assert labels == [['"heading"', "A title"], ['"url"', "x.org"], ['"references"', "[1] One.\n[2] Two."]]


@pytest.mark.parametrize("log_odds", [-9, 1])
def test_a_text_that_is_not_flagged_has_no_marks(show, log_odds):
    found = replace(result(log_odds), sentences=[Sentence(0, len(PROSE), 0.999)])
    page = show(Entry("essay.txt", PROSE, found))
    assert page.locator("mark").count() == 0
    assert "false alarms" not in page.inner_text(".verdict").lower()
    if log_odds < 0:
        assert page.inner_text(".finding") == "No sign of machine writing"
        assert re.search(r"missed\s+≤ 10%", page.inner_text(".figures"), re.IGNORECASE)


@seeded
@given(st.text("ab \r.", max_size=30), st.sets(st.integers(0, 30)), st.sets(st.integers(0, 30)))
def test_pieces_join_up_to_the_text_and_mark_just_the_passages(text, passage_edges, skipped_edges):
    def ranges(edges):
        edges = sorted(edge for edge in edges if edge <= len(text))
        return list(zip(edges[::2], edges[1::2], strict=False))

    passages, skipped = ranges(passage_edges), ranges(skipped_edges)
    found = replace(
        MIXED,
        passages=[Passage(*each, 0.9) for each in passages],
        skipped=[Skipped(*each, "code") for each in skipped],
    )
    expected = ["plain"] * len(text)
    for kind, spans in (("passage", passages), ("code", skipped)):
        for start, end in spans:
            expected[start:end] = [kind] * (end - start)
    shown = [(letter, piece.kind) for piece in pieces(text, found) for letter in piece.text]
    assert "".join(letter for letter, _ in shown) == text
    assert all(
        kind == wanted or letter.isspace() for (letter, kind), wanted in zip(shown, expected, strict=True)
    )


def test_markup_in_a_document_shows_as_text(show):
    named = with_tokens(result(8, perplexities={"human": 9.0, MARKUP: 8.0}), MARKUP, [len(MARKUP)])
    entry = Entry(MARKUP, MARKUP, replace(named, passages=[Passage(0, 20, 0.9)], notes=[MARKUP]))
    page = show(entry, Entry("b", MARKUP + "\ud800", result(0, "")), Fault(MARKUP, MARKUP))
    assert page.locator("script, img").count() == 0
    assert page.locator(".prose").all_text_contents() == [MARKUP, MARKUP, MARKUP + "?"]
    assert page.text_content("article h1") == MARKUP
    assert page.locator("tr.unreadable > *").all_text_contents() == [
        MARKUP,
        "Unreadable",
        "",
        "",
        "",
        MARKUP + ".",
    ]


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(FLAGGED, Entry("n" * 200, "w" * 500, result(-30)), viewport={"width": 320, "height": 640})
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_marks_need_no_colour_and_the_page_prints(show):
    page = show(FLAGGED)
    page.emulate_media(media="print")
    assert "underline" in page.locator(".prose mark").evaluate(
        "mark => getComputedStyle(mark).textDecoration"
    )
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1


def test_a_text_that_could_not_be_judged_shows_no_score(show, capsys):
    entries = [Entry("brief.txt", text, result(20, text)) for text in (GERMAN, PROSE[:100])]
    page = show(*entries)
    assert page.locator(".finding").all_inner_texts() == ["Undecided", "Undecided"]
    assert "%" not in page.text_content("main")
    assert [Row.of(entry).probability for entry in entries] == [None, None]
    print_verdicts((entry.name, entry.result) for entry in entries)
    assert "%" not in capsys.readouterr().out


def test_a_report_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_REPORT_CHARACTERS", 10)
    with pytest.raises(VerifierError, match="at most 10 characters"):
        within_report_limit([Document(1, "123456", "a")] * 2)


def test_a_report_replaces_only_a_report_and_only_when_it_is_whole(tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    write_report(path, [FLAGGED])
    # As release 0.2.0 wrote it on Windows.
    earlier = re.sub(rb'<meta name="generator".*\n', b"", path.read_bytes()).replace(b"\n", b"\r\n")
    path.write_bytes(earlier)

    def full_disk(self, data):
        self.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(Path, "write_bytes", full_disk)
        write_report(path, [FLAGGED])
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [earlier]
    write_report(path, [FLAGGED])
    assert b"generator" in path.read_bytes()

    path.write_text("<title>Authorship report: an essay</title>")
    with pytest.raises(VerifierError, match="not written by"):
        write_report(path, [FLAGGED])


@seeded
@given(st.lists(st.text() | st.sampled_from(["../a", "A", "a", "CON", "index", "𝒜" * 300]), max_size=4))
def test_each_page_has_a_safe_name_of_its_own(names):
    written = []
    folder = ReportFolder(lambda name, _: written.append(name))
    for name in names * 2:
        folder.add(Row(name, "human"), "a report")
    folder.finish()
    assert len({name.casefold() for name in written}) == 2 * len(names) + 1
    assert all(re.fullmatch(r"\w[\w-]*\.html", name) and len(name.encode()) < 255 for name in written)


@seeded
@given(st.text('=+-@;,\t\r\n" Ła1', max_size=8))
def test_no_cell_of_the_spreadsheet_is_a_formula(name):
    data = spreadsheet([Row(name, "unreadable", reason=name)])
    assert data.startswith("\ufeffdocument,".encode())
    for separator in ";,":
        rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))
        assert not any(cell.lstrip(" ").startswith(tuple("=+-@")) for row in rows for cell in row)
    assert [row[0].replace("'", "") for row in rows] == ["document", name]


def test_the_table_says_the_notes_and_whom_each_rate_was_measured_on(capsys):
    german = replace(result(8), language="de", measured_on="a class")
    print_verdicts([("a", MIXED), ("b", german), ("c", result(-9))])
    table = capsys.readouterr().out
    assert re.search(r"a +mixed +12% +26% .* hidden text was left out", table)
    assert re.search(r"In de, at most 1% .* a class\.", table)
    assert re.search(r"In en, at most 1% .* sources that the detector", table)
    assert "up to 10% of machine texts" in table


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_the_table_fits_any_encoding(monkeypatch, encoding):
    stdout = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    monkeypatch.setattr("sys.stdout", stdout)
    print_verdicts([("Łukasz.docx", result(8)), ("w" * 300, replace(MIXED, notes=["n" * 300]))])
    assert rb"\u0141ukasz.docx" in stdout.buffer.getvalue()


@pytest.mark.parametrize(("humans", "state"), [(300, "ready"), (50, "no text is called mixed")])
def test_the_calibrations_table_says_whether_passages_are_found(capsys, humans, state):
    print_calibration(calibration(humans, others=[calibration(language="de")]), humans, 0.01)
    table = capsys.readouterr().out
    assert re.search(rf"Passages .* {state}", table)
    assert "own thresholds: de." in table
