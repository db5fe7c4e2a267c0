"""What every function takes for the name of a file, and where files really lie."""

import os
from collections.abc import Iterable, Iterator
from functools import cache

PathLike = str | os.PathLike[str]


def real_places(files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each file's folder and name, with links resolved. Each folder is looked up only once."""
    real_folder = cache(os.path.realpath)
    for file in files:
        folder, name = os.path.split(os.path.realpath(file) if os.path.islink(file) else file)  # noqa: PTH114
        yield real_folder(folder), name
