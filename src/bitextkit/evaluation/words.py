"""Precision, recall, F1 and alignment error rate of word links (Och and Ney 2003)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.links import Links
from bitextkit.core.result import PathLike
from bitextkit.evaluation.bootstrap import interval, p_value, resampled_totals
from bitextkit.evaluation.scores import Scores, f1, ratio
from bitextkit.formats.files import label
from bitextkit.formats.gold_links import GoldLinks, read_gold_links

LinkSets = list[set[tuple[int, int]]]

# Fewer gold links than this cannot show that a file follows another convention.
_TELLING_LINKS = 20


def _link_sets(links: Links | PathLike, pairs: int | None = None) -> LinkSets:
    if isinstance(links, Links):
        return [{(i, j) for i, j, _ in links.scored_cells(pair)} for pair in range(len(links))]
    return [pair.possible for pair in read_gold_links(links, pairs=pairs)]


def _counts(predicted: LinkSets, gold: Sequence[GoldLinks]) -> Ints:
    """Return a row for each pair: predicted links, sure links, predicted sure ones, predicted possible ones."""
    rows = zip(predicted, gold, strict=True)
    return np.array(
        [(len(links), len(sure), len(links & sure), len(links & possible)) for links, (sure, possible) in rows]
    )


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


def _converted(gold: Sequence[GoldLinks], base: int, swapped: bool) -> list[GoldLinks]:
    return [
        GoldLinks(*({(j - base, i - base) if swapped else (i - base, j - base) for i, j in links} for links in pair))
        for pair in gold
    ]


def _in_our_convention(
    gold: list[GoldLinks], predicted: LinkSets, base: int | None, swapped: bool | None
) -> list[GoldLinks]:
    """Count from 0 with the source first, going by the links themselves where the caller has not said."""
    links = [link for pair in gold for link in pair.possible]
    telling = len(links) >= _TELLING_LINKS

    def agreement(first: int, turned: bool) -> int:
        return int(_counts(predicted, _converted(gold, first, turned))[:, 3].sum())

    if base is None:
        never_zero = bool(links) and min(map(min, links)) > 0
        fits_better = never_zero and max(agreement(1, False), agreement(1, True)) > max(
            agreement(0, False), agreement(0, True)
        )
        base = int(fits_better and telling)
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
    return _converted(gold, base, swapped)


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
    answers = read_gold_links(gold)
    systems = [
        _link_sets(system, len(answers)) for system in ([predicted] if compare is None else [predicted, compare])
    ]
    if len(answers) != len(systems[0]):
        answers = read_gold_links(gold, pairs=len(systems[0]))
    for what, rows in zip(("predicted", "compared"), systems, strict=False):
        if len(rows) != len(answers):
            raise BitextkitError(
                f"The {what} links have {len(rows):,} lines but {label(gold)} has {len(answers):,}. Give only "
                "the lines that have gold links."
            )
    if not any(pair.possible for pair in answers):
        raise BitextkitError(f"{label(gold)} holds no links. Check the path.")
    answers = _in_our_convention(answers, systems[0], gold_base, gold_swapped)
    counts = [_counts(system, answers) for system in systems]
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
