"""The Ray Data job: one reader on this machine feeds a pool of workers, and results return in order.

Each row of the job is one pickled part. Arrow columns would force all ids into one type, and refuse the
lone surrogates that JSON allows.
"""

import logging
import pickle
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache, partial
from typing import Any

from verifier.chunks import CHUNK_CHARACTERS
from verifier.errors import VerifierError
from verifier.pan.predict import Scorer
from verifier.progress import say
from verifier.shards.cluster import connected, plan_workers
from verifier.shards.inputs import Shard, read_parts
from verifier.shards.worker import ScoredPart, score_part

Row = dict[str, Any]
# Ray's default is no limit, so a text that always exhausts the memory would hang the run.
_RETRIES = 10
# The longest text can take one core longer than Ray's default of half an hour.
_SECONDS_WITHOUT_PROGRESS = 6 * 3600
# These travel as results, because Ray would wrap them in tracebacks.
_USER_FAULTS = (VerifierError, OSError)


def score_on_ray(
    shards: Sequence[Shard],
    load: Callable[[str], Scorer],
    device: str,
    workers: int | None,
    address: str | None,
) -> Generator[ScoredPart, None, None]:
    """Each worker calls `load(device)` once. Closing the generator stops a private Ray."""
    with connected(address, workers):
        import ray
        from ray.data.exceptions import ExecutionTimeoutError
        from ray.exceptions import RayError

        device, workers = plan_workers(ray.cluster_resources(), device, workers)
        say(f"Workers on {device}: {workers}.")
        try:
            for row in _job(shards, load, device, workers):
                result = pickle.loads(row["part"])
                if isinstance(result, Exception):
                    raise result
                yield result
        except (RayError, ExecutionTimeoutError) as error:
            raise VerifierError(
                f"Ray gave up ({type(error).__name__}: {' '.join(str(error).split())[-300:]}); "
                "if memory ran out, lower --workers."
            ) from error


def _job(shards: Sequence[Shard], load: Callable[[str], Scorer], device: str, workers: int) -> Iterator[Row]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.execution_options.preserve_order = True
    context.execution_no_progress_timeout_s = _SECONDS_WITHOUT_PROGRESS
    context.target_max_block_size = 1  # a block, which is what Ray hands out and retries, is then one part
    this_machine = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    parts = ray.data.from_items([0]).flat_map(
        _read,  # type: ignore[arg-type]  # the annotation overlooks fn_args
        fn_args=(shards, CHUNK_CHARACTERS[device]),
        num_cpus=0,
        label_selector=this_machine,
    )
    with warnings.catch_warnings(action="ignore"):  # max_task_retries is deprecated, and goes in Ray 2.64
        results = parts.map(
            _Worker,
            fn_constructor_args=(partial(load, device),),
            compute=ray.data.ActorPoolStrategy(size=workers),
            num_cpus=1,
            num_gpus=int(device == "cuda"),
            max_task_retries=_RETRIES,
        )
    yield from results.iter_rows()


def _read(_: Row, shards: Sequence[Shard], characters: int) -> Iterator[Row]:
    try:
        yield from map(_packed, read_parts(shards, characters))
    except _USER_FAULTS as error:
        yield _packed(error)


class _Worker:
    def __init__(self, load: Callable[[], Scorer]) -> None:
        self._load = cache(load)

    def __call__(self, row: Row) -> Row:
        part = pickle.loads(row["part"])
        try:
            return row if isinstance(part, Exception) else _packed(score_part(part, self._load()))
        except _USER_FAULTS as error:
            return _packed(error)


def _packed(value: object) -> Row:
    return {"part": pickle.dumps(value)}
