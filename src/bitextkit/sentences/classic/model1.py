"""IBM Model 1 from the 1-1 beads of a first pass, and the word-for-word gloss that it gives."""

import numpy as np

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.core.progress import show_progress
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.path import Path
from bitextkit.text.vocabulary import EncodedText, look_up, positions
from bitextkit.words.classic.em import Training
from bitextkit.words.counts import WordPairs
from bitextkit.words.training_corpus import Corpus

_ROUNDS = 4
_LONGEST = 150
_MOST_PAIRS = 10_000


def sure_pairs(path: Path, least: float) -> Ints:
    """Return the (source, target) sentences of the 1-1 beads with a posterior of at least `least`."""
    return path.points[:-1][(path.sizes == 1).all(axis=1) & (path.posteriors >= least)]


def training_text(sides: Sides, pairs: Ints) -> list[EncodedText]:
    """Return the units of a sample of these sentence pairs."""
    lengths = np.array([side.text.lengths[pairs[:, n]] for n, side in enumerate(sides)])
    pairs = pairs[(lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= _LONGEST)]
    pairs = pairs[:: 1 + len(pairs) // _MOST_PAIRS]
    return [EncodedText(side.units, side.text.take(pairs[:, n])) for n, side in enumerate(sides)]


def model_one(sides: Sides, pairs: Ints, known: WordPairs) -> WordPairs:
    """Return the expected links of unit pairs, with the target predicted from the source."""
    with show_progress(False):
        training = Training(
            Corpus.of(*training_text(sides, pairs)), known._replace(counts=np.outer(known.counts, [1, 1]))
        )
    for _ in range(_ROUNDS):
        training.step("ibm1", sides=[1])
    return WordPairs(*training.table, training.counts[1].pairs)


def gloss(sides: Sides, pairs: WordPairs) -> Ragged:
    """Replace each source unit by its best translation, or failing that by itself; -1 matches nothing."""
    source, target = sides
    best = look_up(source.units, positions(target.units))
    merit = pairs.counts / np.sqrt(source.frequencies[pairs.source] * target.frequencies[pairs.target])
    order = np.argsort(merit, kind="stable")
    order = order[(merit[order] > 0.08) & (best[pairs.source[order]] < 0) | (merit[order] > 0.3)]
    best[pairs.source[order]] = pairs.target[order]
    return source.text.mapped(best)
