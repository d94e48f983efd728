"""Spreading work over the machine's cores."""

from __future__ import annotations

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from stocktake.errors import StocktakeError

Task = TypeVar("Task")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # In a worker process.


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(work: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> Iterator[Result]:
    """`map`, on several processes. `work` must pickle. Only a few results wait in memory at a time."""
    workers = min(workers, len(tasks))
    if workers <= 1 or multiprocessing.current_process().daemon:
        yield from map(work, tasks)
        return
    # Not forked: the caller may have threads, of DuckDB or of a browser's driver.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _set_work, (work,)) as pool:
        waiting: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                waiting.append(pool.submit(_do, task))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenProcessPool as error:
            raise StocktakeError("a worker process was killed, perhaps for lack of memory; run again") from error
        finally:
            pool.shutdown(cancel_futures=True)


def _set_work(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work


def _do(task: Any) -> Any:
    return _work(task)
