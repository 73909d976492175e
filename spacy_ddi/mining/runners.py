"""Ways to run one function on a stream of items. Each gives the results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from typing import Any

Runner = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def look_ahead(
    start: Callable[[Any], Any], wait: Callable[[Any], Any], items: Iterable[Any], count: int
) -> Iterator[Any]:
    """Keeps at most `count` items under way, so that a large input is never read into memory."""
    pending: deque[Any] = deque()
    for item in items:
        pending.append(start(item))
        if len(pending) >= count:
            yield wait(pending.popleft())
    while pending:
        yield wait(pending.popleft())


def _start_worker() -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=follow_parent, daemon=True).start()


def _in_processes(workers: int, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from look_ahead(
            lambda item: pool.submit(work, item), Future.result, items, 3 * workers
        )
    finally:
        pool.shutdown(cancel_futures=True)


def local_runner(workers: int) -> Runner:
    return map if workers == 1 else partial(_in_processes, workers)
