"""The word links of a review's rows: a model's, those of a file, and those that a person has checked."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.read_links import lines_for_rows, matching_pairs, parse_links, read_link_file
from bitextkit.formats.alignments.review_tokens import with_tokens
from bitextkit.formats.io.reading import label
from bitextkit.results.bitext import Bitext
from bitextkit.results.links import Links
from bitextkit.results.review import Review, Row
from bitextkit.text.splitting.elision import has_apostrophe, in_counting
from bitextkit.text.splitting.link_positions import recounted
from bitextkit.words.blocks import MAX_TOKENS
from bitextkit.words.model import WordModel, links_for, train_words
from bitextkit.words.supplied_links import fitting_links
from bitextkit.words.tokenized_corpus import tokenize_sides

_RowLinks = Sequence[tuple[int, int, bool]]


def _tokenized(rows: Sequence[Row]) -> Bitext:
    sources, targets = ([" ".join(row.words(side)) for row in rows] for side in (0, 1))
    return Bitext.from_lines(sources, targets, tokenized=True)


def _can_link(row: Row) -> bool:
    return all(0 < len(row.words(side)) <= MAX_TOKENS for side in (0, 1))


def learn_from(review: Review) -> WordModel | None:
    """The rows must have their tokens."""
    rows = list(filter(_can_link, review.kept.rows))
    return train_words(_tokenized(rows)) if rows else None


def _needs_links(row: Row, anew: bool) -> bool:
    outdated = anew or not row.links or row.score is None or row.edited
    return outdated and not row.has_checked_links and _can_link(row)


def _for_model(rows: Sequence[Row], model: WordModel, tokenized: bool) -> Bitext:
    """Return the rows with their elided words as the model knows them."""
    bitext = _tokenized(rows)
    if tokenized or model.tokenized:
        return bitext

    def recut(text: str) -> str:
        return " ".join(in_counting(text.split(" "), model.joins_elisions)) if has_apostrophe(text) else text

    sources, targets = (list(map(recut, side)) for side in (bitext.sources, bitext.targets))
    return Bitext.from_lines(sources, targets, tokenized=True)


def links_for_row(row: Row, links: Links, pair: int) -> _RowLinks:
    """Return a pair's links, counted in the row's tokens."""
    cells = [(i, j, True) for i, j in links.cells[pair].tolist()]
    words = row.words(0), row.words(1)
    if (len(links.source.ids[pair]), len(links.target.ids[pair])) == tuple(map(len, words)):
        return cells
    return recounted(cells, (links.source.pieces(pair), links.target.pieces(pair)), words) or cells


def with_links(review: Review, model: WordModel | None, anew: bool = False) -> Review:
    """Link the words of the rows that have no links or were changed, or of all `anew`, unless they were checked."""
    rows = list(review.rows)
    due = [number for number, row in enumerate(rows) if _needs_links(row, anew)]
    if due:
        model = model or learn_from(review)
    if due and model:
        links = model.align_all(_for_model([rows[number] for number in due], model, review.tokenized))
        for pair, number in enumerate(due):
            rows[number] = rows[number]._replace(links=links_for_row(rows[number], links, pair))
    return replace(review, rows=rows)


def _links_from_file(review: Review, path: PathLike) -> list[_RowLinks]:
    """A file with tokens is matched by them, and any other by its lines."""
    name = label(path)
    file = read_link_file(path, pairs=len(review))
    if file.pair_keys is not None:
        positions = matching_pairs(file.pair_keys, review.rows)
        if all(position is None for position in positions):
            raise BitextkitError(f"{name} holds none of these pairs. Check the files, and --tokenized.")
    elif len(file.lines) == len(review):
        positions = list(range(len(review)))
    elif len(file.lines) == len(review.kept):
        lines_of_kept = iter(range(len(file.lines)))
        positions = [next(lines_of_kept) if row.kept else None for row in review]
    else:
        raise BitextkitError(
            f"{name} has {len(file.lines):,} lines but the corpus has {len(review):,}. They must match line by line."
        )
    if file.pair_keys is not None or len(file.lines) != len(review):
        parse_links(file.lines, name)  # An error must name the file's own line.
    wanted = [None if row.has_checked_links else position for row, position in zip(review, positions, strict=True)]
    lines = [line or "" for line in lines_for_rows(file, wanted, review.rows, name, review.tokenized)]
    bitext = _tokenized(review.rows)
    cells = fitting_links(lines, name, tokenize_sides(bitext.sources, bitext.targets, tokenized=True))
    sources, targets, are_sure = cells.values.T
    links = list(zip(sources.tolist(), targets.tolist(), are_sure.astype(bool).tolist(), strict=True))
    spans = pairwise(cells.offsets.tolist())
    return [
        row.links if position is None else links[start:stop]
        for row, position, (start, stop) in zip(review.rows, positions, spans, strict=True)
    ]


def with_given_links(review: Review, links: Links | PathLike) -> Review:
    """The links that a person has checked stay."""
    given: Sequence[_RowLinks]
    if isinstance(links, Links):
        links = links_for(_tokenized(review.rows), links)
        given = [links_for_row(row, links, pair) for pair, row in enumerate(review.rows)]
    else:
        given = _links_from_file(review, links)
    rows = [row if row.has_checked_links else row._replace(links=new) for row, new in zip(review, given, strict=True)]
    return replace(review, rows=rows)


def checked_links(review: Review) -> Links:
    """Return the sure links of the rows whose words a person has checked."""
    rows = list(filter(_can_link, with_tokens(review.checked)))
    if not rows:
        raise BitextkitError("No row of this review has checked word links. Correct some in the page's matrix first.")
    bitext = _tokenized(rows)
    cells = [[(i, j, 1.0) for i, j, sure in sorted(row.links) if sure] for row in rows]
    return Links.from_rows(*tokenize_sides(bitext.sources, bitext.targets, tokenized=True), cells)
