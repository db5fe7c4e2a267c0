"""The recipes that translate and then search. Without the user's translation, they gloss word for word."""

import numpy as np

from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import Matrix, unit_rows
from bitextkit.mining.corpus import ScoredCandidates, token_counts
from bitextkit.mining.methods import Survey
from bitextkit.mining.published import features
from bitextkit.mining.published.classifiers import by_measure, svm
from bitextkit.mining.published.retrieval import binary, bm25, compare_rows, retrieve, seen_from, tf_idf
from bitextkit.mining.published.training_data import Task

_LARGEST_LENGTH_RATIO = 1.5


def _translated_counts(task: Task, side: int) -> Matrix:
    """This side's sentences by the other side's words."""
    return task.count_words(1 - side, task.translation(side))


def znlp(task: Task, method: Survey) -> ScoredCandidates:
    """zNLP: an SVM on the search score, its rank, word overlap and lengths. Our index stands in for Solr."""
    queries = binary(_translated_counts(task, 0))
    hits = retrieve(task, 0, queries, bm25(task, 1), method.candidates)
    pairs = Candidates(hits.queries, hits.items)
    ranks = np.arange(len(hits.queries)) - hits.queries.searchsorted(hits.queries)
    shared = compare_rows(queries, binary(task.counts[1]), pairs)
    overlaps = [shared / tokens for tokens in token_counts(task.corpora, pairs)]
    return svm(task, pairs, [np.log(hits.scores), np.log1p(ranks), *overlaps, *features.lengths(task, pairs)])


def karimi(task: Task, method: Survey) -> ScoredCandidates:
    """The mean of both ways' similarities, less for uneven lengths. TF-IDF cosines stand in for Lucene's scores."""
    queries = [tf_idf(task, 1 - side, _translated_counts(task, side)) for side in (0, 1)]
    items = [tf_idf(task, 1 - side, task.counts[1 - side]) for side in (0, 1)]
    hits = [retrieve(task, side, queries[side], items[side], method.candidates) for side in (0, 1)]
    pairs = Candidates.both_ways(*hits)
    forward, backward = (compare_rows(queries[side], items[side], seen_from(side, pairs)) for side in (0, 1))
    return by_measure(task, pairs, (forward + backward) / 2 / np.sqrt(features.length_ratios(task, pairs)))


def mahata(task: Task, method: Survey) -> ScoredCandidates:
    """The cosine of word counts, among sentences of similar length. An index finds those that are worth comparing."""
    sources, targets = _translated_counts(task, 0), task.counts[1]
    hits = retrieve(task, 0, tf_idf(task, 1, sources), tf_idf(task, 1, targets), method.candidates)
    pairs = Candidates(hits.queries, hits.items)
    pairs = pairs.take(features.length_ratios(task, pairs) <= _LARGEST_LENGTH_RATIO)
    return by_measure(task, pairs, compare_rows(unit_rows(sources), unit_rows(targets), pairs))
