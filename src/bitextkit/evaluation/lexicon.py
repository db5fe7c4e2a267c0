"""Scoring a dictionary against one that people made."""

import os

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.paths import PathLike
from bitextkit.evaluation.scores import Scores
from bitextkit.formats.tables.word_lists import read_dictionary
from bitextkit.results.lexicon import Lexicon
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.normalize import matching_key

WordPairsLike = Lexicon | Dictionary | PathLike
_Translations = dict[str, list[str]]


def _word_pairs(given: WordPairsLike, encoding: str | None) -> list[tuple[str, str]]:
    if isinstance(given, str | os.PathLike):
        given = read_dictionary(given, encoding=encoding)
    rows = [(entry.source, entry.target) for entry in given] if isinstance(given, Lexicon) else entries_of(given)
    return [(matching_key(source), matching_key(target)) for source, target in rows]


def _by_source(pairs: list[tuple[str, str]]) -> _Translations:
    translations: _Translations = {}
    for source, target in dict.fromkeys(pairs):
        translations.setdefault(source, []).append(target)
    return translations


def _hits(predicted: _Translations, gold: _Translations, rank: int) -> int:
    """Count the words that have a right translation among their first `rank`."""
    return sum(any(target in gold[word] for target in predicted[word][:rank]) for word in predicted.keys() & gold)


def evaluate_lexicon(
    predicted: WordPairsLike, gold: WordPairsLike, *, swapped: bool | None = None, encoding: str | None = None
) -> Scores:
    """Give precision at 1 and at 5 over the source words that both list, and the share of the gold's that those are.

    Each word's best translation must come first. Gold pairs of a word with itself are left out. A `swapped` gold
    has the target first; by default that is detected.
    """
    translations = _by_source(_word_pairs(predicted, encoding))
    pairs = [(source, target) for source, target in _word_pairs(gold, encoding) if source != target]
    if not pairs:
        raise BitextkitError("The gold has no pairs of different words. Give source<TAB>target on each line.")
    as_written = _by_source(pairs)
    turned = _by_source([(target, source) for source, target in pairs])
    if swapped is None and _hits(translations, turned, 1) > 2 * _hits(translations, as_written, 1):
        warn("The gold runs the other way, so it is read as target-source. --gold-order says so outright.")
        swapped = True
    right = turned if swapped else as_written
    judged = len(translations.keys() & right.keys())
    figures = {f"precision_at_{rank}": _hits(translations, right, rank) / max(judged, 1) for rank in (1, 5)}
    figures |= {"coverage": judged / len(right), "judged_words": judged, "source_words": len(translations)}
    return Scores(figures)
