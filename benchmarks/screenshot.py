"""Makes the README's picture: the report on a model-written essay, as Chromium shows it."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.browser import chromium
from verifier import Verifier
from verifier.report import explain, write_report

SAMPLE = Path(__file__).parent.parent / "examples/model-written-essay.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--out", type=Path, default=Path("docs/images/report.png"))
    arguments = parser.parse_args()
    verifier, text = Verifier.load(arguments.model), SAMPLE.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        report = Path(scratch, "report.html")
        write_report(report, [explain(verifier, SAMPLE.name, text, verifier.check(text))])
        page = browser.new_page(viewport={"width": 1120, "height": 700}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.screenshot(path=arguments.out, full_page=True)


if __name__ == "__main__":
    main()
