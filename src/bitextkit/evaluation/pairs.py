"""Scoring mined sentences and paired documents."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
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
_Pair = tuple[str, str]
_Predicted = dict[_Pair, float]
"""Each pair's highest score, the highest first."""

_QUOTED_LENGTH = 40


def _key(cell: object) -> str:
    return unicodedata.normalize("NFC", str(cell).strip())


def _scored_pairs(given: Rows, encoding: str | None = None) -> list[tuple[_Pair, float]]:
    rows: Iterable[Sequence[Any]] = (
        read_scored_pairs(given, encoding) if isinstance(given, str | os.PathLike) else given
    )
    return [((_key(source), _key(target)), float(more[0]) if more else 1.0) for source, target, *more in rows]


def _gold_pairs(given: Rows, encoding: str | None) -> set[_Pair]:
    gold = {pair for pair, _ in _scored_pairs(given, encoding)}
    if not gold:
        raise BitextkitError("The gold has no pairs. Give a source, a tab and a target on each line.")
    return gold


def _ranked(scored: Iterable[tuple[_Pair, float]]) -> _Predicted:
    predicted: _Predicted = {}
    for pair, score in sorted(scored, key=itemgetter(1), reverse=True):
        predicted.setdefault(pair, score)
    return predicted


def _shares_a_source(predicted: _Predicted, gold: set[_Pair]) -> bool:
    return not {source for source, _ in predicted}.isdisjoint(source for source, _ in gold)


def _scores(predicted: _Predicted, gold: set[_Pair]) -> Scores:
    """Point `n` of each curve is for the best `n` pairs."""
    right = np.cumsum([0, *(pair in gold for pair in predicted)])
    precision = ratio(right, np.arange(len(right)))
    recall = right / len(gold)
    curves = {"precision": precision, "recall": recall, "f1": f1(precision, recall)}

    def figures_at(point: int) -> dict[str, Any]:
        return {name: float(curve[point]) for name, curve in curves.items()}

    figures = figures_at(len(predicted)) | {"predicted": len(predicted), "gold": len(gold), "right": int(right[-1])}
    thresholds = np.array([np.inf, *predicted.values()])
    cuts = np.flatnonzero(np.diff(thresholds, append=-np.inf))[1:]  # No threshold parts two equal scores.
    if len(cuts) > 1:
        best = cuts[curves["f1"][cuts].argmax()]
        figures["best"] = {"threshold": float(thresholds[best])} | figures_at(best)
    return Scores(figures)


def _evaluate(spelt_like: Callable[[set[_Pair]], _Predicted], gold: set[_Pair]) -> Scores:
    """`spelt_like` gives the predicted pairs as a gold would write them."""
    predicted = spelt_like(gold)
    if not predicted or _shares_a_source(predicted, gold):
        return _scores(predicted, gold)
    turned = {(target, source) for source, target in gold}
    for_turned = spelt_like(turned)
    if not turned.isdisjoint(for_turned):
        warn("The gold runs the other way, so it is read as target-source.")
        return _scores(for_turned, turned)
    predicted_source, _ = next(iter(predicted))
    gold_source, _ = min(gold)
    warn(
        f'No predicted source, such as "{predicted_source[:_QUOTED_LENGTH]}", is in the gold, which has '
        f'"{gold_source[:_QUOTED_LENGTH]}". Check that both give ids, or both text.'
    )
    return _scores(predicted, gold)


def evaluate_mining(predicted: Bitext | Rows, gold: Rows, *, encoding: str | None = None) -> Scores:
    """Give precision, recall and F1 of pairs of ids or of texts, and if they have scores, the best threshold."""
    gold_pairs = _gold_pairs(gold, encoding)
    rows = predicted.scored_texts() if isinstance(predicted, Bitext) else predicted
    as_given = _ranked(_scored_pairs(rows, encoding))

    def spelt_like(pairs: set[_Pair]) -> _Predicted:
        if isinstance(predicted, Bitext) and pairs.isdisjoint(as_given):
            return _ranked(_scored_pairs(id_pairs(predicted)))
        return as_given

    return _evaluate(spelt_like, gold_pairs)


def _tails(path: str) -> list[str]:
    """Return a/b/c, b/c and c."""
    parts = path.replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _path_matcher(known_paths: Iterable[str]) -> Callable[[str], str]:
    """Return a function that gives the known path that a path ends in, or the only one that ends in it."""
    by_whole_path = {path.replace("\\", "/"): path for path in known_paths}
    by_tail: dict[str, str | None] = {}
    for known in by_whole_path.values():
        for tail in _tails(known):
            by_tail[tail] = None if tail in by_tail else known

    def match(path: str) -> str:
        for tail in _tails(path):
            if tail in by_whole_path:
                return by_whole_path[tail]
        return by_tail.get(path) or path

    return match


def evaluate_pairs(predicted: Pairing | Rows, gold: Rows, *, encoding: str | None = None) -> Scores:
    """Like `evaluate_mining`, for documents. Two paths are the same if one ends in the other."""
    gold_pairs = _gold_pairs(gold, encoding)
    scored = _scored_pairs(named_pairs(predicted) if isinstance(predicted, Pairing) else predicted, encoding)

    def spelt_like(pairs: set[_Pair]) -> _Predicted:
        match_source = _path_matcher(source for source, _ in pairs)
        match_target = _path_matcher(target for _, target in pairs)
        return _ranked(((match_source(source), match_target(target)), score) for (source, target), score in scored)

    return _evaluate(spelt_like, gold_pairs)
