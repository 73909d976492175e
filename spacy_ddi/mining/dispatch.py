"""Runs an extraction as a stream or as a job, on this machine or on a cluster."""

from collections.abc import Callable, Iterator
from functools import partial

from spacy_ddi.mining.extraction import stream_results
from spacy_ddi.mining.records import Failure, InputError, ReadOptions
from spacy_ddi.mining.results import Result
from spacy_ddi.mining.runners import local_runner
from spacy_ddi.mining.storage import File
from spacy_ddi.mining.worker import Settings


def run_extraction(
    files: list[File],
    missing: list[Failure],
    options: ReadOptions,
    settings: Settings,
    *,
    folder: str | None,
    workers: int | None,
    ray: str | None,
    advance: Callable[[int], object],
) -> Iterator[Result]:
    """The results as they are made or, once a job in `folder` is finished, all but their rows."""
    runner = local_runner(workers or 1)
    if ray:  # Ray and pyarrow are slow to import
        from spacy_ddi.mining import cluster

        actors = cluster.start_workers(ray, workers, gpu=settings.gpu_id >= 0)
        runner = partial(cluster.run_on, actors)
    if folder is None:
        return stream_results(files, missing, options, settings, runner, advance)
    if missing:  # a job cannot take in more files later
        raise InputError(str(missing[0]))
    from spacy_ddi.mining.job_folder import read_finished
    from spacy_ddi.mining.jobs import Job

    job = Job(files, folder, options, settings)
    if ray:
        cluster.run_job(job, actors, advance)
    else:
        job.run(runner, advance)
    return (result for _, result in read_finished(folder))
