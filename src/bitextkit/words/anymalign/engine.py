"""Word links from Anymalign's table, which Luo and Lepage left as future work.

Each entry's count is shared among its word pairs. A pair scores the geometric mean of its two translation
probabilities, and words are linked one to one, the best first and the nearer the diagonal the better.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, ranges
from bitextkit.core.errors import BitextkitError
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.core.pair_index import PairIndex
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.anymalign.sampling import sample
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.counts import WordPairs
from bitextkit.words.linking import BlockEngine, Linker
from bitextkit.words.methods import Anymalign
from bitextkit.words.protocol import NOTHING_TO_LEARN, TrainingData, Vocabularies

_LONGEST_PHRASE = 3
_DIAGONAL_TENSION = 4.0


def all_cells(starts: Sequence[Ints], lengths: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """Return the number, source token and target token for each pair of tokens in each pair of spans."""
    spans = np.arange(len(starts[0])).repeat(lengths[0])
    widths = lengths[1][spans]
    return spans.repeat(widths), ranges(starts[0], lengths[0]).repeat(widths), ranges(starts[1][spans], widths)


def _relative_positions(text: Ragged) -> Floats:
    return (np.arange(len(text.values)) + 0.5 - text.offsets[text.rows]) / text.lengths[text.rows]


class SampledEngine(BlockEngine):
    threshold = 0.01

    def __init__(self, words: Vocabularies, scored_pairs: WordPairs) -> None:
        self._ids = list(map(positions, words))
        self._index = PairIndex()
        self._index.add(scored_pairs.source, scored_pairs.target)
        self._scores = np.append(scored_pairs.counts.clip(max=1), 0)  # The last serves the unknown pair, -1.

    @classmethod
    def fit(cls, method: Anymalign, data: TrainingData) -> Self:
        corpus, dictionary_pairs = data.numbered()
        if not corpus.frequencies[0].any():
            raise BitextkitError(NOTHING_TO_LEARN)
        source, target = corpus.whole()
        samples = sample([source, target], method, _LONGEST_PHRASE)
        starts, lengths = samples.spans.T
        entries, source_tokens, target_tokens = all_cells(starts, lengths)
        shares = samples.counts / lengths.prod(axis=0)
        pairs = WordPairs.merged(WordPairs(source.values[source_tokens], target.values[target_tokens], shares[entries]))
        source_totals, target_totals = (
            np.bincount(words, pairs.counts)[words] for words in (pairs.source, pairs.target)
        )
        scored_pairs = pairs._replace(counts=pairs.counts / np.sqrt(source_totals * target_totals))
        return cls(corpus.words, WordPairs.merged(scored_pairs, dictionary_pairs))

    def linker(self, words: Vocabularies) -> Linker:
        source_ids, target_ids = map(look_up, words, self._ids)

        def link(block: Block) -> tuple[Cells, Floats]:
            _, source, target = all_cells([side.offsets[:-1] for side in block], [side.lengths for side in block])
            slots = self._index.find(source_ids[block.source.values][source], target_ids[block.target.values][target])
            scores = self._scores[slots]
            cells = Candidates(source, target).take(scores > 0)
            scores = scores[scores > 0]
            distances = np.abs(
                _relative_positions(block.source)[cells.source] - _relative_positions(block.target)[cells.target]
            )
            chosen = np.sort(one_to_one(cells, scores * np.exp(-_DIAGONAL_TENSION * distances)))
            return Cells(*cells.take(chosen)), scores[chosen]

        return link
