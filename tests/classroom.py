"""What the tests of check, the report and the server share. Import a fixture to use it."""

import io
from threading import Event
from zipfile import ZipFile

import pytest
from toy import toy_text

from benchmarks.browser import CHROMIUM, chromium
from verifier.report.entries import Checker

# The toy model has a dozen machine texts to measure a miss rate on.
MISS_RATE = 0.3
HUMANS = [toy_text("human", seed) for seed in range(1000, 1110)]
HUMAN, MACHINE = toy_text("human", 2000), toy_text("alpha", 2000)
PATIENCE = 120  # seconds, after which a test that waits has failed
MARKUP = '</div><script>document.title = "ran"</script><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp;'


def zipped(members):
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return packed.getvalue()


@pytest.fixture(scope="module")
def checker(toy_verifier):
    return Checker(toy_verifier, miss_rate=MISS_RATE, calibration=toy_verifier.calibrate(HUMANS))


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    with chromium() as opened:
        yield opened


class Gate:
    """Records each batch that the model is given, and holds back those with a `held` text until `open`."""

    def __init__(self, verifier, monkeypatch, *held):
        self.batches, self.reached, self._opened = [], Event(), Event()
        check_all = verifier.check_all

        def gated(documents, **options):
            texts = [document.text for document in documents]
            self.batches.append(texts)
            if set(held) & set(texts):
                self.reached.set()
                assert self._opened.wait(PATIENCE)
            return check_all(documents, **options)

        monkeypatch.setattr(verifier, "check_all", gated)

    def open(self):
        self._opened.set()
