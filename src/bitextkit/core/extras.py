"""Importing the libraries of an optional extra."""

from importlib import import_module
from typing import Any

from bitextkit.core.errors import BitextkitError


def neural(module: str) -> Any:
    """Import a library that `bitextkit[neural]` brings."""
    try:
        return import_module(module)
    except ImportError as error:
        raise BitextkitError(
            f"This needs {module.partition('.')[0]}, which cannot be imported ({error}). "
            'Run: pip install "bitextkit[neural]"'
        ) from None
