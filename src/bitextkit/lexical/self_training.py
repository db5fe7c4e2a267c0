"""Self-training: the default word aligner is trained on the sentence pairs that an engine has found so far.

    count(link) = posterior(link) * weight(its sentence pair), for each link whose posterior is above 0.05

Moore (2002) likewise trains a lexicon on the sure pairs of a first pass. Here doubtful pairs count too, but for less.
"""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, offsets_of
from bitextkit.core.progress import show_progress
from bitextkit.text.vocabulary import EncodedText
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.auto.em import Counts, learn_links
from bitextkit.words.blocks import cut_blocks
from bitextkit.words.counts import WordPairs
from bitextkit.words.training_corpus import TrainingCorpus

_LEAST_POSTERIOR = 0.05
LARGE = 200_000  # Tokens.


def links_between(
    texts: Sequence[Ragged], vocabularies: Sequence[Vocabulary], dictionary_pairs: WordPairs, weights: Floats,
    thinned: bool = False,
) -> tuple[WordPairs, list[Ints]]:  # fmt: skip
    """Return the links of sentence pairs that have these `weights`, and each link's token in each side's text.

    Texts that were `thinned` out of long ones need only one round of training.
    """
    start = Counts.none(vocabularies[0], vocabularies[1])
    start.dictionary_pairs = dictionary_pairs
    corpus = TrainingCorpus.of(*(EncodedText(vocabularies[side].words, texts[side]) for side in (0, 1)))
    with show_progress(False):
        by_block = learn_links(corpus, start, large=len(texts[0].values) > LARGE, rough=thinned)
    blocks = cut_blocks(texts[0], texts[1])
    posteriors = np.concatenate([part.counts for part in by_block])
    kept = np.flatnonzero(posteriors > _LEAST_POSTERIOR)

    def linked_tokens(side: int) -> Ints:
        block_starts = offsets_of([len(block[side].values) for block in blocks])[:-1]
        tokens = [part.cells[side] + block_start for part, block_start in zip(by_block, block_starts, strict=True)]
        return np.concatenate(tokens)[kept]

    source_tokens, target_tokens = linked_tokens(0), linked_tokens(1)
    counts = posteriors[kept] * weights[texts[0].rows[source_tokens]]
    links = WordPairs(texts[0].values[source_tokens], texts[1].values[target_tokens], counts)
    return links, [source_tokens, target_tokens]
