"""Makes the README's pictures, as Chromium shows them: the page and the report on a model-written essay."""

import argparse
import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import chromium, serving
from verifier import Verifier
from verifier.documents import read_bytes
from verifier.report.entries import Checker, Row
from verifier.report.page import article, page

SAMPLE = Path(__file__).parent.parent / "examples/model-written-essay.txt"
WIDTH, SCALE = 1120, 1.5


def save(tab: Page, path: Path, last: str) -> None:
    """Down to the element `last`. A palette makes the file a third of the size."""
    bottom = tab.locator(last).evaluate("element => element.getBoundingClientRect().bottom + scrollY")
    picture = tab.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    Image.open(io.BytesIO(picture)).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )
    print(f"{path}: {path.stat().st_size:,} bytes, {tab.inner_text('.finding')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--text", type=Path, default=SAMPLE)
    parser.add_argument("--out", type=Path, default=Path("docs/images"), help="a folder")
    arguments = parser.parse_args()
    checker = Checker(Verifier.load(arguments.model))
    [entry] = checker(list(read_bytes(arguments.text.name, arguments.text.read_bytes())))
    with serving(checker) as address, chromium() as browser:
        tab = browser.new_page(viewport={"width": WIDTH, "height": 700}, device_scale_factor=SCALE)
        tab.set_content(page([Row.of(entry)], [article(entry)]).decode())
        save(tab, arguments.out / "report.png", "main")
        tab.goto(address)
        tab.fill("#text", entry.text)
        tab.get_by_role("button", name="Check", exact=True).press("Enter")
        save(tab, arguments.out / "serve.png", ".columns")


if __name__ == "__main__":
    main()
