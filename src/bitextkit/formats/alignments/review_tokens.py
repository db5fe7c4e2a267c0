"""The tokens of a review's sentences, which are those that the commands made when it was written or edited."""

from collections.abc import Sequence
from dataclasses import replace

from bitextkit.results.review import Review, Row, Sentence
from bitextkit.text.splitting.link_positions import recounted
from bitextkit.text.tokens import tokenize_all


def links_in(row: Row, source: Sequence[str], target: Sequence[str]) -> list[tuple[int, int, bool]] | None:
    """Return a row's links counted in other tokens of the same text, or None if these spell another."""
    return recounted(row.links, (row.words(0), row.words(1)), (source, target))


def _needs_tokens(sentence: Sentence) -> bool:
    """A browser cut what was typed in it, with word breaks that may differ. Parted links count in its tokens."""
    if sentence.tokens is None:
        return True
    return sentence.original is not None and not (sentence.traces and sentence.traces.get("links"))


def with_tokens(review: Review) -> Review:
    texts = [sentence.text for row in review.rows for side in row.sides for sentence in side if _needs_tokens(sentence)]
    if not texts:
        return review
    tokens = map(tokenize_all(texts, tokenized=review.tokenized).pieces, range(len(texts)))

    def filled(side: Sequence[Sentence]) -> list[Sentence]:
        return [sentence.with_tokens(next(tokens)) if _needs_tokens(sentence) else sentence for sentence in side]

    def tokenized(row: Row) -> Row:
        source, target, *other_fields = row
        new = Row._make([filled(source), filled(target), *other_fields])
        if not row.links or new == row:
            return new
        links = links_in(row, new.words(0), new.words(1))
        return row if links is None else new._replace(links=links)

    return replace(review, rows=list(map(tokenized, review.rows)))
