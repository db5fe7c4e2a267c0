"""The exception and the warning that bitextkit raises, and helpers for their wording."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from functools import wraps
from importlib import import_module
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Method = TypeVar("Method")


class BitextkitError(Exception):
    """A problem that the user can fix. The message names the place, the cause and the remedy."""


class BitextkitWarning(UserWarning):
    """The work goes on, but the user should know."""


_sink: ContextVar[Callable[[str], None] | None] = ContextVar("warnings", default=None)


def _deliver(message: str, sink: Callable[[str], None] | None) -> None:
    if sink:
        sink(message)
    else:
        warnings.warn(message, BitextkitWarning, stacklevel=3)


def warn(message: str) -> None:
    _deliver(message, _sink.get())


@contextmanager
def _listing_warnings(pass_on: bool) -> Iterator[list[str]]:
    messages: list[str] = []
    outer = _sink.get()

    def note(message: str) -> None:
        messages.append(message)
        if pass_on:
            _deliver(message, outer)

    token = _sink.set(note)
    try:
        yield messages
    finally:
        _sink.reset(token)


def collecting_warnings() -> AbstractContextManager[list[str]]:
    """Give a list that takes this thread's warnings, for work whose user is elsewhere."""
    return _listing_warnings(pass_on=False)


def recording_warnings() -> AbstractContextManager[list[str]]:
    """Give a list that gets a copy of this thread's warnings."""
    return _listing_warnings(pass_on=True)


class UnknownKeyword(BitextkitError, TypeError):
    """Python raises a `TypeError` for this, and a caller may expect either."""


def checked_keywords(function: Function) -> Function:
    """For a function with many options: answer a misspelt one with our error, and with the nearest right one."""
    known = list(inspect.signature(function).parameters)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for keyword in sorted(keywords.keys() - known):
            nearest = get_close_matches(keyword, known, 1)
            remedy = f'Use "{nearest[0]}".' if nearest else f"Choose from: {', '.join(known)}."
            raise UnknownKeyword(f'{function.__name__} has no argument "{keyword}". {remedy}')
        return function(*arguments, **keywords)

    return cast(Function, checked)


def counted(number: int, noun: str) -> str:
    """Return "1 line" or "1,204 lines"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object], most: int = 10) -> str:
    """Return the first few items, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def check_choice(value: str, choices: Iterable[str], what: str) -> None:
    if value not in choices:
        raise BitextkitError(f'"{value}" is not a known {what}. Choose from: {", ".join(choices)}.')


def check_probability(value: float, what: str) -> None:
    if not 0 <= value <= 1:
        raise BitextkitError(f"The {what} must be between 0 and 1, not {value}.")


def check_version(name: object, version: int, newest: int) -> None:
    """Refuse stored data from a later release."""
    if version > newest:
        raise BitextkitError(
            f"{name} has format version {version}, and this release reads up to {newest}. Upgrade bitextkit."
        )


def resolve_method(method: object, methods: Mapping[str, type[Method]], what: str) -> Method:
    """Return the settings of one of `methods`, given those or its name."""
    if isinstance(method, str):
        check_choice(method, methods, what)
        return methods[method]()
    if isinstance(method, tuple(methods.values())):
        return cast(Method, method)
    if method in methods.values():
        raise BitextkitError(f"Give the {what} with its brackets, as in {cast(type, method).__name__}().")
    raise BitextkitError(f"{method!r} is not a {what}. Choose from: {', '.join(methods)}.")


def require(module: str, extra: str) -> Any:
    """Import a library of an optional `extra`, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise BitextkitError(
            f"This needs {module.partition('.')[0]}, which cannot be imported ({error}). "
            f'Run: pip install "bitextkit[{extra}]"'
        ) from None


def neural(module: str) -> Any:
    return require(module, "neural")
