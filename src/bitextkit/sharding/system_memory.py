"""How much memory there is, and how much is in use."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from bitextkit.core.errors import BitextkitError

_SIZE = re.compile(r"(?P<amount>\d+\.?\d*|\.\d+) ?(?P<prefix>[kmgt])(?P<binary>i?)b?", re.IGNORECASE)
_SAFE_SHARE = 0.6


def parse_size(size: int | str) -> int:
    if isinstance(size, int) and size > 0:
        return size
    match = _SIZE.fullmatch(str(size).strip())
    if not match or not float(match["amount"]):
        raise BitextkitError(f'"{size}" is not an amount of memory. Write it like 800MB, 4GB or 1.5GiB.')
    base = 1024 if match["binary"] else 1000
    power = "kmgt".index(match["prefix"].lower()) + 1
    return int(float(match["amount"]) * base**power)


def group_limits(root: Path = Path("/")) -> list[int]:
    """Return the limits of this process's control groups, as containers and Slurm set them."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, kinds, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if kinds else "memory.max"
            innermost = Path(group.lstrip("/"))
            for folder in (innermost, *innermost.parents):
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
