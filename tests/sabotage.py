"""Killing a worker. It is a module of its own so that workers can import it."""

import os
import signal
from concurrent.futures import Executor


def die_once(marker, function, *arguments):
    if not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return function(*arguments)


class Sabotage(Executor):
    """The worker that gets the twentieth shard is killed."""

    def __init__(self, executor, marker):
        self.executor, self.marker, self.count = executor, marker, 0

    def submit(self, *call):
        self.count += 1
        return self.executor.submit(*((die_once, self.marker) if self.count == 20 else ()), *call)
