"""Runs a job on a Ray cluster, which places the workers, restarts lost ones and retries their work.

Workers are actors, since each takes seconds to load the pipeline and Ray ends idle task workers.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from typing import Any

import ray
from ray.util import ActorPool

from spacy_ddi.mining.jobs import Job, Unit
from spacy_ddi.mining.runners import look_ahead

_WORKERS_PER_READER = 8  # reading is well over this many times as fast as the pipeline


class _Actor:
    def call(self, work: Callable[[Any], Any], item: Any) -> Any:
        return work(item)


def _start(count: int, **resources: Any) -> list[Any]:
    actor = ray.remote(max_restarts=-1, max_task_retries=5, **resources)(_Actor)
    return [actor.remote() for _ in range(count)]


def start_workers(address: str, count: int | None, *, gpu: bool) -> list[Any]:
    """By default one for each core, or each GPU, that the cluster has."""
    if not ray.is_initialized():
        ray.init(address=address, logging_level=logging.ERROR)
    kind = "GPU" if gpu else "CPU"
    if not (count := count or int(ray.cluster_resources().get(kind, 0))):
        raise ValueError(f"the Ray cluster has no {kind}; give --workers for it to scale up to")
    return _start(count, num_cpus=1, num_gpus=int(gpu))


def run_on(workers: list[Any], work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    turns = cycle(workers)
    return look_ahead(
        lambda item: next(turns).call.remote(work, item), ray.get, items, 3 * len(workers)
    )


def _run_unit(workers: list[Any], work: Callable[[Any], Any], unit: Unit) -> int:
    for _ in run_on(workers, work, unit.batches()):
        pass
    return sum(file.size for file in unit.files)


def run_job(job: Job, workers: list[Any], advance: Callable[[int], object]) -> None:
    """Files are read on the cluster too, each reader feeding its own share of the workers."""
    units = job.remaining(advance)
    count = max(1, min(len(units), len(workers) // _WORKERS_PER_READER))
    readers = _start(count, num_cpus=0, scheduling_strategy="SPREAD")
    work = {
        reader: partial(_run_unit, workers[number::count], job.work)
        for number, reader in enumerate(readers)
    }
    pool = ActorPool(readers)
    for size in pool.map_unordered(
        lambda reader, unit: reader.call.remote(work[reader], unit), units
    ):
        advance(size)
    job.tidy()
