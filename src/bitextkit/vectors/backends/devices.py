"""Which devices torch can use here. torch takes seconds to import, so it is asked only where there may be a GPU."""

import ctypes
import logging
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, require

GPUS = ("cuda", "mps")
_AMD_DRIVER = Path("/dev/kfd")  # torch calls AMD's GPUs "cuda" too.


def gpu_library(module: str) -> Any:
    return require(module, "neural-gpu")


def has_gpu_libraries() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def _has_driver(gpu: str) -> bool:
    if gpu == "mps":
        return sys.platform == "darwin" and platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return _AMD_DRIVER.exists()
    return True


def _is_cpu_build() -> bool:
    return any(torch.version.endswith("+cpu") for torch in metadata.distributions(name="torch"))


def _is_available(gpu: str) -> bool:
    torch = gpu_library("torch")
    return (torch.cuda if gpu == "cuda" else torch.backends.mps).is_available()


def best_device() -> str:
    for gpu in filter(_has_driver, GPUS):
        if has_gpu_libraries() and not _is_cpu_build() and _is_available(gpu):
            return gpu
        logging.getLogger("bitextkit").info(
            f"The encoder runs on the CPU. For the {gpu} device, install bitextkit[neural-gpu] with a torch that can "
            "use it."
        )
    return "cpu"


def check_gpu(gpu: str) -> None:
    if not _is_available(gpu):
        raise BitextkitError(
            f"torch {gpu_library('torch').__version__} finds no {gpu} device here. Check the GPU's driver and that "
            "this build of torch is for it, or use --device cpu."
        )


@contextmanager
def memory_of(device: str) -> Iterator[None]:
    """Report it if the work inside finds the device full."""
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error):  # Only CUDA has a class for it.
            raise
        raise BitextkitError(
            f"The {device} device is out of memory. Stop other programs that use it, or use --device cpu."
        ) from None
