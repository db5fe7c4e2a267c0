"""Bilingual word vectors from the seed text, and the recipe that averages them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import matrix, scaled, unit_rows
from bitextkit.mining import dense_retrieval as dense
from bitextkit.mining.methods import Bouamor
from bitextkit.mining.published import features as measures
from bitextkit.mining.published.classifiers import Verdicts, by_measure, check_examples, svm
from bitextkit.mining.published.retrieval import present
from bitextkit.mining.published.training_data import UNKNOWN, Task
from bitextkit.sentences.inputs.embeddings import centred
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions

_MOST_PAIRS = 50_000


class Embedded(NamedTuple):
    """One side, in the words of the seed text. Word 0 is any other word."""

    vectors: Floats
    seed: Ragged
    pile: Ragged

    def averages(self, text: Ragged) -> Floats:
        return centred(matrix(text, len(self.vectors)) @ self.vectors)


def embed(task: Task, dimensions: int) -> list[Embedded]:
    """Give words that occur in the same seed pairs like vectors, by cross-language LSI."""
    check_examples(task.answers[task.answers != UNKNOWN] >= 0)
    texts = [encode(tokenize_all(side[:_MOST_PAIRS])) for side in (task.seed.sources, task.seed.targets)]
    seeds = [Ragged(text.ids.values + 1, text.ids.offsets) for text in texts]
    counts = present(
        sparse.hstack([matrix(seed, len(text.words) + 1) for seed, text in zip(seeds, texts, strict=True)], "csr")
    )
    rarities = np.log(counts.shape[0] / (counts.sum(axis=0) + 1)).clip(0)
    _, _, axes = randomized_svd(unit_rows(scaled(counts, by_column=rarities)), dimensions, n_iter=2, random_state=0)
    vectors = np.split((axes.T * rarities[:, None]).astype(np.float32), [len(texts[0].words) + 1])
    return [
        Embedded(own, seed, pile.text.ids.mapped(look_up(pile.text.words, positions(text.words)) + 1))
        for own, seed, pile, text in zip(vectors, seeds, task.piles, texts, strict=True)
    ]


def by_vectors(task: Task, vectors: Sequence[Floats], count: int) -> tuple[Candidates, Floats]:
    """Return each source's nearest targets, and their cosines."""
    source, target = (replace(pile, vectors=own) for pile, own in zip(task.piles, vectors, strict=True))
    found = dense.neighbours((source, target), 0, count)
    return Candidates(found.queries, found.items), found.scores


def bouamor(task: Task, method: Bouamor) -> Verdicts:
    """H2. Word vectors come from LSI, not multivec. The SVM sees word overlap, names, numbers and lengths, as there
    are no taggers. The threshold on BLEU is learnt, not 50."""
    pairs, cosines = by_vectors(task, [side.averages(side.pile) for side in embed(task, 500)], method.candidates)
    if method.judge == "bleu":
        return by_measure(task, pairs, measures.bleu(task, pairs))
    kinds = measures.overlaps, measures.content_words, measures.anchors, measures.lengths
    return svm(task, pairs, [cosines, *(column for kind in kinds for column in kind(task, pairs))])
