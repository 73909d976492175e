"""Runs a job on a Ray cluster, which schedules the tasks and retries those of a lost worker."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import ray

from spacy_ddi.mining.jobs import Job, Unit
from spacy_ddi.mining.runners import look_ahead

_RETRIES = 5
_CORES_PER_READER = 8  # reading is well over this many times as fast as the pipeline


@ray.remote(max_retries=_RETRIES, retry_exceptions=[OSError])
def _call(work: Callable[[Any], Any], item: Any) -> Any:
    return work(item)


def connect(address: str) -> int:
    """The number of cores in the cluster."""
    ray.init(address=address, logging_level="error", ignore_reinit_error=True)
    return max(1, int(ray.cluster_resources().get("CPU", 1)))


def run_on_ray(
    count: int, gpu: bool, work: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """A runner that keeps about `count` cores busy."""
    task = _call.options(num_cpus=1, num_gpus=int(gpu))
    return look_ahead(partial(task.remote, work), ray.get, items, 2 * count)


def _run_unit(work: Callable[[Any], Any], gpu: bool, unit: Unit) -> int:
    for _ in run_on_ray(_CORES_PER_READER, gpu, work, unit.batches()):
        pass
    return sum(file.size for file in unit.files)


def run_job(job: Job, cores: int, gpu: bool, advance: Callable[[int], object]) -> None:
    """Files are read on the cluster too, so that the driver is no bottleneck."""
    reader = _call.options(num_cpus=0, scheduling_strategy="SPREAD")
    start = partial(reader.remote, partial(_run_unit, job.work, gpu))
    for size in look_ahead(start, ray.get, job.remaining(advance), 2 + cores // _CORES_PER_READER):
        advance(size)
    job.tidy()
