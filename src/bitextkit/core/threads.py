"""Running kernels on a thread pool, with results in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from bitextkit.core.errors import BitextkitError, collecting_warnings, warn
from bitextkit.core.progress import show_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Limit the work inside the block to `count` threads. Without a limit, there is one for each core."""
    if count is not None and count < 1:
        raise BitextkitError(f"The number of threads must be at least 1, not {count}.")
    token = _limit.set(count or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def thread_count() -> int:
    return _limit.get() or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `function(item)` in the items' order, working only a little ahead of the caller.

    Callers cut their work without regard to the thread count and add results up in this order, so
    that the output is the same on any number of threads.
    """
    threads = min(len(items), thread_count()) if len(items) > 1 else 1
    if threads <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads, initializer=_limit.set, initargs=(1,))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long item.


def _in_background(job: Callable[[], Result]) -> tuple[Result, list[str]]:
    with collecting_warnings() as warnings, show_progress(False):
        return job(), warnings


def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
    """Return the results of a few unlike jobs, done at once so that each fills the gaps of the others.

    The first is done on this thread, and is the only one that may call `map_shards`. Warnings keep the jobs' order.
    """
    if thread_count() == 1:
        return [job() for job in jobs]
    first, *others = jobs
    pool = ThreadPoolExecutor(min(len(others), thread_count() - 1))
    futures = [pool.submit(copy_context().run, _in_background, job) for job in others]
    try:
        results = [first()]
        for future in futures:
            result, warnings = future.result()
            results.append(result)
            for message in warnings:
                warn(message)
        return results
    except Exception:  # The others may be writing into a folder that is about to be removed.
        wait([future for future in futures if not future.cancel()])
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
