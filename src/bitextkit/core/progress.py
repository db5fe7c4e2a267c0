"""Progress, shown only where the caller has asked for it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from operator import length_hint
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float | None], None]
"""Takes a step's label and the share of it that is done, if that is known."""

_display: ContextVar[bool | Listener] = ContextVar("progress", default=False)


@contextmanager
def _displaying(display: bool | Listener) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def show_progress(shown: bool = True) -> AbstractContextManager[None]:
    """Draw progress bars on stderr for the work inside the block."""
    return _displaying(shown)


def reporting_progress(listener: Listener) -> AbstractContextManager[None]:
    """Tell the `listener` of the work inside the block, and draw nothing."""
    return _displaying(listener)


def _reported(items: Iterable[Item], label: str, total: int, listener: Listener) -> Iterator[Item]:
    listener(label, 0 if total else None)
    for done, item in enumerate(items, 1):
        yield item
        listener(label, done / total if total else None)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    display = _display.get()
    if callable(display):
        return _reported(items, label, total or length_hint(items), display)
    if not display:
        return items
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}% |{bar}| {elapsed} < {remaining}"
    return tqdm(items, desc=label, total=total, leave=False, bar_format=layout)
