"""Headless Chromium, and a server for it to visit, for the screenshots and the tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from playwright.sync_api import Browser, sync_playwright

from verifier.report.entries import Checker
from verifier.serve.app import create_app
from verifier.serve.server import address_of, listen, server_for

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium() -> Iterator[Browser]:
    if CHROMIUM is None:
        raise SystemExit("Chromium is not on PATH; install it, as with apt-get install chromium.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def serving(checker: Checker, token: str | None = None) -> Iterator[str]:
    """The address of a server that runs in this process, on a free port of loopback."""
    with listen("127.0.0.1", 0, token) as listener:
        server = server_for(create_app(checker, token))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()
