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
from verifier.pan.answers import Kept
from verifier.pan.cases import Dataset
from verifier.pan.parts import ScoredPart, Scorer, maker_of, read_parts, score_part
from verifier.progress import say
from verifier.runtime.instructions import instruction_set
from verifier.shards.cluster import Workers, connected, plan_workers

Row = dict[str, Any]
# Ray's default is no limit, so a text that always exhausts the memory would hang the run.
_RETRIES = 10
# The longest text can take one core longer than Ray's default of half an hour.
_SECONDS_WITHOUT_PROGRESS = 6 * 3600
# These travel as results, because Ray would wrap them in tracebacks.
_USER_FAULTS = (VerifierError, OSError)


def score_on_ray(
    shards: Sequence[Dataset],
    kept: Kept,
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

        plan = plan_workers(ray.cluster_resources(), device, workers)
        say(f"Workers on {plan.device}: {plan.count}.")
        try:
            for row in _job(shards, kept, load, plan):
                result = pickle.loads(row["part"])
                if isinstance(result, Exception):
                    raise result
                yield result
        except (RayError, ExecutionTimeoutError) as error:
            raise VerifierError(
                f"Ray gave up ({type(error).__name__}: {' '.join(str(error).split())[-300:]}); "
                "run again with --resume, and with fewer --workers if memory ran out."
            ) from error


def _job(
    shards: Sequence[Dataset], kept: Kept, load: Callable[[str], Scorer], workers: Workers
) -> Iterator[Row]:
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
        fn_args=(shards, CHUNK_CHARACTERS[workers.device], kept),
        num_cpus=0,
        label_selector=this_machine,
    )
    with warnings.catch_warnings(action="ignore"):  # max_task_retries is deprecated, and goes in Ray 2.64
        results = parts.map(
            _Worker,
            fn_constructor_args=(partial(load, workers.device),),
            compute=ray.data.ActorPoolStrategy(size=workers.count),
            num_cpus=1,
            num_gpus=int(workers.device == "cuda"),
            memory=workers.memory,
            max_task_retries=_RETRIES,
        )
    yield from results.iter_rows()


def _read(_: Row, shards: Sequence[Dataset], characters: int, kept: Kept) -> Iterator[Row]:
    try:
        yield from map(_packed, read_parts(shards, characters, kept))
    except _USER_FAULTS as error:
        yield _packed(error)


class _Worker:
    def __init__(self, load: Callable[[], Scorer]) -> None:
        self._load = cache(load)

    def __call__(self, row: Row) -> Row:
        part = pickle.loads(row["part"])
        if isinstance(part, Exception):
            return row
        try:
            scorer = self._load()
            return _packed(score_part(part, scorer, maker_of(scorer, instruction_set)))
        except _USER_FAULTS as error:
            return _packed(error)


def _packed(value: object) -> Row:
    return {"part": pickle.dumps(value)}
