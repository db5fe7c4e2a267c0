"""Scoring a dictionary against one that people made."""

import os

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.paths import PathLike
from bitextkit.evaluation.scores import Scores
from bitextkit.formats.tables.word_lists import read_dictionary
from bitextkit.results.lexicon import Lexicon
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.normalize import matching_key

Listed = Lexicon | Dictionary | PathLike


def _pairs(given: Listed, encoding: str | None) -> list[tuple[str, str]]:
    if isinstance(given, str | os.PathLike):
        given = read_dictionary(given, encoding=encoding)
    rows = [entry[:2] for entry in given] if isinstance(given, Lexicon) else entries_of(given)
    return [(matching_key(source), matching_key(target)) for source, target in rows]


def _by_source(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for source, target in dict.fromkeys(pairs):
        found.setdefault(source, []).append(target)
    return found


def evaluate_lexicon(predicted: Listed, gold: Listed, *, swapped: bool = False, encoding: str | None = None) -> Scores:
    """Give precision at 1 and at 5 over the source words that both list, and the share of the gold's that those are.

    Each word's best translation must come first. Gold pairs of a word with itself are left out. A `swapped` gold
    has the target first.
    """
    found = _by_source(_pairs(predicted, encoding))
    pairs = [pair for pair in _pairs(gold, encoding) if pair[0] != pair[1]]
    if not pairs:
        raise BitextkitError("The gold has no pairs of different words. Give source<TAB>target on each line.")
    right, other_way = list(map(_by_source, (pairs, [(target, source) for source, target in pairs])))[
        :: -1 if swapped else 1
    ]

    def hits(known: dict[str, list[str]], rank: int) -> int:
        return sum(any(target in known[word] for target in found[word][:rank]) for word in found.keys() & known.keys())

    if hits(other_way, 1) > 2 * hits(right, 1):
        warn(f"The gold seems to run the other way. {'Leave out' if swapped else 'Add'} --gold-order target-source.")
    words = len(found.keys() & right.keys())
    precisions = {f"precision_at_{rank}": hits(right, rank) / max(words, 1) for rank in (1, 5)}
    return Scores(precisions | {"coverage": words / len(right), "judged_words": words, "source_words": len(found)})
