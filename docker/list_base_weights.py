"""Prints the arguments of `hf download` for each base model that a manifest names, one model a line."""

import json
import shlex
import sys
from pathlib import Path

from verifier.runtime.base_models import FILES

for base in json.loads(Path(sys.argv[1]).read_bytes())["base_models"]:
    if base["revision"] is None:
        sys.exit(
            f"The model rests on the local folder {base['name']!r}, which the image cannot hold; "
            "train it on a base model from the Hugging Face hub."
        )
    print(shlex.join([base["name"], *FILES, "--revision", base["revision"]]))
