"""Dask as an executor: joining a scheduler, or starting one for this machine alone."""

import logging
import signal
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from typing import Any

from bitextkit.core.errors import BitextkitError, require
from bitextkit.core.threads import thread_count
from bitextkit.sharding.scratch import Scratch

distributed = require("distributed", "cluster")
_SECONDS_TO_CONNECT = 10


class _WithoutHttp:
    """Dask opens a web port on every node, even without a dashboard."""

    def start_http_server(self, *_: Any, **__: Any) -> None:
        pass


class _Scheduler(_WithoutHttp, distributed.Scheduler):  # type: ignore[name-defined,misc]
    pass


class _Worker(_WithoutHttp, distributed.Worker):  # type: ignore[name-defined,misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the driver, which then closes the cluster.
        super().__init__(*arguments, **options)


def _local_cluster(workers: int) -> Any:
    """A scheduler runs any code that it is sent, so only holders of this cluster's own keys may connect."""
    require("cryptography", "cluster")
    closed = {"host": "127.0.0.1", "protocol": "tls", "security": distributed.Security.temporary()}
    worker = {"worker_class": _Worker, "nthreads": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    return distributed.SpecCluster(
        workers={n: {"cls": distributed.Nanny, "options": closed | worker} for n in range(workers)},
        scheduler={"cls": _Scheduler, "options": closed | {"port": 0, "dashboard": False}},
        security=closed["security"],
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def connect(address: str, most_workers: int) -> Iterator[Executor]:
    with ExitStack() as stack:
        if address == "local":
            scratch = Scratch(None)
            stack.enter_context(require("dask", "cluster").config.set({"temporary-directory": str(scratch.folder)}))
            scheduler = stack.enter_context(_local_cluster(min(thread_count(), most_workers)))
        elif address.startswith(("tcp://", "tls://")):
            scheduler = address
        else:
            raise BitextkitError(f'"{address}" is not a cluster. Give "local", or a scheduler such as tcp://host:8786.')
        try:
            client = stack.enter_context(
                distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            )
        except (OSError, ValueError, TypeError) as error:
            raise BitextkitError(f"Cannot reach a Dask scheduler at {address} ({error}). Start one first.") from None
        if not client.nthreads():
            logging.getLogger("bitextkit").warning(f"{address} has no workers yet. Waiting for them.")
        yield client.get_executor(pure=False)
