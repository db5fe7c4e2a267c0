"""Precision, recall, F1 and alignment error rate of word links (Och and Ney 2003)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.paths import PathLike
from bitextkit.evaluation.bootstrap import interval, p_value, resampled_totals
from bitextkit.evaluation.scores import Scores, f1, ratio
from bitextkit.formats.alignments.read_links import parse_links, read_link_lines
from bitextkit.formats.io.reading import label
from bitextkit.results.links import Links

# Fewer gold links than this cannot show that a file follows another convention.
_TELLING_LINKS = 20
_FARTHEST = 2**16 - 2


def _rows(links: Links | PathLike, pairs: int | None = None) -> Ragged:
    """Return, for each pair, a row of source, target and whether it is sure for each link."""
    if not isinstance(links, Links):
        return parse_links(read_link_lines(links, pairs=pairs), label(links))
    return Ragged(np.pad(links.cells.values.astype(np.int32), [(0, 0), (0, 1)], constant_values=1), links.cells.offsets)


def _keys(links: Ragged, base: int = 0, swapped: bool = False) -> Ints:
    """Return the distinct links as numbers in order, whose upper half is the pair."""
    source, target = (links.values[:, :2].clip(max=_FARTHEST).astype(np.int64) + 1 - base).T[:: -1 if swapped else 1]
    keys = np.sort(links.rows.astype(np.int64) << 32 | source << 16 | target)
    return keys[np.diff(keys, prepend=-1) > 0]


def _among(keys: Ints, others: Ints) -> Ints:
    return keys[np.append(others, -1)[others.searchsorted(keys)] == keys]


def _counts(predicted: Ints, gold: Ragged, base: int, swapped: bool) -> Ints:
    """Return a row for each pair: predicted links, sure links, predicted sure ones, predicted possible ones."""
    sure, possible = (_keys(links, base, swapped) for links in (gold.where(gold.values[:, 2] > 0), gold))
    columns = predicted, sure, _among(predicted, sure), _among(predicted, possible)
    return np.stack([np.bincount(keys >> 32, minlength=len(gold)) for keys in columns], axis=1)


def _rates(totals: Array) -> dict[str, Floats]:
    predicted, sure, right_sure, right_possible = totals.T
    precision, recall = ratio(right_possible, predicted), ratio(right_sure, sure)
    errors = predicted + sure - right_sure - right_possible
    return {
        "precision": precision,
        "recall": recall,
        "f1": f1(precision, recall),
        "aer": ratio(errors, predicted + sure),
    }


def _figures(counts: Ints) -> dict[str, Any]:
    return {name: float(rate) for name, rate in _rates(counts.sum(0)).items()} | {"pairs": len(counts)}


def _convention(gold: Ragged, predicted: Ints, base: int | None, swapped: bool | None) -> tuple[int, bool]:
    """Return what the gold counts from and whether it has the target first, going by its links where need be."""
    telling = len(gold.values) >= _TELLING_LINKS

    def agreement(first: int, turned: bool) -> int:
        return len(_among(predicted, _keys(gold, first, turned)))

    if base is None:
        never_zero = gold.values[:, :2].min() > 0
        fits_better = never_zero and max(agreement(1, False), agreement(1, True)) > max(
            agreement(0, False), agreement(0, True)
        )
        base = int(bool(fits_better) and telling)
        if base:
            warn(
                "The gold links never use position 0, and were read as counting from 1. If they do not, use "
                "--gold-base 0."
            )
        elif fits_better:
            warn("The gold links never use position 0. If they count from 1, use --gold-base 1.")
    if swapped is None:
        swapped = telling and agreement(base, True) > 1.2 * agreement(base, False) + 5
        if swapped:
            warn(
                "The gold links fit far better swapped, and were read as target-source. If they are not, use "
                "--gold-order source-target."
            )
    return base, swapped


def evaluate_words(
    predicted: Links | PathLike,
    gold: PathLike,
    *,
    compare: Links | PathLike | None = None,
    domains: Sequence[str] | None = None,
    gold_base: int | None = None,
    gold_swapped: bool | None = None,
) -> Scores:
    """Score links against a gold file, with 95% bootstrap intervals.

    `compare` is a second system, for a paired test; `domains` has a label for each pair. Gold that
    counts from 1 or puts the target first is noticed, unless `gold_base` and `gold_swapped` say.
    """
    answers = _rows(gold)
    systems = [_rows(system, len(answers)) for system in ([predicted] if compare is None else [predicted, compare])]
    if len(answers) != len(systems[0]):
        answers = _rows(gold, len(systems[0]))
    for what, rows in zip(("predicted", "compared"), systems, strict=False):
        if len(rows) != len(answers):
            raise BitextkitError(
                f"The {what} links have {len(rows):,} lines but {label(gold)} has {len(answers):,}. Give only "
                "the lines that have gold links."
            )
    if not len(answers.values):
        raise BitextkitError(f"{label(gold)} holds no links. Check the path.")
    keys = list(map(_keys, systems))
    convention = _convention(answers, keys[0], gold_base, gold_swapped)
    counts = [_counts(own, answers, *convention) for own in keys]
    samples = [_rates(totals) for totals in np.hsplit(resampled_totals(np.hstack(counts)), len(counts))]
    figures = _figures(counts[0]) | {"intervals": {name: interval(values) for name, values in samples[0].items()}}
    if domains is not None:
        if len(domains) != len(answers):
            raise BitextkitError(
                f"There are {len(domains):,} domain labels for {len(answers):,} pairs. Give one for each pair."
            )
        labels = np.array([domain.strip() for domain in domains])
        figures["domains"] = {str(domain): _figures(counts[0][labels == domain]) for domain in np.unique(labels)}
    if compare is not None:
        other, differences = _figures(counts[1]), samples[0]["aer"] - samples[1]["aer"]
        test = {
            "aer_difference": figures["aer"] - other["aer"],
            "interval": interval(differences),
            "p_value": p_value(differences),
        }
        figures["compared"] = other | test
    return Scores(figures)
