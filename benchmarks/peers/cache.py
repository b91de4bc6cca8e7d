"""Each costly peer's scores of each text, kept on disk. Delete the folder after a change to a peer."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd
from torch import Tensor

from verifier.chunks import chunks
from verifier.progress import progress

Peer = Callable[[Sequence[str]], dict[str, Tensor]]
CACHE = Path(".cache/peers")
# What a stopped run loses at most.
CHUNK_CHARACTERS = 20_000


def cached_scores(name: str, load: Callable[[], Peer], texts: Sequence[str]) -> pd.DataFrame:
    """A row for each text. The peer is loaded only if some text is new to it."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(CACHE / f"{name}.sqlite")) as database:
        database.execute("CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, row TEXT)")
        known = {key for (key,) in database.execute("SELECT key FROM scores")}
        if new := sorted((text for text in dict.fromkeys(texts) if digest(text) not in known), key=len):
            peer = load()
            with progress(f"{name}, characters", sum(map(len, new))) as advance:
                for chunk in chunks(new, len, CHUNK_CHARACTERS):
                    rows = map(json.dumps, pd.DataFrame(peer(chunk)).to_dict("records"))
                    with database:
                        keyed = zip(map(digest, chunk), rows, strict=True)
                        database.executemany("REPLACE INTO scores VALUES (?, ?)", keyed)
                    advance(sum(map(len, chunk)))
        saved = dict(database.execute("SELECT key, row FROM scores"))
    return pd.DataFrame([json.loads(saved[digest(text)]) for text in texts])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
