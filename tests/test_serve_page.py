"""The server's page in real Chromium, on the toy model."""

import csv
import io
from pathlib import Path
from zipfile import ZipFile

import pytest
from classroom import HUMAN, HUMANS, MACHINE, MARKUP, PATIENCE, Gate, browser, checker, zipped  # noqa: F401
from playwright.sync_api import expect

from benchmarks.browser import serving
from verifier.documents import read_bytes
from verifier.report.page import is_report

expect.set_options(timeout=PATIENCE * 1000)
CLASS = {
    "Ana 10/essay.txt": HUMAN,
    "Ana 9/essay.txt": MACHINE,
    "Cem/essay.docx": "broken",
    "Łucja/note.txt": "Too short.",
    "__MACOSX/._essay.txt": "litter",
}


@pytest.fixture(scope="module")
def address(checker):  # noqa: F811
    with serving(checker) as its_address:
        yield its_address


@pytest.fixture
def page(browser, address):  # noqa: F811
    """It may ask no other site for anything, break no rule of its policy, and raise no error."""
    opened, faults = browser.new_page(), []
    opened.set_default_timeout(PATIENCE * 1000)
    opened.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    opened.on("pageerror", faults.append)
    opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    opened.goto(address)
    yield opened
    opened.context.close()
    assert faults == []


def choose(page, files):
    payloads = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.set_input_files("#pick-files", payloads)


def with_class(page):
    choose(page, {"class.zip": zipped(CLASS)})
    expect(page.locator("#status")).to_have_text("4 documents")


def column(page, number):
    return page.locator(f"#class tbody tr > :nth-child({number})").all_text_contents()


def downloaded(page, button):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=button).click()
    return waiting.value.suggested_filename, Path(waiting.value.path())


def test_a_pasted_text_gets_its_verdict_and_marks_by_keyboard_alone(page):
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.insert_text(MACHINE)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".finding")).to_have_text("Likely machine-written")
    assert page.inner_text(".prose mark") == MACHINE
    assert page.locator(".needle").evaluate("needle => needle.offsetLeft") > 100  # its style was allowed
    assert is_report(downloaded(page, "Download report")[1])

    page.fill("#text", HUMAN)
    assert page.locator(".finding").count() == 0
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".finding")).to_have_text("No sign of machine writing")


def test_dropped_files_and_folders_are_checked(page, tmp_path):
    (tmp_path / "class/Ana").mkdir(parents=True)
    for name, text in {"class/Ana/essay.md": HUMAN, "class/.DS_Store": "litter", "late.txt": MACHINE}.items():
        (tmp_path / name).write_text(text)
    dragged = {
        "items": [],
        "files": [str(tmp_path / "late.txt"), str(tmp_path / "class")],
        "dragOperationsMask": 1,
    }
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 100, "data": dragged})
    expect(page.locator("#status")).to_have_text("2 documents")
    assert column(page, 1) == ["class/Ana/essay.md", "late.txt"]
    assert column(page, 2) == ["No sign", "Machine"]


def test_a_zip_with_a_broken_file_gives_a_row_each_and_a_row_opens_its_report(page):
    with_class(page)
    rows = dict(zip(column(page, 2), column(page, 6), strict=True))
    assert set(rows) == {"No sign", "Machine", "Unreadable", "Undecided"}
    [broken] = read_bytes("essay.docx", b"broken")
    assert rows["Unreadable"].lower() == f"{broken.cause}.".lower()
    assert rows["Undecided"].startswith("Too short")

    link = page.get_by_role("link", name="Ana 9")
    link.press("Enter")
    expect(page.locator(".finding")).to_have_text("Likely machine-written")
    assert not page.is_visible("#class")
    page.keyboard.press("Escape")
    expect(link).to_be_focused()
    page.click("tr.human .said")
    expect(page.locator(".finding")).to_have_text("No sign of machine writing")
    page.go_back()
    expect(page.locator("#class")).to_be_visible()


def test_the_table_sorts_by_any_column_also_while_it_fills(page):
    with_class(page)
    orders = {
        "Document": ["Machine", "No sign", "Unreadable", "Undecided"],  # 9 before 10
        "Verdict": ["Machine", "Undecided", "No sign", "Unreadable"],
        "Probability": ["Machine", "No sign"],
        "Share": ["Machine"],
        "Note": ["Unreadable", "Undecided"],
    }
    for title, verdicts in orders.items():
        page.get_by_role("button", name=title, exact=True).click()
        assert column(page, 2)[: len(verdicts)] == verdicts
    for _ in range(2):
        page.get_by_role("button", name="Words", exact=True).press("Space")
    choose(page, {"late.txt": b"Three short words."})
    expect(page.locator("#status")).to_have_text("5 documents")
    words = sorted(len(text.split()) for text in (HUMAN, MACHINE))
    assert column(page, 5) == ["2", "3", *map(str, words), ""]


def test_both_downloads_hold_the_table(page):
    with_class(page)
    name, path = downloaded(page, "Download spreadsheet")
    rows = list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))
    assert (name, [row["document"] for row in rows]) == ("verdicts.csv", column(page, 1))
    assert {row["verdict"] for row in rows} == {"human", "machine", "undecided", "unreadable"}

    name, path = downloaded(page, "Download reports")
    with ZipFile(path) as archive:
        pages = {member: archive.read(member).decode() for member in archive.namelist()}
    index = pages.pop("index.html")
    assert (name, len(pages), "Cem" in index) == ("reports.zip", 3, True)
    assert all(f'href="{member}"' in index for member in pages)
    [flagged] = [html for html in pages.values() if MACHINE in html]
    assert ("Ana 9" in flagged, "Ana 10" in flagged, "<button" in flagged) == (True, False, False)


def test_markup_in_a_name_or_a_text_stays_text(page):
    name = f"={MARKUP}.txt"
    page.fill("#text", f"{MACHINE} {MARKUP}")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("#paste .text .prose")).to_have_text(f"{MACHINE} {MARKUP}")
    choose(page, {name: MACHINE.encode(), f"{MARKUP}.pdf": b"broken"})
    expect(page.locator("#status")).to_have_text("2 documents")
    assert set(column(page, 1)) == {name, f"{MARKUP}.pdf"}
    assert "'=</div>" in downloaded(page, "Download spreadsheet")[1].read_text(encoding="utf-8")
    page.click("#class tbody a")
    assert page.text_content("#report h1") == name
    assert (page.locator("main script, main img").count(), page.title()) == (0, "verifier")


def test_the_table_fills_as_documents_finish_and_can_be_cancelled(page, toy_verifier, monkeypatch):
    texts = [" ".join(HUMANS[start:] + HUMANS[:start]) for start in range(4)]  # each is more than a turn
    gate = Gate(toy_verifier, monkeypatch, texts[1])
    choose(page, {"class.zip": zipped({f"{n}.txt": text for n, text in enumerate(texts)})})
    expect(page.locator("#status")).to_have_text("Checked 1 of 4")
    assert (page.get_attribute("progress", "value"), column(page, 1)) == ("1", ["class.zip/0.txt"])
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_have_text("Stopped after 1 of 4")
    gate.open()
    choose(page, {"again.txt": texts[0].encode()})
    expect(page.locator("#status")).to_have_text("2 documents")
    assert texts[3] not in [text for batch in gate.batches for text in batch]


def test_two_texts_are_compared_unless_one_cannot_be_judged(page):
    page.get_by_role("tab", name="One text").press("ArrowLeft")
    page.fill("#first", HUMAN)
    page.fill("#second", MACHINE)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".comparison h2")).to_have_text("Text B reads more like a machine's")
    assert page.locator(".finding").all_inner_texts() == [
        "No sign of machine writing",
        "Likely machine-written",
    ]
    page.fill("#second", "Too short.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".comparison")).to_contain_text("Text B: too short")
    assert "%" not in page.inner_text(".comparison")


def test_a_phone_needs_no_sideways_scrolling(page, address):
    def width():
        return page.evaluate("document.documentElement.scrollWidth")

    page.set_viewport_size({"width": 320, "height": 640})
    widths = [width()]
    choose(page, {"n" * 200 + ".txt": MACHINE.encode()})
    expect(page.locator("#status")).to_have_text("1 document")
    widths.append(width())
    page.click("#class tbody a")
    widths.append(width())
    page.on("dialog", lambda leaving: leaving.accept())
    page.goto(f"{address}docs")
    assert "POST /v1/files" in page.inner_text("main")
    assert [*widths, width()] == [320] * 4


def test_the_page_asks_for_a_token_and_says_when_the_server_has_gone(page, checker):  # noqa: F811
    with serving(checker, "a-token-for-the-tests") as address:
        page.goto(address)
        page.fill("#text", MACHINE)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text("token")
        page.keyboard.insert_text("a-token-for-the-tests")
        page.press("#text", "Control+Enter")
        expect(page.locator(".finding")).to_have_text("Likely machine-written")
    page.press("#text", "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
