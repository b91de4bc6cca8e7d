"""Seconds to read each type of file and find its prose, for an essay and for a book. Needs LibreOffice."""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import pandas as pd

from benchmarks.accuracy.apparatus import convert, read
from benchmarks.accuracy.wrappings import as_docx, wrap
from benchmarks.suites import read_humans
from verifier.verdicts.prose import Prose

WORDS = (1_000, 100_000)
ENDINGS = ("txt", "html", "docx", "odt", "rtf", "pdf")


def seconds_for(file: Path) -> float:
    return min(repeat(lambda: Prose.of(*read([file])), number=1, repeat=2))  # the first imports the reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder with humans.jsonl")
    texts = [text for group in read_humans(parser.parse_args().dev).values() for text in group]
    words = "\n\n".join(texts).split(" ")
    with TemporaryDirectory() as scratch:
        typed = [Path(scratch, f"{count}.docx") for count in WORDS]
        for file, count in zip(typed, WORDS, strict=True):
            file.write_bytes(as_docx(wrap(" ".join(words[:count]), random.Random(0)), has_page_breaks=False))
        seconds = {
            ending: list(map(seconds_for, convert(typed, ending, Path(scratch)))) for ending in ENDINGS
        }
    print(pd.DataFrame(seconds, index=[f"{count:,} words" for count in WORDS]).to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main()
