"""Measures how often a cover sheet and a dozen references leave the verdict of `verifier check` unchanged.

The texts are dev's human ones and the machine ones of its news and domains. DOCX and PDF need LibreOffice.
"""

import argparse
import random
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.suites import read_humans, read_labelled_pairs
from verifier.documents.document import Document, Fault
from verifier.documents.files import read_documents
from verifier.verdicts.judge import Judge
from verifier.verdicts.prose import Prose

from .disguises import SUITES
from .kept import kept_verifier
from .verdicts import show
from .wrappings import LAYOUTS, Parts, as_docx, wrap

# Keeps the command line short.
FILES_A_CALL = 200


def convert(files: Sequence[Path], ending: str, folder: Path) -> list[Path]:
    # With a profile of its own, it does not hand the job to a LibreOffice that is already open.
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    for start in range(0, len(files), FILES_A_CALL):
        arguments = [
            "--convert-to",
            ending,
            "--outdir",
            folder / ending,
            *files[start : start + FILES_A_CALL],
        ]
        subprocess.run([*command, *arguments], check=True, capture_output=True)
    return [folder / ending / f"{file.stem}.{ending}" for file in files]


def read(files: Sequence[Path]) -> list[Document]:
    found = list(read_documents(files))
    if faults := [each.message for each in found if isinstance(each, Fault)]:
        raise SystemExit("\n".join(faults))
    return found


def in_each_format(wrapped: Sequence[Parts], folder: Path) -> dict[str, list[Document]]:
    formats = {}
    for name, layout in LAYOUTS.items():
        files = [folder / f"{number}.txt" for number in range(len(wrapped))]
        for file, parts in zip(files, wrapped, strict=True):
            file.write_text(layout(parts), encoding="utf-8")
        formats[f"text, {name}"] = read(files)
    typed = [folder / f"{number}.docx" for number in range(len(wrapped))]
    for number, (file, parts) in enumerate(zip(typed, wrapped, strict=True)):
        file.write_bytes(as_docx(parts, has_page_breaks=number % 2 == 0))
    return formats | {ending.upper(): read(convert(typed, ending, folder)) for ending in ("docx", "pdf")}


def sample_texts(dev: Path, count: int, rng: random.Random) -> list[str]:
    """Half of them human."""
    humans = [text for texts in read_humans(dev).values() for text in texts]
    machines = [machine for name in SUITES for _, machine, _ in read_labelled_pairs(dev / "pairs" / name)]
    return [text for texts in (humans, machines) for text in rng.sample(texts, min(count // 2, len(texts)))]


def percent_equal(these: Sequence[str], those: Sequence[str]) -> float:
    return round(100 * fmean(this == that for this, that in zip(these, those, strict=True)), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder corpus/dev")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--limit", type=int, default=200, help="how many texts to take")
    options = parser.parse_args()
    verifier, rng = kept_verifier(options.model), random.Random(0)
    if not Judge(verifier.calibration).skips_apparatus:
        print("This model's calibration was measured on whole documents, so its verdicts skip nothing.\n")
    texts = sample_texts(options.dev, options.limit, rng)
    with TemporaryDirectory() as folder:
        formats = in_each_format([wrap(text, rng) for text in texts], Path(folder))
    formats["plain"] = [Document(number, text, "") for number, text in enumerate(texts)]

    measures = {
        "same verdict (%)": lambda documents: [result.verdict for result in verifier.check_all(documents)],
        "same prose (%)": lambda documents: [Prose.of(document).clean.text for document in documents],
    }
    table = {}
    for title, measure in measures.items():
        found = {name: measure(documents) for name, documents in formats.items()}
        plain = found.pop("plain")
        table[title] = {name: percent_equal(its, plain) for name, its in found.items()}
    show(
        f"{len(texts)} texts with a cover sheet and references, against the same without", pd.DataFrame(table)
    )


if __name__ == "__main__":
    main()
