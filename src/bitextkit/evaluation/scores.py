"""Figures that print themselves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array, Floats


def ratio(part: Array | int, whole: Array | int) -> Floats:
    """Divide, taking 0 / 0 for 0."""
    return np.asarray(part / np.where(whole, whole, 1))


def f1(precision: Floats, recall: Floats) -> Floats:
    return ratio(2 * precision * recall, precision + recall)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return " to ".join(map(_text, value))
    return f"{value:.4f}" if isinstance(value, float) else f"{value:,}"


def _lines(figures: Mapping[str, Any], indent: str) -> Iterator[str]:
    for name, value in figures.items():
        if isinstance(value, Mapping):
            yield indent + name
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent + name:20} {_text(value)}"


@dataclass(frozen=True, repr=False, eq=False)
class Scores(Mapping[str, Any]):
    """Figures by name, some of them in named groups. Rates run from 0 to 1, but for translation scores."""

    figures: Mapping[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)

    def __repr__(self) -> str:
        return "\n".join(_lines(self.figures, ""))
