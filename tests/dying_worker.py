"""The real command line and model, except that the first worker to meet the text STOP is killed."""

import os
import signal
import sys
import time
from pathlib import Path

from verifier.cli import main, options


def load_verifier(model, device):
    loads = Path(os.environ["LOADS_FILE"])
    with loads.open("a") as file:
        file.write(f"{os.getpid()}\n")
    while len(loads.read_text().split()) < 2:  # so that a quick worker cannot do everything alone
        time.sleep(0.1)
    verifier = options.load_verifier(model, device)
    score, killed = verifier.score, loads.with_name("killed")

    def score_or_die(texts):
        if "STOP" in texts and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return score(texts)

    verifier.score = score_or_die
    return verifier


if __name__ == "__main__":
    sys.modules["verifier.cli.score_shards"].load_verifier = load_verifier
    main()
