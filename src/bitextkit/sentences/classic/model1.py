"""IBM Model 1 from the 1-1 beads of a first pass, and the word-for-word gloss that it gives."""

import numpy as np

from bitextkit.core.arrays import Ints, Ragged
from bitextkit.core.progress import show_progress
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.path import Path
from bitextkit.text.vocabulary import EncodedText, look_up, positions
from bitextkit.words.classic.em import Training
from bitextkit.words.counts import WordPairs
from bitextkit.words.training_corpus import TrainingCorpus

_ROUNDS = 4
_LONGEST = 150  # Terms.
_MOST_PAIRS = 10_000
# The association that makes a translation, and the one that outranks a term that is written the same.
_LEAST_ASSOCIATION = 0.08
_STRONG_ASSOCIATION = 0.3


def sure_pairs(path: Path, least: float) -> Ints:
    """Return the (source, target) sentences of the 1-1 beads with a posterior of at least `least`."""
    return path.points[:-1][path.one_to_one & (path.posteriors >= least)]


def training_text(sides: Sides, pairs: Ints) -> list[EncodedText]:
    """Return the terms of a sample of these sentence pairs."""
    lengths = np.array([sides[side].text.lengths[pairs[:, side]] for side in (SOURCE, TARGET)])
    pairs = pairs[(lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= _LONGEST)]
    pairs = pairs[:: 1 + len(pairs) // _MOST_PAIRS]
    return [EncodedText(sides[side].terms, sides[side].text.take(pairs[:, side])) for side in (SOURCE, TARGET)]


def train_model1(sides: Sides, pairs: Ints, dictionary: WordPairs) -> WordPairs:
    """Return the expected links of term pairs, with the target predicted from the source."""
    in_both_directions = dictionary._replace(counts=np.outer(dictionary.counts, [1, 1]))
    with show_progress(False):
        training = Training(TrainingCorpus.of(*training_text(sides, pairs)), in_both_directions)
    for _ in range(_ROUNDS):
        training.step("ibm1", sides=[TARGET])
    return WordPairs(*training.table, training.counts[TARGET].pairs)


def gloss(sides: Sides, pairs: WordPairs) -> Ragged:
    """Replace each source term by its best translation, or failing that by itself; -1 matches nothing."""
    source, target = sides
    glosses = look_up(source.terms, positions(target.terms))
    association = pairs.counts / np.sqrt(source.frequencies[pairs.source] * target.frequencies[pairs.target])
    least = np.where(glosses[pairs.source] < 0, _LEAST_ASSOCIATION, _STRONG_ASSOCIATION)
    # The strongest comes last, and so overwrites the others.
    order = np.argsort(association, kind="stable")
    order = order[(association > least)[order]]
    glosses[pairs.source[order]] = pairs.target[order]
    return source.text.mapped(glosses)
