"""Bilingual word vectors from the seed text by latent semantic indexing (LSI), and the recipe that averages them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import matrix, scaled, unit_rows
from bitextkit.mining.corpus import ScoredCandidates
from bitextkit.mining.dense_retrieval import nearest_neighbours
from bitextkit.mining.methods import Bouamor
from bitextkit.mining.published import features
from bitextkit.mining.published.classifiers import by_measure, check_examples, svm
from bitextkit.mining.published.retrieval import binary
from bitextkit.mining.published.training_data import Task
from bitextkit.sentences.inputs.embeddings import centred
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions

_MOST_PAIRS = 50_000
_BOUAMOR_DIMENSIONS = 500


class EmbeddedSide(NamedTuple):
    """One side, in the words of the seed text. Word 0 is any other word."""

    word_vectors: Floats
    seed: Ragged
    corpus: Ragged

    def sentence_vectors(self, text: Ragged) -> Floats:
        return centred(matrix(text, len(self.word_vectors)) @ self.word_vectors)


def embed(task: Task, dimensions: int) -> list[EmbeddedSide]:
    """Give words that occur in the same seed pairs like vectors, by cross-language LSI."""
    check_examples(task.answers[task.hidden] >= 0)
    texts = [encode(tokenize_all(side[:_MOST_PAIRS])) for side in (task.seed.sources, task.seed.targets)]
    seeds = [Ragged(text.ids.values + 1, text.ids.offsets) for text in texts]
    vocabulary_sizes = [len(text.words) + 1 for text in texts]
    pairs_by_words = binary(sparse.hstack(list(map(matrix, seeds, vocabulary_sizes)), "csr"))
    idf = np.log(len(seeds[0]) / (pairs_by_words.sum(axis=0) + 1)).clip(0)
    _, _, axes = randomized_svd(unit_rows(scaled(pairs_by_words, by_column=idf)), dimensions, n_iter=2, random_state=0)
    word_vectors = np.split((axes.T * idf[:, None]).astype(np.float32), [vocabulary_sizes[0]])
    sides = []
    for side, corpus in enumerate(task.corpora):
        seed_words = look_up(corpus.text.words, positions(texts[side].words)) + 1
        sides.append(EmbeddedSide(word_vectors[side], seeds[side], corpus.text.ids.mapped(seed_words)))
    return sides


def retrieve_by_vectors(task: Task, vectors: Sequence[Floats], count: int) -> ScoredCandidates:
    """Return each source's nearest targets, scored by their cosines."""
    source, target = (task.corpora[side].with_vectors(vectors[side]) for side in (0, 1))
    neighbours = nearest_neighbours((source, target), 0, count)
    return ScoredCandidates(Candidates(neighbours.queries, neighbours.items), neighbours.scores)


def bouamor(task: Task, method: Bouamor) -> ScoredCandidates:
    """H2. Word vectors come from LSI, not multivec. The SVM sees word overlap, names, numbers and lengths, as there
    are no taggers. The threshold on BLEU is learnt, not 50."""
    vectors = [side.sentence_vectors(side.corpus) for side in embed(task, _BOUAMOR_DIMENSIONS)]
    pairs, cosines = retrieve_by_vectors(task, vectors, method.candidates)
    if method.judge == "bleu":
        return by_measure(task, pairs, features.bleu(task, pairs))
    columns = [
        cosines,
        *features.overlaps(task, pairs),
        *features.content_words(task, pairs),
        *features.numbers_and_names(task, pairs),
        *features.lengths(task, pairs),
    ]
    return svm(task, pairs, columns)
