"""Running the word engine on the beads of the last alignment."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, ranges
from bitextkit.core.progress import show_progress
from bitextkit.lexical.model import TermLinks
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.path import Path
from bitextkit.text.vocabulary import EncodedText
from bitextkit.words.auto.backoff import Language
from bitextkit.words.auto.em import Counts, train
from bitextkit.words.blocks import cut_blocks
from bitextkit.words.counts import WordPairs
from bitextkit.words.training_corpus import Corpus

_LEAST_CONFIDENCE = 0.2
_LEAST_LINK = 0.05
_LARGE = 200_000  # Tokens.
_LONGEST_BEAD = 400
_MOST_TOKENS = 1_000_000


def links_between(
    texts: Sequence[Ragged], languages: Sequence[Language], listed: WordPairs, weights: Floats
) -> tuple[WordPairs, list[Ints]]:
    """Return the links of sentence pairs that have these `weights`, and each side's linked tokens."""
    start = Counts.none(languages[0], languages[1])
    start.listed = listed
    corpus = Corpus.of(*(EncodedText(language.words, text) for language, text in zip(languages, texts, strict=True)))
    with show_progress(False):
        parts, blocks = (
            train(corpus, start, large=len(texts[0].values) > _LARGE)[1]().parts,
            cut_blocks(texts[0], texts[1]),
        )
    counts, tokens = np.concatenate([part.counts for part in parts]), []
    kept = np.flatnonzero(counts > _LEAST_LINK)
    for n in (0, 1):
        firsts = np.cumsum([0, *(len(block[n].values) for block in blocks[:-1])])
        tokens.append(np.concatenate([part.cells[n] + first for part, first in zip(parts, firsts, strict=True)])[kept])
    source, target = (text.values[own] for text, own in zip(texts, tokens, strict=True))
    return WordPairs(source, target, counts[kept] * weights[texts[0].rows[tokens[0]]]), tokens


def learn_links(
    sides: Sides, languages: Sequence[Language], listed: WordPairs, path: Path, confidence: Floats
) -> TermLinks | None:
    """Return the links in the beads that may be right, or None if there are none."""
    starts = [side.text.offsets[path.points[:, n]] for n, side in enumerate(sides)]
    sizes = np.diff(starts, axis=1)
    beads = np.flatnonzero((confidence >= _LEAST_CONFIDENCE) & (sizes.min(0) > 0) & (sizes.max(0) <= _LONGEST_BEAD))
    beads = beads[:: 1 + int(sizes[0, beads].sum()) // _MOST_TOKENS]
    if not len(beads):
        return None
    texts = [Ragged(side.text.values, starts[n]).take(beads) for n, side in enumerate(sides)]
    pairs, tokens = links_between(texts, languages, listed, confidence[beads])
    source, target = (
        side.text.rows[ranges(starts[n][beads], texts[n].lengths)[tokens[n]]] for n, side in enumerate(sides)
    )
    first, second = (
        np.bincount(text.values, confidence[beads].repeat(text.lengths), len(side.units))
        for side, text in zip(sides, texts, strict=True)
    )
    return TermLinks(pairs, (source, target), (first, second))
