"""A person's corrections in a run: they carry over from one run to the next, and outrank the word model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from bitextkit.core.errors import counted, warn
from bitextkit.formats.alignments.review_json import read_review
from bitextkit.formats.alignments.review_rows import names_of
from bitextkit.formats.alignments.review_tokens import links_in
from bitextkit.results.beads import groups_that_share
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import DocumentPair, Pairing
from bitextkit.results.links import Links
from bitextkit.results.review import CorrectedBitext, Review, Row, correction_of
from bitextkit.runs.folder import UNPLACED, holds_corrections, read_run
from bitextkit.sentences.corrections import Fixed, Placed, cut_to_fit, describe_unplaced, lines_of, place, place_given
from bitextkit.sharding.spill import Lazy


def _not_continued(earlier: Review, fixed: Fixed | None) -> Review:
    """Leave out the documents in which `fixed` goes on from the earlier work: what it lacks was taken back."""
    if not isinstance(fixed, Review) or not set(earlier.sittings) <= set(fixed.sittings):
        return earlier
    covered = {fixed.documents[row.document] for row in fixed}
    return replace(earlier, rows=[row for row in earlier if earlier.documents[row.document] not in covered])


def _not_overruled(older: Sequence[Row], newer: Sequence[Row]) -> list[Row]:
    """The pieces of a cut sentence stay or go together."""
    taken = {line for row in newer for line in lines_of(row)}
    groups = ([older[position] for position in group] for group in groups_that_share(map(lines_of, older)))
    return [row for group in groups if all(taken.isdisjoint(lines_of(row)) for row in group) for row in group]


def _joined(reviews: Sequence[Review]) -> Review:
    """Return the rows of several reviews in one. A row that several have is taken once."""
    documents: list[tuple[str, str]] = []
    rows = []
    seen = set()
    for review in reviews:
        for row in review:
            key = review.documents[row.document], row.numbers(0), row.numbers(1), repr(row.words(0) + row.words(1))
            if key not in seen:
                seen.add(key)
                rows.append(row._replace(document=len(documents) + row.document))
        documents += review.documents
    used = {document: number for number, document in enumerate(dict.fromkeys(row.document for row in rows))}
    rows = [row._replace(document=used[row.document]) for row in rows]
    return Review(rows, [documents[document] for document in used])


def gather_corrections(fixed: Fixed | None, folder: Path, pairing: Pairing) -> tuple[Pairing, Placed | None]:
    """Return the `fixed` rows, and those of the folder's last run that they do not overrule.

    Before them come the documents, cut to fit, whose sentences they count.
    """
    earlier = [_not_continued(read_run(folder), fixed)] if holds_corrections(folder) else []
    if (folder / UNPLACED).exists():
        earlier.append(read_review(folder / UNPLACED, encoding="utf-8"))
    pairs = pairing.pairs
    for review in earlier if fixed is None else [fixed, *earlier]:
        pairs = cut_to_fit(review, pairs)
    return replace(pairing, pairs=pairs), _place_all(fixed, earlier, folder, pairs)


def _place_all(
    fixed: Fixed | None, earlier: Sequence[Review], folder: Path, pairs: Sequence[DocumentPair]
) -> Placed | None:
    rounds = []
    if fixed is not None:
        given = place_given(fixed, pairs)
        # A review that no page saved is named by its rows.
        rounds.append(replace(given, sittings=given.sittings or [sha256(repr(given.rows).encode()).hexdigest()[:16]]))
    rounds += [place(review, pairs) for review in earlier]
    if not rounds:
        return None
    rows: list[Row] = []
    for placed in rounds:
        rows += _not_overruled(placed.rows, rows)
    carried_over = len(rows) - (0 if fixed is None else len(rounds[0]))
    if carried_over:
        warn(f"Kept {counted(carried_over, 'corrected row')} from the last run. To start afresh, use a new folder.")
    unplaced = _joined([placed.unplaced for placed in rounds if placed.unplaced])
    if unplaced:
        warn(f"{describe_unplaced(unplaced)} They wait in {folder / UNPLACED}, where the next run looks again.")
    sittings = sorted({sitting for placed in rounds for sitting in placed.sittings})
    return Placed(rows, names_of(pairs), sittings=sittings, unplaced=unplaced)


def shard_with_checked(shard: Lazy[Links], checked: Mapping[int, Row]) -> Links:
    links = shard()
    if not checked:
        return links
    cells = [links.scored_cells(pair) for pair in range(len(links))]
    for pair, row in checked.items():
        fitted = links_in(row, links.source.pieces(pair), links.target.pieces(pair))
        if fitted is not None:
            cells[pair] = [(i, j, 1.0) for i, j, sure in fitted if sure]
    revised = Links.from_rows(links.source, links.target, cells)
    return replace(revised, scores=revised.scores.astype(links.scores.dtype))


def with_checked_links(links: Links, corpus: Bitext) -> Links:
    """Put the sure links of the checked rows in the place of the model's."""
    if not isinstance(corpus, CorrectedBitext) or not any(row.links_checked for row in corpus.corrections.values()):
        return links
    corrections = enumerate(correction_of(corpus, bead) for bead in corpus)
    checked = {pair: row for pair, row in corrections if row and row.links_checked}
    shards = []
    sizes: list[int] = []
    for shard in links.shards():
        first = sum(sizes)
        sizes.append(len(shard()))
        rows = {pair - first: row for pair, row in checked.items() if 0 <= pair - first < sizes[-1]}
        shards.append(partial(shard_with_checked, shard, rows))
    return Links.of_shards(shards, sizes)
