"""Precision, recall, F1 and alignment error rate of word links (Och and Ney 2003)."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.core.paths import PathLike
from bitextkit.evaluation.bootstrap import interval, p_value, resampled_totals
from bitextkit.evaluation.scores import Scores, f1, ratio
from bitextkit.formats.alignments.read_links import (
    LinkFile,
    lines_for_rows,
    matching_pairs,
    pair_key,
    parse_links,
    read_link_file,
    read_link_lines,
)
from bitextkit.formats.alignments.review_json import links_text
from bitextkit.formats.io.reading import label
from bitextkit.results.links import Links
from bitextkit.results.review import Review

# Fewer gold links than this cannot show that a file follows another convention.
_TELLING_LINKS = 20
_FARTHEST = 2**16 - 2
_ROLES = ("predicted", "compared")

Gold = PathLike | Review | Links | Iterable[str | Iterable[tuple[int, int]]]


class _Compared(NamedTuple):
    """Links are, for each pair, a row of source, target and whether it is sure for each link."""

    gold: Ragged
    systems: list[Ragged]
    domains: Sequence[str] | None


def _parsed(links: Links | PathLike, pairs: int | None = None) -> Ragged:
    if not isinstance(links, Links):
        return parse_links(read_link_lines(links, pairs=pairs), label(links))
    all_sure = np.pad(links.cells.values.astype(np.int32), [(0, 0), (0, 1)], constant_values=1)
    return Ragged(all_sure, links.cells.offsets)


def _name_of(gold: Gold) -> str:
    return label(gold) if isinstance(gold, str | os.PathLike) else "the gold"


def _gold_file(gold: Gold) -> LinkFile:
    if isinstance(gold, str | os.PathLike):
        return read_link_file(gold)
    if isinstance(gold, Review):
        return LinkFile([], review=gold)
    if isinstance(gold, Links):
        gold = [[(i, j) for i, j, _ in gold.scored_cells(pair)] for pair in range(len(gold))]
    try:
        return LinkFile([row if isinstance(row, str) else " ".join(f"{i}-{j}" for i, j in row) for row in gold])
    except (TypeError, ValueError):
        raise BitextkitError(
            'Gold links are, for each pair, (source, target) positions or a line like "0-0 1?2".'
        ) from None


def _line_by_line(
    systems: Sequence[Links | PathLike], gold: Gold, gold_lines: Sequence[str], domains: Sequence[str] | None
) -> _Compared:
    answers = parse_links(gold_lines, _name_of(gold))
    parsed = [_parsed(system, len(answers)) for system in systems]
    if len(answers) != len(parsed[0]) and isinstance(gold, str | os.PathLike):
        answers = _parsed(gold, len(parsed[0]))
    for role, links in zip(_ROLES, parsed, strict=False):
        if len(links) != len(answers):
            raise BitextkitError(
                f"The {role} links have {len(links):,} lines but {_name_of(gold)} has {len(answers):,}. Give only "
                "the lines that have gold links."
            )
    return _Compared(answers, parsed, domains)


def _positions_of_checked(count: int, review: Review) -> list[int] | None:
    """Return where the checked rows stand among so many lines, if these are the kept rows, all rows or those alone."""
    for rows in (review.kept, review, review.checked):
        if len(rows) == count:
            return [position for position, row in enumerate(rows) if row.links_checked and row.kept]
    return None


def _lines_for_checked(system: Links | PathLike, review: Review, role: str) -> list[str | None]:
    """Return a system's line for each checked row, or None where it has none."""
    if isinstance(system, Links):
        pairs = range(len(system))
        lines = [links_text((i, j, True) for i, j, _ in system.scored_cells(pair)) for pair in pairs]
        file = LinkFile(lines, [pair_key(system.source.pieces(pair), system.target.pieces(pair)) for pair in pairs])
    else:
        file = read_link_file(system)
        if _positions_of_checked(len(file.lines), review) is None:
            file = read_link_file(system, pairs=len(review.kept))
        parse_links(file.lines, label(system))  # An error must name the file's own line.
    if file.pair_keys is not None:
        rows = review.kept.rows
        matches = zip(rows, matching_pairs(file.pair_keys, rows), strict=True)
        positions: Sequence[int | None] | None = [match for row, match in matches if row.links_checked]
    else:
        positions = _positions_of_checked(len(file.lines), review)
    if positions is None:
        raise BitextkitError(
            f"The {role} links have {len(file.lines):,} lines but the review has {len(review.kept):,} rows, "
            f'{len(review.checked):,} of them checked. Align the review itself, or give "words --to jsonl", which is '
            "matched by its text."
        )
    name = f"the {role} links" if isinstance(system, Links) else label(system)
    return lines_for_rows(file, positions, review.checked.rows, name, review.tokenized)


def _on_checked_rows(
    systems: Sequence[Links | PathLike], review: Review, name: str, domains: Sequence[str] | None
) -> _Compared:
    checked = review.checked.rows
    if not checked:
        raise BitextkitError(f"No row of {name} has checked word links, so it holds no gold. Check some in the page.")
    columns = [_lines_for_checked(system, review, role) for role, system in zip(_ROLES, systems, strict=False)]
    scored = [row for row in range(len(checked)) if all(lines[row] is not None for lines in columns)]
    if not scored:
        raise BitextkitError(f"The links hold none of the checked pairs of {name}. Check the files.")
    if len(scored) < len(checked):
        warn(f"Not scored, as no linked pair has the same text: {counted(len(checked) - len(scored), 'checked row')}.")
    if domains is not None and (positions := _positions_of_checked(len(domains), review)):
        domains = [domains[positions[row]] for row in scored]
    gold = parse_links([links_text(checked[row].links) for row in scored], name)
    return _Compared(gold, [parse_links([lines[row] or "" for row in scored], name) for lines in columns], domains)


def _keys(links: Ragged, base: int = 0, swapped: bool = False) -> Ints:
    """Return the distinct links as numbers in order, whose upper half is the pair."""
    source, target, _ = links.values.clip(max=_FARTHEST).astype(np.int64).T + (1 - base)
    if swapped:
        source, target = target, source
    keys = np.sort(links.rows.astype(np.int64) << 32 | source << 16 | target)
    return keys[np.diff(keys, prepend=-1) > 0]


def _among(keys: Ints, others: Ints) -> Ints:
    return keys[np.append(others, -1)[others.searchsorted(keys)] == keys]


def _counts(predicted: Ints, gold: Ragged, base: int, swapped: bool) -> Ints:
    """Return a row for each pair: predicted links, sure links, predicted sure ones, predicted possible ones."""
    _, _, is_sure = gold.values.T
    sure = _keys(gold.where(is_sure > 0), base, swapped)
    possible = _keys(gold, base, swapped)
    columns = predicted, sure, _among(predicted, sure), _among(predicted, possible)
    return np.stack([np.bincount(keys >> 32, minlength=len(gold)) for keys in columns], axis=1)


def _rates(totals: Array) -> dict[str, Floats]:
    predicted, sure, right_sure, right_possible = totals.T
    precision = ratio(right_possible, predicted)
    recall = ratio(right_sure, sure)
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

    def best_agreement(first: int) -> int:
        return max(agreement(first, False), agreement(first, True))

    if base is None:
        source, target, _ = gold.values.T
        never_zero = source.min() > 0 and target.min() > 0
        fits_better = bool(never_zero) and best_agreement(1) > best_agreement(0)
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
    return base, swapped


def _by_domain(counts: Ints, domains: Sequence[str]) -> dict[str, Any]:
    if len(domains) != len(counts):
        raise BitextkitError(
            f"There are {len(domains):,} domain labels for {len(counts):,} pairs. Give one for each pair."
        )
    labels = np.array([domain.strip() for domain in domains])
    return {str(domain): _figures(counts[labels == domain]) for domain in np.unique(labels)}


def evaluate_words(
    predicted: Links | PathLike,
    gold: Gold,
    *,
    compare: Links | PathLike | None = None,
    domains: Sequence[str] | None = None,
    gold_base: int | None = None,
    gold_swapped: bool | None = None,
) -> Scores:
    """Score links against gold, with 95% bootstrap intervals.

    The gold is a file, `Links`, or for each pair its positions or a line like "0-0 1?2". Of a review,
    only the checked rows count.

    `compare` is a second system, for a paired test; `domains` has a label for each pair. Gold that
    counts from 1 or puts the target first is noticed, unless `gold_base` and `gold_swapped` say.
    """
    systems = [predicted] if compare is None else [predicted, compare]
    gold_file = _gold_file(gold)
    if gold_file.review is None:
        compared = _line_by_line(systems, gold, gold_file.lines, domains)
    else:
        compared = _on_checked_rows(systems, gold_file.review, _name_of(gold), domains)
        gold_base = gold_base or 0
        gold_swapped = bool(gold_swapped)
    if not len(compared.gold.values):
        raise BitextkitError(f"{_name_of(gold)} holds no links. Check the path.")
    keys = list(map(_keys, compared.systems))
    base, swapped = _convention(compared.gold, keys[0], gold_base, gold_swapped)
    counts = [_counts(system_keys, compared.gold, base, swapped) for system_keys in keys]
    samples = [_rates(totals) for totals in np.hsplit(resampled_totals(np.hstack(counts)), len(counts))]
    figures = _figures(counts[0]) | {"intervals": {name: interval(values) for name, values in samples[0].items()}}
    if compared.domains is not None:
        figures["domains"] = _by_domain(counts[0], compared.domains)
    if compare is not None:
        other = _figures(counts[1])
        differences = samples[0]["aer"] - samples[1]["aer"]
        figures["compared"] = other | {
            "aer_difference": figures["aer"] - other["aer"],
            "interval": interval(differences),
            "p_value": p_value(differences),
        }
    return Scores(figures)
