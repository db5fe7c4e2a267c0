"""Chu, Dabre and Kurohashi 2016: Munteanu's classifier, with four neural translation models' scores as features.

There is a model of words and one of characters for each direction. They are tiny GRUs with attention, learn from
the seed text rather than from a first round's pairs, and score only the best two candidates of each sentence.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.matching import Candidates, rivals
from bitextkit.mining.methods import Munteanu
from bitextkit.mining.published.classifiers import Verdicts, maximum_entropy
from bitextkit.mining.published.lexicon_based import filtered, munteanu_features
from bitextkit.mining.published.neural.training import apply, fit, padded, seeded
from bitextkit.mining.published.training_data import Task
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, number_rows

_WIDTH, _VOCABULARY, _LONGEST, _EPOCHS = 64, 2000, 100, 4


class _Translator(nn.Module):
    def __init__(self, sizes: Sequence[int]) -> None:
        super().__init__()
        self.words = nn.ModuleList(nn.Embedding(size, _WIDTH) for size in sizes)
        self.encoder, self.decoder = (nn.GRU(_WIDTH, _WIDTH, batch_first=True) for _ in "ed")
        self.output = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, sizes[1]))

    def forward(
        self, given: tuple[torch.Tensor, torch.Tensor], wanted: tuple[torch.Tensor, torch.Tensor]
    ) -> torch.Tensor:
        """Return each sentence's mean log-probability of a token."""
        words, (tokens, mask) = self.words[0](given[0]), wanted
        keys, _ = self.encoder(words)
        states, _ = self.decoder(self.words[1](nn.functional.pad(tokens[:, :-1], (1, 0))))
        context = nn.functional.scaled_dot_product_attention(states, keys, keys + words, given[1][:, None])
        losses = nn.functional.cross_entropy(
            self.output(torch.cat([states, context], 2)).flatten(0, 1), tokens.flatten(), reduction="none"
        )
        return -(losses.view_as(mask) * mask).sum(1) / mask.sum(1)


def _commonest(text: Ragged) -> Ragged:
    """Number the commonest tokens from 1, and call all others 0."""
    ranks = np.argsort(-np.bincount(text.values), kind="stable").argsort() + 1
    return text.mapped(ranks * (ranks < _VOCABULARY))


def _scores(texts: Sequence[Ragged], seeds: int, pairs: Candidates) -> Floats:
    """Each text has the seed sentences first. Return a score for the second given the first."""
    network = _Translator([int(text.values.max()) + 1 for text in texts])

    def score(*rows: Ints) -> torch.Tensor:
        return network(*(padded(text, own, _LONGEST) for text, own in zip(texts, rows, strict=True)))

    fit(network, lambda rows: -score(rows, rows).mean(), texts[1].lengths[:seeds], _EPOCHS)
    return apply(
        lambda rows: score(pairs.source[rows] + seeds, pairs.target[rows] + seeds),
        texts[1].lengths[pairs.target + seeds],
    )


def chu(task: Task, method: Munteanu) -> Verdicts:
    pairs = filtered(task, method)
    columns = munteanu_features(task, pairs)
    first = maximum_entropy(task, pairs, columns).scores.astype(np.float32)
    kept = first >= rivals(pairs.source, first, 2, 0)[:, -1]
    pairs, columns = pairs.take(kept), [column[kept] for column in columns]
    sides = [
        [*seed, *pile.sentences] for seed, pile in zip((task.seed.sources, task.seed.targets), task.piles, strict=True)
    ]
    words = [_commonest(encode(tokenize_all(side)).ids) for side in sides]
    characters = [_commonest(number_rows([text[:_LONGEST].lower() for text in side])[1]) for side in sides]
    with seeded():
        for texts in (words, characters):
            columns += [_scores(texts[::step], len(task.seed), Candidates(*pairs[::step])) for step in (1, -1)]
    return maximum_entropy(task, pairs, columns)
