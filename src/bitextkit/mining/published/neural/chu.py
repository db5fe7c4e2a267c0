"""Chu, Dabre and Kurohashi 2016: Munteanu's classifier, with four neural translation models' scores as features.

There is a model of words and one of characters for each direction. They are tiny GRUs with attention, learn from
the seed text rather than from a first round's pairs, and score only the best two candidates of each sentence.
"""

import numpy as np
import torch
from torch import nn

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.matching import Candidates, runners_up_of
from bitextkit.mining.corpus import ScoredCandidates
from bitextkit.mining.methods import Munteanu
from bitextkit.mining.published.classifiers import maximum_entropy
from bitextkit.mining.published.lexicon_based import munteanu_features, overlap_filter
from bitextkit.mining.published.neural.training import PaddedBatch, fit, padded, predict, seeded
from bitextkit.mining.published.retrieval import seen_from
from bitextkit.mining.published.training_data import Task
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, number_rows

_WIDTH = 64
_VOCABULARY = 2000
_LONGEST = 100  # Words or characters.
_EPOCHS = 4
_RESCORED = 2


class _Translator(nn.Module):
    def __init__(self, input_vocabulary: int, output_vocabulary: int) -> None:
        super().__init__()
        self.input_embedding = nn.Embedding(input_vocabulary, _WIDTH)
        self.output_embedding = nn.Embedding(output_vocabulary, _WIDTH)
        self.encoder = nn.GRU(_WIDTH, _WIDTH, batch_first=True)
        self.decoder = nn.GRU(_WIDTH, _WIDTH, batch_first=True)
        self.output = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, output_vocabulary))

    def forward(self, inputs: PaddedBatch, outputs: PaddedBatch) -> torch.Tensor:
        """Return each output sentence's mean log-probability of a token."""
        embedded = self.input_embedding(inputs.tokens)
        keys, _ = self.encoder(embedded)
        previous_tokens = nn.functional.pad(outputs.tokens[:, :-1], (1, 0))
        states, _ = self.decoder(self.output_embedding(previous_tokens))
        context = nn.functional.scaled_dot_product_attention(states, keys, keys + embedded, inputs.mask[:, None])
        logits = self.output(torch.cat([states, context], 2))
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), outputs.tokens.flatten(), reduction="none")
        return -(losses.view_as(outputs.mask) * outputs.mask).sum(1) / outputs.mask.sum(1)


def _with_small_vocabulary(text: Ragged) -> Ragged:
    """Number the commonest tokens from 1, and call all others 0."""
    ranks = np.argsort(-np.bincount(text.values), kind="stable").argsort() + 1
    return text.mapped(ranks * (ranks < _VOCABULARY))


def _words(sentences: list[str]) -> Ragged:
    return encode(tokenize_all(sentences)).ids


def _characters(sentences: list[str]) -> Ragged:
    _, ids = number_rows([sentence[:_LONGEST].lower() for sentence in sentences])
    return ids


def _translation_scores(inputs: Ragged, outputs: Ragged, seed_count: int, pairs: Candidates) -> Floats:
    """Train a model on the seed sentences, which stand first in both texts, and score the candidates with it."""
    network = _Translator(int(inputs.values.max()) + 1, int(outputs.values.max()) + 1)

    def score(input_rows: Ints, output_rows: Ints) -> torch.Tensor:
        return network(padded(inputs, input_rows, _LONGEST), padded(outputs, output_rows, _LONGEST))

    fit(network, lambda rows: -score(rows, rows).mean(), outputs.lengths[:seed_count], _EPOCHS)
    input_rows, output_rows = pairs.source + seed_count, pairs.target + seed_count
    return predict(lambda batch: score(input_rows[batch], output_rows[batch]), outputs.lengths[output_rows])


def chu(task: Task, method: Munteanu) -> ScoredCandidates:
    pairs = overlap_filter(task, method)
    columns = munteanu_features(task, pairs)
    first_scores = maximum_entropy(task, pairs, columns).scores.astype(np.float32)
    among_best = first_scores >= runners_up_of(pairs.source, first_scores, _RESCORED, 0).min(axis=1)
    pairs = pairs.take(among_best)
    columns = [column[among_best] for column in columns]
    sentences = [*task.seed.sources, *task.corpora[0].sentences], [*task.seed.targets, *task.corpora[1].sentences]
    with seeded():
        for split in (_words, _characters):
            texts = [_with_small_vocabulary(split(side)) for side in sentences]
            for side, other in ((0, 1), (1, 0)):
                columns.append(_translation_scores(texts[side], texts[other], len(task.seed), seen_from(side, pairs)))
    return maximum_entropy(task, pairs, columns)
