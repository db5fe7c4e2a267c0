"""Making a phrase table from parallel text."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.core.threads import use_threads
from bitextkit.phrases.anymalign import sampled_table
from bitextkit.phrases.external.merge import extract_in_pieces
from bitextkit.phrases.extraction import extract, ngrams_of
from bitextkit.phrases.long_pairs import emptied, without_skipped_pairs
from bitextkit.phrases.merging import merge_phrases
from bitextkit.phrases.pruning import pruned
from bitextkit.phrases.shared_vocabulary import SharedVocabulary, share_vocabulary
from bitextkit.results.bitext import BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import PhraseTable
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.resources import resources
from bitextkit.text.tokens import tokenize_all
from bitextkit.words.methods import Anymalign, WordMethod
from bitextkit.words.model import links_for
from bitextkit.words.tokenized_corpus import too_long, warn_of_long_pairs

MOST_WORDS = 20
_BYTES_BESIDE_TABLE = 500_000_000
_TABLE_BYTES_FOR_TOKEN = 300
LEAST_LINK = 0.2
"""Every unlinked word multiplies the phrases around it. Weaker links make a smaller table that is as good."""


def check_longest(longest: int) -> None:
    if not 1 <= longest <= MOST_WORDS:
        raise BitextkitError(f"The longest phrase must have 1 to {MOST_WORDS} words, not {longest}.")


def _check_words(texts: Sequence[TokenizedText]) -> None:
    if not np.all([text.ids.lengths for text in texts], axis=0).any():
        raise BitextkitError("There is no line with words on every side, so there are no phrases. Check the input.")


def _fits_in_memory(corpus: SharedVocabulary) -> bool:
    tokens = sum(side.sum() for side in corpus.frequencies)
    return _BYTES_BESIDE_TABLE + _TABLE_BYTES_FOR_TOKEN * tokens <= resources().memory


def build_phrases(
    bitext: BitextLike,
    links: Links | None = None,
    *,
    method: str | WordMethod = "auto",
    longest: int = 7,
    prune: bool | float = False,
    threads: int | None = None,
) -> PhraseTable:
    """Extract the phrase pairs that are consistent with the `links`, or with those that the `method` finds.

    `prune` drops the pairs that could have met by chance: True for those up to a pair seen just once, or a
    least -log p.
    """
    check_longest(longest)
    with use_threads(threads):
        links = links_for(as_bitext(bitext), links, method, LEAST_LINK)
        if len(links.shards()) > 1:
            corpus = share_vocabulary(links)
            if resources().executor or not _fits_in_memory(corpus):
                return extract_in_pieces(corpus, longest, prune)
            del corpus
        links = without_skipped_pairs(links)
        _check_words([links.source, links.target])
        ngrams = ngrams_of(links, longest)
        table = extract(links, ngrams)
        if not prune:
            return table
        return pruned(table, ngrams, None if prune is True else prune)


def _tokenize_languages(sides: Sequence[Sequence[str]], tokenized: bool) -> list[TokenizedText]:
    """A line that is too long in one language is left empty in all."""
    texts = [tokenize_all(side, tokenized=tokenized) for side in sides]
    long_lines = np.any([too_long((texts[0], text)) for text in texts[1:]], axis=0)
    if long_lines.any():
        warn_of_long_pairs((np.flatnonzero(long_lines) + 1).tolist())
    return [emptied(text, long_lines) for text in texts]


def sample_phrases(
    sides: Sequence[Sequence[str]],
    method: Anymalign | None = None,
    *,
    longest: int = 7,
    tokenized: bool = False,
    earlier: PhraseTable | None = None,
    threads: int | None = None,
) -> PhraseTable:
    """Make Anymalign's table from the lines of two or more languages, or add to an `earlier` one.

    Ctrl-C ends the sampling, and gives the table so far.
    """
    if len(sides) < 2 or len(set(map(len, sides))) > 1 or any(isinstance(side, str) for side in sides):
        raise BitextkitError(
            f"Give two or more languages with equally many lines, not {listed([f'{len(side):,}' for side in sides])}."
        )
    if earlier and len(earlier.sides) != len(sides):
        raise BitextkitError(f"The table has {len(earlier.sides)} languages but the corpus has {len(sides)}.")
    check_longest(longest)
    with use_threads(threads):
        texts = _tokenize_languages(sides, tokenized)
        _check_words(texts)
        earlier_count = int(earlier.counts.sum()) if earlier else 0
        table = sampled_table(texts, method or Anymalign(), longest, earlier_count)
        return merge_phrases([earlier, table]) if earlier else table
