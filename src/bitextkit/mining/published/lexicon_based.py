"""The recipes that rest on a word lexicon. All retrieve their candidates, where the papers may try all pairs."""

import numpy as np
from scipy import sparse

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.matching import Candidates, rivals
from bitextkit.core.sparse import Matrix, matrix, scaled
from bitextkit.mining.corpus import MARK, NAME, NUMBER, STEM
from bitextkit.mining.methods import Munteanu, Survey
from bitextkit.mining.published import features as measures
from bitextkit.mining.published.classifiers import Verdicts, by_measure, maximum_entropy
from bitextkit.mining.published.retrieval import by_lexicon, paired, present
from bitextkit.mining.published.training_data import Task
from bitextkit.text.vocabulary import look_up, positions

_MOST_UNEVEN = 2.0
_TRANSLATIONS = 4
_STEEPNESS = 250
_EDGE = 0.15


def filtered(task: Task, method: Munteanu) -> Candidates:
    pairs = by_lexicon(task, method.candidates)
    return pairs.take(
        (measures.length_ratios(task, pairs) <= _MOST_UNEVEN)
        & (np.minimum(*measures.overlaps(task, pairs)) >= method.least_overlap)
    )


def munteanu_features(task: Task, pairs: Candidates) -> list[Floats]:
    kinds = measures.lengths, measures.overlaps, measures.content_words, measures.shared_characters
    return [*(column for kind in kinds for column in kind(task, pairs)), *measures.Linked(task, pairs).features()]


def munteanu(task: Task, method: Munteanu) -> Verdicts:
    """Munteanu and Marcu 2005, with the features of Chu, Nakazawa and Kurohashi 2014.

    The filter asks for a quarter of the words, not half. Links come from our word engine, not from five IBM 1
    alignments. Shared characters are any script's, and content words are all but the commonest.
    """
    pairs = filtered(task, method)
    return maximum_entropy(task, pairs, munteanu_features(task, pairs))


def _translation_sets(task: Task, side: int) -> Matrix:
    """Sentences by the other side's words: each word's best few translations, and names and numbers as they are."""
    table, pile = task.tables[side].tocoo(), task.piles[side]
    best = table.data >= rivals(table.row, table.data, _TRANSLATIONS, 0)[:, -1]
    copies = np.where(
        pile.of_kind(NAME, NUMBER), look_up(pile.text.words, positions(task.piles[1 - side].text.words)), -1
    )
    table = sparse.csr_array((table.data[best], (table.row[best], table.col[best])), table.shape)
    return task.counts[side] @ table + task.counted(1 - side, pile.text.ids.mapped(copies))


def stacc(task: Task, method: Survey) -> Verdicts:
    """Weighted STACC. Words match by their first four letters, in place of any long enough common prefix."""
    pairs, similarity = by_lexicon(task, method.candidates), 0.0
    for side in (0, 1):
        other = task.piles[1 - side]
        stems = matrix(Ragged(other.views[:, STEM], np.arange(len(other.kinds) + 1)), len(other.units.units))
        weights = np.exp(-np.sqrt(_STEEPNESS * (other.text.frequencies @ stems) / len(other.text.ids.values)))
        translated, own = (present(words @ stems) for words in (_translation_sets(task, side), task.counts[1 - side]))
        shared = paired(scaled(translated, by_column=weights), own, Candidates(pairs[side], pairs[1 - side]))
        similarity += (
            shared / ((translated @ weights)[pairs[side]] + (own @ weights)[pairs[1 - side]] - shared + 1e-9) / 2
        )
    return by_measure(task, pairs, np.asarray(similarity))


def lexacc(task: Task, method: Survey) -> Verdicts:
    """LEXACC: the strength of content and of function words, obliqueness, linked ends and the same last mark.

    Links come from our word engine, not from competitive linking. Obliqueness is nearness to the diagonal.
    """
    pairs = by_lexicon(task, method.candidates)
    pairs = pairs.take(measures.length_ratios(task, pairs) <= _MOST_UNEVEN)
    links = measures.Linked(task, pairs)
    function_words = [~content & ~pile.of_kind(MARK) for content, pile in zip(task.content, task.piles, strict=True)]
    content = task.content[0][links.texts[0].values[links.tokens[0]]]
    oblique = links.sums(content * (1 - 3 * np.abs(links.places[0] - links.places[1]))) / (links.sums(content) + 3)
    ends = [
        links.sums(content & near) > 0
        for near in (np.maximum(*links.places) < _EDGE, np.minimum(*links.places) > 1 - _EDGE)
    ]
    same_mark = task.piles[0].endings[pairs.source] == task.piles[1].endings[pairs.target]
    return maximum_entropy(
        task,
        pairs,
        [*links.strength(task.content), *links.strength(function_words), oblique, ends[0] & ends[1], same_mark],
    )
