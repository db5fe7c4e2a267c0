"""How much memory there is, and how much is in use."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from bitextkit.core.errors import BitextkitError

_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) ?([kmgt])(i?)b?", re.IGNORECASE)
_SAFE_SHARE = 0.6


def parse_size(size: int | str) -> int:
    if isinstance(size, int) and size > 0:
        return size
    if not (found := _SIZE.fullmatch(str(size).strip())) or not float(found[1]):
        raise BitextkitError(f'"{size}" is not an amount of memory. Write it like 800MB, 4GB or 1.5GiB.')
    return int(float(found[1]) * (1024 if found[3] else 1000) ** ("kmgt".index(found[2].lower()) + 1))


def group_limits(root: Path = Path("/")) -> list[int]:
    """Return the limits of this process's control groups, as containers and Slurm set them."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, kinds, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if kinds else "memory.max"
            for folder in (own := Path(group.lstrip("/")), *own.parents):
                with suppress(OSError, ValueError):
                    limits.append(int((root / "sys/fs/cgroup" / kinds / folder / name).read_text()))
    return limits


@cache
def safe_limit() -> int:
    import psutil

    return int(_SAFE_SHARE * min([psutil.virtual_memory().total, *group_limits()]))


def resident() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def peak() -> int:
    """Return the most that this process has held; 0 where the system does not say."""
    with suppress(OSError, LookupError):
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    return 0


def release() -> None:
    """Hand freed memory back to the system, which glibc does not do by itself."""
    import ctypes

    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
