"""Scoring mined sentences and paired documents."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.paths import PathLike
from bitextkit.evaluation.scores import Scores, f1, ratio
from bitextkit.formats.bitexts.bucc import id_pairs, named_pairs, read_scored_pairs
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Pairing

Rows = PathLike | Iterable[Sequence[Any]]
"""A file or a list of source, target and perhaps a score."""
_Row = tuple[str, str, float]


def _key(cell: object) -> str:
    return unicodedata.normalize("NFC", str(cell).strip())


def _rows(given: Rows, encoding: str | None) -> list[_Row]:
    rows = read_scored_pairs(given, encoding) if isinstance(given, str | os.PathLike) else given
    return [(_key(row[0]), _key(row[1]), float(row[2]) if len(row) > 2 else 1.0) for row in rows]


def _gold(given: Rows, encoding: str | None) -> set[tuple[str, str]]:
    if not (gold := {row[:2] for row in _rows(given, encoding)}):
        raise BitextkitError("The gold has no pairs. Give a source, a tab and a target on each line.")
    return gold


def _scores(predicted: Iterable[_Row], gold: set[tuple[str, str]]) -> Scores:
    best: dict[tuple[str, str], float] = {}
    for source, target, score in sorted(predicted, key=lambda row: -row[2]):
        best.setdefault((source, target), score)
    if best and not {source for source, _ in best} & {source for source, _ in gold}:
        warn(
            f'No predicted source, such as "{next(iter(best))[0][:40]}", is in the gold, which has '
            f'"{min(gold)[0][:40]}". Check that both give ids, or both text, and the source first.'
        )
    right, scores = np.cumsum([0, *(pair in gold for pair in best)]), np.array([np.inf, *best.values()])
    precision, recall = ratio(right, np.arange(len(right))), right / len(gold)
    curve = {"precision": precision, "recall": recall, "f1": f1(precision, recall)}
    figures: dict[str, Any] = {name: float(values[-1]) for name, values in curve.items()}
    figures |= {"predicted": len(best), "gold": len(gold), "right": int(right[-1])}
    if len(cuts := np.flatnonzero(np.diff(scores, append=-np.inf))[1:]) > 1:
        cut = cuts[curve["f1"][cuts].argmax()]
        figures["best"] = {"threshold": float(scores[cut])} | {
            name: float(values[cut]) for name, values in curve.items()
        }
    return Scores(figures)


def evaluate_mining(predicted: Bitext | Rows, gold: Rows, *, encoding: str | None = None) -> Scores:
    """Give precision, recall and F1 of pairs of ids or of texts, and if they have scores, the best threshold."""
    right = _gold(gold, encoding)
    if not isinstance(predicted, Bitext):
        return _scores(_rows(predicted, encoding), right)
    texts = _rows(predicted, None)
    return _scores(texts if any(row[:2] in right for row in texts) else _rows(id_pairs(predicted), None), right)


def _as_in(names: Iterable[str]) -> Callable[[str], str]:
    """Return a function that gives the one of these paths that a path ends in, or that ends in it."""

    def ends(path: str) -> list[str]:
        parts = path.replace("\\", "/").split("/")
        return ["/".join(parts[start:]) for start in range(len(parts))]

    whole = {ends(name)[0]: name for name in names}
    longer: dict[str, str | None] = {}
    for name in whole.values():
        longer |= {end: None if end in longer else name for end in ends(name)}
    return lambda path: next((whole[end] for end in ends(path) if end in whole), None) or longer.get(path) or path


def evaluate_pairs(predicted: Pairing | Rows, gold: Rows, *, encoding: str | None = None) -> Scores:
    """Like `evaluate_mining`, for documents. Two paths are the same if one ends in the other."""
    right = _gold(gold, encoding)
    source, target = (_as_in(pair[side] for pair in right) for side in (0, 1))
    rows = _rows(named_pairs(predicted) if isinstance(predicted, Pairing) else predicted, encoding)
    return _scores(((source(first), target(second), score) for first, second, score in rows), right)
