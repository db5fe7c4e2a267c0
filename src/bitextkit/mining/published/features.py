"""Features of candidates that the recipes share. Each function returns a list of columns."""

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from bitextkit.core.arrays import Bools, Floats, Ragged
from bitextkit.core.matching import Candidates
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.sparse import Matrix, matrix, scaled
from bitextkit.mining.corpus import NAME, NUMBER
from bitextkit.mining.published.retrieval import paired, present
from bitextkit.mining.published.training_data import Task
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.linking import link_words


def _smaller(first: Matrix, second: Matrix) -> Matrix:
    return first.minimum(second)


def length_ratios(task: Task, pairs: Candidates) -> Floats:
    """Return the longer over the shorter, allowing for the usual ratio."""
    source, target = (
        np.log(pile.lengths[rows]) - np.log(pile.lengths).mean() for pile, rows in zip(task.piles, pairs, strict=True)
    )
    return np.exp(np.abs(source - target))


def lengths(task: Task, pairs: Candidates) -> list[Floats]:
    source, target = (np.log(pile.text.ids.lengths[rows]) for pile, rows in zip(task.piles, pairs, strict=True))
    return [source, target, (source - target) ** 2, np.log(length_ratios(task, pairs))]


def overlaps(task: Task, pairs: Candidates, only: list[Bools] | None = None) -> list[Floats]:
    """The share of each side's words, or of `only` some, that have a translation on the other side."""
    columns = []
    for n in (0, 1):
        counts = scaled(task.counts[n], by_column=only[n]) if only else task.counts[n]
        translated = present(task.counts[1 - n] @ task.tables[1 - n])
        columns.append(
            paired(counts, translated, Candidates(pairs[n], pairs[1 - n])) / (counts.sum(axis=1)[pairs[n]] + 0.5)
        )
    return columns


def content_words(task: Task, pairs: Candidates) -> list[Floats]:
    shares = [(task.counts[n] @ task.content[n] / task.piles[n].text.ids.lengths)[pairs[n]] for n in (0, 1)]
    return [*overlaps(task, pairs, task.content), *shares, np.abs(shares[0] - shares[1])]


def shared_characters(task: Task, pairs: Candidates) -> list[Floats]:
    """The share of runs of one to four characters that both sentences have, in any script."""
    columns = []
    for size in (1, 2, 3, 4):
        counter = HashingVectorizer(
            analyzer="char", ngram_range=(size, size), norm=None, alternate_sign=False, dtype=np.float32
        )
        source, target = (task.counts[n] @ counter.transform(task.piles[n].text.words) for n in (0, 1))
        columns.append(
            paired(source, target, pairs, _smaller)
            / (source.sum(axis=1)[pairs.source] + target.sum(axis=1)[pairs.target] + 1)
        )
    return columns


def anchors(task: Task, pairs: Candidates) -> list[Floats]:
    """How many numbers, and how many names, stand on both sides and how many on one."""
    piles, columns = task.piles, []
    copies = task.counted(1, piles[0].text.ids.mapped(look_up(piles[0].text.words, positions(piles[1].text.words))))
    for kind in (NUMBER, NAME):
        shared = paired(copies, scaled(task.counts[1], by_column=piles[1].of_kind(kind)), pairs, _smaller)
        both = piles[0].makeup[pairs.source, kind] + piles[1].makeup[pairs.target, kind]
        columns += [np.log1p(shared), np.log1p(np.maximum(both - 2 * shared, 0))]
    return columns


def bleu(task: Task, pairs: Candidates) -> Floats:
    """Sentence BLEU of the source's translation against the target, with 1 added to the higher orders' counts."""
    words, sizes, total = [task.translation(0), task.piles[1].text.ids], [], 0.0
    grams = [text.values for text in words]
    for order in range(4):
        index = PairIndex()
        grams = [index.add(last + 1, np.roll(text.values, -order) + 1) for last, text in zip(grams, words, strict=True)]
        whole = [np.arange(len(text.values)) + order < text.offsets[text.rows + 1] for text in words]
        counts = [
            matrix(Ragged(ids, text.offsets).where(kept), len(index))
            for ids, text, kept in zip(grams, words, whole, strict=True)
        ]
        sizes.append(np.maximum(words[0].lengths[pairs.source] - order, 0))
        total += (
            np.log((paired(counts[0], counts[1], pairs, _smaller) + min(order, 1) + 1e-9) / (sizes[-1] + min(order, 1)))
            / 4
        )
    return np.exp(total + np.minimum(1 - words[1].lengths[pairs.target] / sizes[0], 0))


def _longest_runs(marked: Bools, text: Ragged) -> Floats:
    places = np.arange(len(marked))
    starts = np.maximum.accumulate(np.where(marked, text.offsets[text.rows] - 1, places))
    return np.maximum.reduceat(places - starts, text.offsets[:-1])


class Linked:
    """The candidates' word links, by the seed text's model."""

    def __init__(self, task: Task, pairs: Candidates) -> None:
        self._count = len(pairs.source)
        self.texts = [pile.text.ids.take(rows) for pile, rows in zip(task.piles, pairs, strict=True)]
        source, target = (
            TokenizedText([""] * self._count, pile.text.words, text)
            for pile, text in zip(task.piles, self.texts, strict=True)
        )
        links = link_words(
            task.model.engine, (source, target), task.model.stop_words, task.model.engine.threshold, None
        )
        self.rows, self.scores = links.cells.rows, links.scores
        self.tokens = [text.offsets[self.rows] + links.cells.values[:, n] for n, text in enumerate(self.texts)]
        self.places = [(links.cells.values[:, n] + 0.5) / text.lengths[self.rows] for n, text in enumerate(self.texts)]

    def sums(self, values: Floats | Bools) -> Floats:
        """Add up a value for each link."""
        return np.bincount(self.rows, values, self._count)

    def strength(self, wanted: list[Bools]) -> list[Floats]:
        """The scores of the links of some words, over the number of those words."""
        marks = [own.take(text.values) for own, text in zip(wanted, self.texts, strict=True)]
        return [
            self.sums(self.scores * own[tokens]) / (text.where(own).lengths + 1)
            for own, tokens, text in zip(marks, self.tokens, self.texts, strict=True)
        ]

    def features(self) -> list[Floats]:
        """Munteanu's: unlinked words, the top three fertilities, the longest linked and unlinked spans, the score."""
        columns = [self.sums(self.scores) / (self.texts[0].lengths + self.texts[1].lengths)]
        for text, tokens in zip(self.texts, self.tokens, strict=True):
            fertilities = np.bincount(tokens, minlength=len(text.values))
            unlinked, ranked = text.where(fertilities == 0).lengths, Ragged(fertilities, text.offsets).sorted().values
            columns += [np.log1p(unlinked), unlinked / text.lengths]
            columns += [ranked[np.maximum(text.offsets[1:] - rank, text.offsets[:-1])] for rank in (1, 2, 3)]
            columns += [_longest_runs(marked, text) / text.lengths for marked in (fertilities > 0, fertilities == 0)]
        return columns
