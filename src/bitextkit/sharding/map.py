"""Running a function over shards: here, or on an executor; and not again where a journal has the result.

Shards are cut without regard to the machine, and results come in their order, so the output is the same everywhere.
"""

from __future__ import annotations

import logging
import operator
import pickle
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of
from bitextkit.core.errors import BitextkitError, collecting_warnings, counted, warn
from bitextkit.core.progress import show_progress, track
from bitextkit.core.threads import parallel_map, thread_count, use_threads
from bitextkit.core.version import __version__
from bitextkit.sharding.resources import WORKING, Resources, resources, using
from bitextkit.sharding.spill import Lazy, Spillable, is_whole, load, loaded_in_place, save, spillable
from bitextkit.sharding.system_memory import release, resident

Shard = TypeVar("Shard")
Value = TypeVar("Value")

_FEWEST_TO_OVERLAP = 8  # Fewer light shards gain little.


def cut_evenly(sizes: Ints, limit: int) -> list[tuple[int, int]]:
    """Cut items into as few (start, stop) runs as average at most `limit`, all of about one size."""
    count = -(-int(sizes.sum()) // limit)
    if count <= 1:
        return [(0, len(sizes))]
    offsets = offsets_of(sizes)
    middles = (offsets[:-1] + offsets[1:]) / 2
    inner = np.unique(middles.searchsorted(np.arange(1, count) * (offsets[-1] / count)))
    return list(pairwise([0, *inner[(inner > 0) & (inner < len(sizes))].tolist(), len(sizes)]))


class _Finished(NamedTuple):
    warnings: list[str]
    result: Spillable[tuple[list[str], Any]]
    """The warnings again, for a run that is resumed, and the value."""

    @classmethod
    def earlier(cls, result: Spillable[tuple[list[str], Any]]) -> _Finished:
        warned, _ = result()
        return cls(warned, result)


def _work(function: Callable[[Shard], Value], shard: Shard) -> tuple[list[str], Value]:
    """Whatever the function itself does in shards happens here, unrecorded."""
    with using(Resources(resources().given_memory, resources().scratch)), collecting_warnings() as warned:
        return warned, function(shard)


_load_function = lru_cache(1)(load)


def _work_on_files(function: Path, shard: Path, result: Path, version: str) -> list[str]:
    """Return the warnings, so that the driver need not load the result for them."""
    if version != __version__:
        raise BitextkitError(f"A worker has bitextkit {__version__}, not {version}. Install the same release on all.")
    for folder in (path.parent for path in (function, result)):
        if not folder.is_dir():
            raise BitextkitError(
                f"A worker cannot see {folder.parent}. Put --scratch, and the output folder of a run, on storage that "
                "all machines mount under the same path."
            )
    with use_threads(1):
        warned, value = _work(_load_function(function), load(shard))
        save((warned, value), result)
    del value
    release()
    return warned


def _sent(value: Any) -> Spillable[Any]:
    file = Spillable.expected()
    try:
        save(value, file.stored(), by_reference=True)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise BitextkitError(f"The work cannot be sent to a cluster ({error}). Leave out the cluster.") from None
    return file


def _wait(future: Future[list[str]]) -> list[str]:
    try:
        return future.result()
    except (BitextkitError, MemoryError):
        raise
    except Exception as error:  # Each executor reports a lost worker in its own way.
        raise BitextkitError(f"The cluster failed: {error!r:.300}. Check its workers, and start again.") from error


def _on_executor(
    function: Callable[[Shard], Any], shards: Sequence[Shard], files: Sequence[Spillable[Any] | None]
) -> Iterator[_Finished]:
    executor = resources().executor
    assert executor is not None
    results = [file or Spillable.expected() for file in files]
    due = [number for number, result in enumerate(results) if not result.stored().exists()]
    sent = [_sent(function)] if due else []  # Each file lasts as long as it is held here.
    futures: dict[int, Future[list[str]]] = {}
    try:
        for number in due:
            sent.append(_sent(shards[number]))
            paths = sent[0].stored(), sent[-1].stored(), results[number].stored()
            futures[number] = executor.submit(_work_on_files, *paths, __version__)
        for number, result in enumerate(results):
            yield _Finished(_wait(futures[number]), result) if number in futures else _Finished.earlier(result)
    finally:
        for future in futures.values():
            future.cancel()


def _finish(function: Callable[[Shard], Any], shard: Shard, file: Spillable[Any] | None, may_spill: bool) -> _Finished:
    if file and file.stored().exists():
        return _Finished.earlier(file)
    warned, value = _work(function, shard)
    if file:
        save((warned, value), file.stored())
    return _Finished(warned, file or (spillable if may_spill else Spillable)((warned, value)))


def _here(
    function: Callable[[Shard], Any], shards: Sequence[Shard], files: Sequence[Spillable[Any] | None]
) -> Iterator[_Finished]:
    for shard, file in zip(shards, files, strict=True):
        yield _finish(function, shard, file, may_spill=len(shards) > 1)
        if len(shards) > 1 and resident() > resources().memory / 2:  # Not sooner: getting memory back is slow.
            release()


def _two_at_once(
    function: Callable[[Shard], Any], shards: Sequence[Shard], files: Sequence[Spillable[Any] | None]
) -> Iterator[_Finished]:
    """Each gets half the threads, and fills the other's gaps. An odd last one gets them all."""
    jobs = [partial(_finish, function, shard, file, may_spill=True) for shard, file in zip(shards, files, strict=True)]
    paired = len(jobs) // 2 * 2
    with use_threads(thread_count() // 2):
        halved = [partial(copy_context().run, job) for job in jobs[:paired]]
    pool = ThreadPoolExecutor(2)
    try:
        yield from pool.map(operator.call, halved)
    except Exception:  # The other may be writing into a folder that is about to be removed.
        pool.shutdown(cancel_futures=True)
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a shard.
    yield from map(operator.call, jobs[paired:])


def _pass_on(warnings: Iterable[str]) -> None:
    """Of the warnings that differ only in their figures, one will do."""
    alike = defaultdict[str, list[str]](list)
    for message in warnings:
        alike[re.sub(r" [\d,]+ ", " ", message)].append(message)
    for first, *others in alike.values():
        warn(f"{first} The like holds in {counted(len(others), 'more shard')}." if others else first)


def _value(result: Spillable[tuple[list[str], Value]]) -> Value:
    _, value = result()
    return value


def _journal_files(label: str, count: int) -> Sequence[Spillable[Any] | None]:
    """Return where the journal, if there is one, keeps each shard's result. Those that exist are whole."""
    journal = resources().journal
    if journal is None:
        return [None] * count
    step = journal.step(f"{label} {count}")
    paths = [journal.folder / f"{step}-{number}.shard" for number in range(count)]
    unfinished = [path for path in paths if not is_whole(path)]
    for path in unfinished:
        path.unlink(missing_ok=True)
    if done := count - len(unfinished):
        logging.getLogger("bitextkit").info(f"{label}: {done:,} of {count:,} shards are finished already.")
    return list(map(Spillable.at, paths))


def map_shards(
    function: Callable[[Shard], Value], shards: Sequence[Shard], label: str, light: bool = False, in_pairs: bool = False
) -> list[Lazy[Value]]:
    """Return `function(shard)` for each shard. The results wait in memory or on disk.

    The function and the shards must pickle, and may hold `Lazy` values. A result must hold its data itself.
    A `light` function takes so little memory that two shards may be at work at once.
    Another gets that with `in_pairs` where there is room, as it should if its serial steps leave cores idle.
    """
    files = _journal_files(label, len(shards))
    many_light = light and len(shards) >= _FEWEST_TO_OVERLAP and not resources().journal
    room_for_two = in_pairs and len(shards) > 1 and resources().has_room(WORKING // 2)
    if resources().executor:
        results = _on_executor(function, shards, files)
    elif (many_light or room_for_two) and thread_count() > 1:
        results = _two_at_once(function, shards, files)
    else:
        results = _here(function, shards, files)
    if len(shards) > 1:  # One bar for all shards, in place of one in each.
        results = iter(track(results, label, len(shards)))
        with show_progress(False):
            finished = list(results)
    else:
        finished = list(results)
    _pass_on(message for shard in finished for message in shard.warnings)
    return [partial(_value, shard.result) for shard in finished]


def map_unrecorded(function: Callable[[Shard], Value], shards: Sequence[Shard], label: str) -> list[Lazy[Value]]:
    """Like `map_shards`, but past any journal: for steps that are taken only on a cluster."""
    with using(replace(resources(), journal=None)):
        return map_shards(function, shards, label)


def spread(function: Callable[[Shard], Value], items: Sequence[Shard]) -> Iterator[Value]:
    """Like `parallel_map`, but on the workers if there is a cluster: for the steps between rounds over shards."""
    if not resources().executor or len(items) < 2:
        return parallel_map(function, items)
    with show_progress(False):
        return map(loaded_in_place, map_unrecorded(function, items, ""))
