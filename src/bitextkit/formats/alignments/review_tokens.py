"""The tokens of a review's sentences, which are always those that the commands make."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from bitextkit.results.review import Review, Row, Sentence
from bitextkit.text.tokens import tokenize_all


def _covering(old: Sequence[str], new: Sequence[str]) -> list[range]:
    """Return, for each old token, the new ones that share letters with it. Both spell one text."""
    new_ends = list(accumulate(map(len, new)))
    old_spans = pairwise(accumulate(map(len, old), initial=0))
    return [range(bisect_right(new_ends, start), bisect_left(new_ends, end) + 1) for start, end in old_spans]


def links_in(row: Row, source: Sequence[str], target: Sequence[str]) -> list[tuple[int, int, bool]] | None:
    """Return a row's links counted in other tokens of the same text, or None if these spell another."""
    old_source, old_target = row.words(0), row.words(1)
    if "".join(old_source) != "".join(source) or "".join(old_target) != "".join(target):
        return None
    sources, targets = _covering(old_source, source), _covering(old_target, target)
    sure_links: dict[tuple[int, int], bool] = {}
    for old_i, old_j, sure in row.links:
        for i in sources[old_i]:
            for j in targets[old_j]:
                sure_links[i, j] = sure or sure_links.get((i, j), False)
    return [(i, j, sure) for (i, j), sure in sorted(sure_links.items())]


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
