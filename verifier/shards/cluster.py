"""Starts a private Ray on this machine, or joins a cluster."""

import logging
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from verifier.errors import VerifierError

_WORKER_BYTES = 2 * 2**30
_READ_AHEAD_BYTES = 512 * 2**20
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would copy the working folder and install packages for each worker.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Ray's core would print a false alarm about restarting workers on every run.
    "RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal"),
}


@dataclass(frozen=True)
class Workers:
    device: str
    count: int
    memory: int  # bytes for each


@contextmanager
def connected(address: str | None, workers: int | None) -> Iterator[None]:
    """Ray reads its settings when it is imported, so nothing may import it before this."""
    with patch.dict(os.environ, _SETTINGS if address else _SETTINGS | _private_settings()):
        import ray

        try:
            if address:
                _join(address)
            else:
                _start(workers)
            yield
        finally:
            ray.shutdown()


def plan_workers(resources: Mapping[str, float], device: str, workers: int | None) -> Workers:
    """Unless their number is given, as many as Ray's `resources` hold."""
    cores, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    if device == "auto":
        device = "cuda" if gpus else "cpu"
    room = min(cores, gpus) if device == "cuda" else cores
    if (workers or 1) > room:
        raise VerifierError(
            f"Ray has room for {room} workers on {device} (cores: {cores}, GPUs: {gpus}); "
            "lower --workers, change --device, or add machines."
        )
    memory = int(resources.get("memory", 0))
    count = workers or max(1, min(room, memory // _WORKER_BYTES))
    # Ray would wait for ever to place workers that ask for more than it has.
    return Workers(device, count, min(_WORKER_BYTES, memory // count))


def _private_settings() -> dict[str, str]:
    return {
        # Despite its name, this holds on Linux too. Without it, Ray replaces even an explicit 127.0.0.1
        # with the address of the route to a public DNS server, and listens on every interface.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Whoever reaches Ray can run code in it, and other users of the machine reach loopback.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
    }


def _start(cores: int | None) -> None:
    import ray

    # With the dashboard and usage statistics both off, Ray still starts the dashboard's process, which
    # then asks three clouds' metadata services where it runs. No setting prevents that.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(
            "local",
            num_cpus=cores,
            resources={"TPU": 0},  # a TPU, once found, is looked up in Google's metadata service
            object_store_memory=_READ_AHEAD_BYTES,
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )


def _join(address: str) -> None:
    import ray

    remedy = "run this on one of the cluster's machines, with --cluster auto or its head's HOST:PORT"
    if "://" in address or address == "local":
        raise VerifierError(f"--cluster cannot be {address}; {remedy}.")
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise VerifierError(f"The Ray cluster at {address} cannot be joined ({error}); {remedy}.") from error
    except RuntimeError as error:  # such as another version of Python or Ray
        cause = " ".join(str(error).split())
        raise VerifierError(
            f"The Ray cluster at {address} cannot be joined ({cause}); use its versions of Python and Ray."
        ) from error
