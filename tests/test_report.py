"""The HTML report, in real Chromium."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import ESSAY, GERMAN, result

from benchmarks.browser import CHROMIUM, chromium
from verifier import VerifierError, limits
from verifier.detectors.interface import Track
from verifier.documents import Document
from verifier.report import Entry, within_report_limit, write_report
from verifier.verdicts.results import Sentence

MARKUP = '</div><script>document.title = "ran"</script><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp;'
SENTENCES = [Sentence(0, 133, 0.99), Sentence(133, 282, 0.85), Sentence(282, len(ESSAY), 0.2)]


def shaded(found, sentences, normalised, token_ends):
    surprise = Track(np.array(token_ends), np.ones(len(token_ends)))
    return replace(found, sentences=sentences, normalised=normalised, surprise=surprise)


FLAGGED = Entry("essay.txt", ESSAY, shaded(result(8), SENTENCES, "Public libraries", [6, 16]))


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    def opened(*entries, **options):
        write_report(tmp_path / "report.html", entries)
        page = browser.new_page(**options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def test_the_page_is_whole_without_script_or_network(show):
    page = show(FLAGGED, java_script_enabled=False, offline=True)
    assert page.locator("script, link, [src], [href]").count() == 0
    assert "Likely machine-written" in page.inner_text(".verdict")
    assert "evidence, not proof" in page.inner_text(".limits")
    assert page.text_content("section .prose") == ESSAY
    assert page.locator(".prose mark").all_inner_texts() == [ESSAY[:132], ESSAY[133:280]]
    assert page.locator(".track").count() == 3
    needle, threshold = (page.locator(name).last.bounding_box()["x"] for name in (".needle", ".threshold"))
    assert needle > threshold

    assert not page.is_visible("details .prose")
    page.click("summary")
    assert page.inner_text("details .prose") == "Public libraries"


def test_markup_in_a_document_shows_as_text(show):
    named = result(8, perplexities={"human": 9.0, MARKUP: 8.0})
    entry = Entry(MARKUP, MARKUP, shaded(named, [Sentence(0, len(MARKUP), 0.99)], MARKUP, [len(MARKUP)]))
    page = show(entry, Entry("b", MARKUP + "\ud800", result(0, "")))
    assert page.locator("script, img").count() == 0
    assert page.locator(".prose").all_text_contents() == [MARKUP, MARKUP, MARKUP + "?"]
    assert page.text_content("article h1") == MARKUP


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(FLAGGED, Entry("n" * 200, "w" * 500, result(-30)), viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_marks_differ_without_colour_and_the_page_prints(show):
    page = show(FLAGGED)
    page.emulate_media(media="print")
    marks = page.locator(".prose mark").evaluate_all(
        "all => all.map(m => getComputedStyle(m).textDecoration)"
    )
    assert ["underline" in mark for mark in marks] == [True, True]
    assert ["dotted" in mark for mark in marks] == [False, True]
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1


def test_a_text_that_could_not_be_judged_shows_no_score(show):
    page = show(Entry("brief.txt", GERMAN, result(20, GERMAN)))
    assert "Undecided" in page.inner_text(".verdict")
    assert "%" not in page.inner_text("main")


def test_a_report_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_REPORT_CHARACTERS", 10)
    with pytest.raises(VerifierError, match="at most 10 characters"):
        within_report_limit([Document(1, "123456", "a")] * 2)
