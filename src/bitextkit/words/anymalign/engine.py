"""Word links from Anymalign's table, which Luo and Lepage left as future work.

Each entry's count is shared among its word pairs. A pair scores the geometric mean of its two translation
probabilities, and words are linked one to one, the best first and the nearer the diagonal the better.
"""

from collections.abc import Callable, Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, ranges
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.core.pair_index import PairIndex
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.anymalign.sampling import sample
from bitextkit.words.blocks import Block, Cells
from bitextkit.words.counts import WordPairs
from bitextkit.words.methods import Anymalign
from bitextkit.words.training_corpus import Corpus

_LONGEST = 3
_DIAGONAL = 4.0


def all_cells(starts: Sequence[Ints], lengths: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """Return the number, source token and target token for each pair of tokens in each pair of spans."""
    spans = np.arange(len(starts[0])).repeat(lengths[0])
    widths = lengths[1][spans]
    return spans.repeat(widths), ranges(starts[0], lengths[0]).repeat(widths), ranges(starts[1][spans], widths)


def _places(text: Ragged) -> Floats:
    return (np.arange(len(text.values)) + 0.5 - text.offsets[text.rows]) / text.lengths[text.rows]


class SampledEngine:
    threshold = 0.01

    def __init__(self, method: Anymalign, corpus: Corpus, listed: WordPairs) -> None:
        source, target = corpus.whole()
        _, counts, spans = sample([source, target], method, _LONGEST)
        entries, first, second = all_cells(*spans.T)
        shares = counts / spans[:, :, 1].prod(axis=1)
        pairs = WordPairs.merged(WordPairs(source.values[first], target.values[second], shares[entries]))
        totals = [np.bincount(words, pairs.counts)[words] for words in pairs[:2]]
        pairs = WordPairs.merged(pairs._replace(counts=pairs.counts / np.sqrt(totals[0] * totals[1])), listed)
        self._index, self._scores = PairIndex(), np.append(pairs.counts.clip(max=1), 0)
        self._index.add(pairs.source, pairs.target)
        self._ids = list(map(positions, corpus.words))

    def linker(self, words: tuple[Sequence[str], Sequence[str]]) -> Callable[..., tuple[Cells, Floats]]:
        known = list(map(look_up, words, self._ids))

        def link(block: Block) -> tuple[Cells, Floats]:
            _, source, target = all_cells([side.offsets[:-1] for side in block], [side.lengths for side in block])
            scores = self._scores[
                self._index.find(known[0][block.source.values][source], known[1][block.target.values][target])
            ]
            cells, scores = Candidates(source, target).take(scores > 0), scores[scores > 0]
            distances = np.abs(_places(block.source)[cells.source] - _places(block.target)[cells.target])
            chosen = np.sort(one_to_one(cells, scores * np.exp(-_DIAGONAL * distances)))
            return Cells(*cells.take(chosen)), scores[chosen]

        return link
