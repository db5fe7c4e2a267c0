"""Leaving out the pairs that were too long to align."""

from dataclasses import replace

from bitextkit.core.arrays import Bools
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.words.tokenized_corpus import too_long


def skipped_pairs(links: Links) -> Bools:
    return too_long((links.source, links.target)) & (links.cells.lengths == 0)


def emptied(text: TokenizedText, sentences: Bools) -> TokenizedText:
    if not sentences.any():
        return text
    return replace(text, ids=text.ids.where(~sentences.repeat(text.ids.lengths)))


def without_skipped_pairs(links: Links) -> Links:
    """Take away their tokens, which would otherwise count as words without a translation."""
    skipped = skipped_pairs(links)
    if not skipped.any():
        return links
    return Links(emptied(links.source, skipped), emptied(links.target, skipped), links.cells, links.scores)
