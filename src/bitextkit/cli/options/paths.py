"""Arguments that name files. Each declares with `type=` what it is, and one check runs before the command."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError


class InputPath(str):
    """A file that the command reads."""


class InputFiles(InputPath):
    """A file, a folder whose files the command reads, or a pattern for files in such a folder."""


class OutputName(str):
    """Where the command writes. Its format says which files that makes, so `checked_format` checks them."""


class OutputPath(OutputName):
    """A file that the command writes."""


class UpdatedPath(InputPath, OutputPath):
    """A file that the command reads and adds to."""


def _paths_in(value: Any, kind: type) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _paths_in(item, kind)
    elif isinstance(value, kind):
        yield str(value)


def _declared(arguments: Namespace, kind: type) -> list[tuple[str, str]]:
    """Return the name and the path of each argument of this kind."""
    return [(name, path) for name, value in arguments.declared.items() for path in _paths_in(value, kind)]


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return str(value) if isinstance(value, InputPath | OutputName) else value


def input_paths(arguments: Namespace, but: str = "") -> Iterator[str | Path]:
    """Yield every file that the command will read. Folders are listed only if the caller gets that far."""
    from bitextkit.formats.documents.read import list_files

    yield from (path for name, path in _declared(arguments, InputPath) if name != but)
    several = _declared(arguments, InputFiles)
    folders = [(name, Path(path)) for name, path in several if Path(path).is_dir()]
    patterns = [path for _, path in several if "*" in path and not Path(path).is_absolute()]
    for name, folder in folders:
        # The command itself will report the subfolders that it cannot read.
        yield from list_files(folder, getattr(arguments, f"{name}_glob", None), on_error=lambda _: None)
        for pattern in patterns:
            yield from folder.rglob(pattern)


def check_paths(arguments: Namespace) -> None:
    """Refuse an output that cannot be written, is an input or is named twice. The command gets plain strings."""
    from bitextkit.formats.io.writing import check_output

    declared = dict(vars(arguments))
    vars(arguments).update({name: _plain(value) for name, value in declared.items()}, declared=declared)
    outputs = _declared(arguments, OutputName)
    if len({Path(path).resolve() for _, path in outputs}) < len(outputs):
        flags = ["-o" if name == "output" else f"--{name.replace('_', '-')}" for name, _ in outputs]
        raise BitextkitError(f"{', '.join(flags)} must name different files.")
    for name, path in _declared(arguments, OutputPath):
        check_output(path, input_paths(arguments, but=name))
