"""The decorator for hot loops.

Kernels are serial and release the GIL; `threads.parallel_map` runs them side by side. numba's cache
misses edits to a function in another file, so a kernel stays in one file with those that it calls.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise, but infinities and divisions stay exact.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # Kernels allocate nothing, which spares them reference counts and compiles faster.
}


class _DispensableCache(FunctionCache):  # type: ignore[misc]
    """Code that cannot be loaded is compiled again, and code that cannot be stored is used all the same."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # A cut pickle raises many kinds.
            # The public method first sets up the whole compiler, which takes longer than a small job.
            loaded = self._load_overload(signature, context)
            # Two processes that store two signatures at once can leave the index pointing at the wrong one.
            if loaded is None or loaded.signature.args == tuple(signature):
                return loaded
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # Saving reads the index too.
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder for the cache is writable.
        dispatcher._cache = _DispensableCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Mark a small function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """In a kernel, `prefetch(array, row)` starts to load a row that is needed soon. The row need not exist."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        place = context.cast(builder, arguments[1], row, numba.intp)
        offset = builder.mul(place, builder.extract_value(view.strides, 0))
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # To read, to keep, data.

    return numba.void(array, row), emit


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action
        self._done = threading.Lock()

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("bitextkit.") and self._done.acquire(blocking=False):
            self._action()

    def on_end(self, ended: event.Event) -> None:
        pass


def on_first_compile(action: Callable[[], None]) -> AbstractContextManager[object]:
    """Call `action` when the block first needs a kernel that the cache lacks."""
    return event.install_listener("numba:compile", _FirstCompile(action))


def _say_why_it_is_slow() -> None:
    logging.getLogger("bitextkit").warning(
        "Compiling for this machine. Each step needs that once, for under half a minute."
    )


event.register("numba:compile", _FirstCompile(_say_why_it_is_slow))
