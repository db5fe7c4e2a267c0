"""The recipes that translate and then search. Without the user's translation, they gloss word for word."""

import numpy as np

from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import unit_rows
from bitextkit.mining.methods import Survey
from bitextkit.mining.published import features as measures
from bitextkit.mining.published.classifiers import Verdicts, by_measure, svm
from bitextkit.mining.published.retrieval import bm25, paired, present, retrieve, tf_idf
from bitextkit.mining.published.training_data import Task

_MOST_UNEVEN = 1.5


def znlp(task: Task, method: Survey) -> Verdicts:
    """zNLP: an SVM on the search score, its rank, word overlap and lengths. Our index stands in for Solr."""
    words = present(task.counted(1, task.translation(0)))
    found = retrieve(task, 0, words, bm25(task, 1), method.candidates)
    pairs, ranks = (
        Candidates(found.queries, found.items),
        np.arange(len(found.queries)) - found.queries.searchsorted(found.queries),
    )
    shared = paired(words, present(task.counts[1]), pairs)
    overlaps = [shared / pile.text.ids.lengths[rows] for pile, rows in zip(task.piles, pairs, strict=True)]
    return svm(task, pairs, [np.log(found.scores), np.log1p(ranks), *overlaps, *measures.lengths(task, pairs)])


def karimi(task: Task, method: Survey) -> Verdicts:
    """The mean of both ways' similarities, less for uneven lengths. TF-IDF cosines stand in for Lucene's scores."""
    ways = [
        [tf_idf(task, 1 - n, counts) for counts in (task.counted(1 - n, task.translation(n)), task.counts[1 - n])]
        for n in (0, 1)
    ]
    pairs = Candidates.both_ways(*(retrieve(task, n, ways[n][0], ways[n][1], method.candidates) for n in (0, 1)))
    cosines = sum(paired(ways[n][0], ways[n][1], Candidates(pairs[n], pairs[1 - n])) for n in (0, 1)) / 2
    return by_measure(task, pairs, cosines / np.sqrt(measures.length_ratios(task, pairs)))


def mahata(task: Task, method: Survey) -> Verdicts:
    """The cosine of word counts, among sentences of similar length. An index finds those that are worth comparing."""
    translated, own = task.counted(1, task.translation(0)), task.counts[1]
    pairs = Candidates(*retrieve(task, 0, tf_idf(task, 1, translated), tf_idf(task, 1, own), method.candidates)[:2])
    pairs = pairs.take(measures.length_ratios(task, pairs) <= _MOST_UNEVEN)
    return by_measure(task, pairs, paired(unit_rows(translated), unit_rows(own), pairs))
