"""Importing the libraries of an optional extra."""

from importlib import import_module
from typing import Any

from bitextkit.core.errors import BitextkitError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise BitextkitError(
            f"This needs {module.partition('.')[0]}, which cannot be imported ({error}). "
            f'Run: pip install "bitextkit[{extra}]"'
        ) from None


def neural(module: str) -> Any:
    return require(module, "neural")
