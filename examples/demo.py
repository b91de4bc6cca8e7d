"""Scores one pair with the shipped model: prose from Python's own manual against a model-written text."""

import json
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics

OUT = Path("out/demo")

human = " ".join(topics["objects"].split("\n\n")[1:5])
machine = Path(__file__).with_name("model-written-manual.txt").read_text(encoding="utf-8")
pairs = [
    {"id": "human-second", "text1": machine, "text2": human},
    {"id": "human-first", "text1": human, "text2": machine},
]

OUT.mkdir(parents=True, exist_ok=True)
(OUT / "dataset.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs), encoding="utf-8")
subprocess.run([sys.executable, "-m", "verifier", "predict", OUT, OUT / "answers"], check=True)
print("is_human is the probability that text2 is the human one:")
print((OUT / "answers" / "answers.jsonl").read_text(encoding="utf-8"), end="")
