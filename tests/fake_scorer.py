"""A scorer without a model. Run as a script, it is the real command line with this scorer behind it."""

import os
import sys
import types
import zlib


class FakeScorer:
    fingerprint = "fake"
    hardware = types.SimpleNamespace(device="cpu", precision="int8")
    chunk_characters = 1200  # three short cases
    scores_single_texts = True

    def __init__(self, **settings):
        self.batches = []
        vars(self).update(settings)

    @classmethod
    def load(cls, model=None, device="auto"):
        return cls()

    def score(self, texts):
        self.batches.append(list(texts))
        if "STOP" in texts and "STOP_SIGNAL" in os.environ:
            os.kill(os.getpid(), int(os.environ["STOP_SIGNAL"]))
        if "CRASH" in texts:
            raise IndexError("index out of range")
        return [score_of(text) for text in texts]

    def compare_all(self, pairs):
        return self.score([f"{first}|{second}" for first, second in pairs])


def score_of(text):
    return float("nan") if text == "NAN" else zlib.crc32(text.encode(errors="surrogatepass")) / 2**32


if __name__ == "__main__":
    sys.modules["verifier.api"] = types.SimpleNamespace(Verifier=FakeScorer)
    sys.modules["verifier.runtime.hardware"] = types.SimpleNamespace(use_granted_cores=lambda: None)
    sys.modules["verifier.runtime.instructions"] = types.SimpleNamespace(instruction_set=lambda _: "fake")
    from verifier.cli import main

    main()
