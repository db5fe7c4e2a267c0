"""Getting a review's rows ready: their tokens and links, and aligning them again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, DocumentPair
from bitextkit.results.links import Links
from bitextkit.results.review import DELETED, Review, Row, Sentence
from bitextkit.sentences.align import align_pairs
from bitextkit.sentences.methods import AutoSentences
from bitextkit.text.tokens import tokenize_all
from bitextkit.words.blocks import MAX_TOKENS
from bitextkit.words.model import WordModel, links_for, train_words
from bitextkit.words.supplied_links import fitting_links, read_links_of
from bitextkit.words.tokenized_corpus import tokenize_sides


def with_tokens(review: Review) -> Review:
    texts = [own.text for row in review for side in row.sides for own in side if own.tokens is None]
    tokens = map(tokenize_all(texts, tokenized=review.tokenized).pieces, range(len(texts)))

    def filled(side: Sequence[Sentence]) -> list[Sentence]:
        return [Sentence(*own[:2], next(tokens), own.original) if own.tokens is None else own for own in side]

    return replace(review, rows=[Row(filled(row.source), filled(row.target), *row[2:]) for row in review])


def _words(side: Sequence[Sentence]) -> list[str]:
    return [token for sentence in side for token in sentence.tokens or ()]


def _tokenized(rows: Sequence[Row]) -> Bitext:
    sources, targets = ([" ".join(_words(row.sides[side])) for row in rows] for side in (0, 1))
    return Bitext.from_lines(sources, targets, tokenized=True)


def _can_link(row: Row) -> bool:
    return all(0 < len(_words(side)) <= MAX_TOKENS for side in row.sides)


def learn_from(review: Review) -> WordModel | None:
    """The rows must have their tokens."""
    rows = list(filter(_can_link, review.kept))
    return train_words(_tokenized(rows)) if rows else None


def with_links(review: Review, model: WordModel | None) -> Review:
    """Link the words of the rows that have no links or were changed, unless a person has checked them."""
    rows = list(review.rows)
    due = [n for n, row in enumerate(rows) if (row.score is None or not row.links) and not row.links_checked]
    if (due := [n for n in due if _can_link(rows[n])]) and (model := model or learn_from(review)):
        links = model.align_all(_tokenized([rows[n] for n in due]))
        for pair, number in enumerate(due):
            rows[number] = rows[number]._replace(links=[(i, j, True) for i, j, _ in links.scored_cells(pair)])
    return replace(review, rows=rows)


def with_given_links(review: Review, links: Links | PathLike) -> Review:
    bitext = _tokenized(review.rows)
    if isinstance(links, Links):
        cells = links_for(bitext, links).cells
        marked = [[(i, j, True) for i, j in cells[n].tolist()] for n in range(len(cells))]
    else:
        cells = fitting_links(
            read_links_of(links, len(bitext)),
            label(links),
            tokenize_sides(bitext.sources, bitext.targets, tokenized=True),
        )
        marked = [[(i, j, bool(sure)) for i, j, sure in cells[n].tolist()] for n in range(len(cells))]
    return replace(review, rows=[row._replace(links=own) for row, own in zip(review, marked, strict=True)])


def checked_links(review: Review) -> Links:
    """Return the sure links of the rows whose words a person has checked."""
    rows = [row for row in with_tokens(review.kept) if row.links_checked and _can_link(row)]
    if not rows:
        raise BitextkitError("No row of this review has checked word links. Correct some in the page's matrix first.")
    bitext = _tokenized(rows)
    cells = [[(i, j, 1.0) for i, j, sure in sorted(row.links) if sure] for row in rows]
    return Links.from_rows(*tokenize_sides(bitext.sources, bitext.targets, tokenized=True), cells)


def _in_reading_order(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Undo any moves. A typed sentence stays behind the one before it."""
    keys = [-1]
    for sentence in sentences:
        keys.append(keys[-1] if sentence.number is None else sentence.number)
    return [sentence for _, sentence in sorted(zip(keys[1:], sentences, strict=True), key=lambda pair: pair[0])]


def realigned(review: Review, model: WordModel | None) -> Review:
    """Align the sentences of the rows that a person has not touched again, with what the others teach."""
    stretches, pairs = [], []
    for (_, touched), group in groupby(review, lambda row: (row.document, bool(row.state) or row.score is None)):
        rows = list(group)
        for own in [[row] for row in rows] if touched else [rows]:
            sides = [_in_reading_order([one for row in own for one in row.sides[side]]) for side in (0, 1)]
            stretches.append((own[0], touched, sides))
            texts = [[sentence.text for sentence in side if own[0].state != DELETED] for side in sides]
            pairs.append(DocumentPair(*map(Document, texts)))
    found, rows = align_pairs(AutoSentences(), pairs, models=[model] if model else []).by_document(), []
    for (first, touched, (source, target)), beads in zip(stretches, found, strict=True):
        places = zip(beads.places.tolist(), beads.scores.tolist(), strict=True)
        rows += (
            [first] if touched else [Row(source[a:b], target[c:d], p, first.document) for (_, a, b, c, d), p in places]
        )
    return replace(review, rows=rows)
