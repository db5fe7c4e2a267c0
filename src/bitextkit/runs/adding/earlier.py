"""An earlier run, rebuilt from its folder. The files that it read may be gone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.formats.alignments.review_rows import document_of, side_text
from bitextkit.formats.bitexts.tsv import one_line
from bitextkit.formats.io.reading import read_lines
from bitextkit.results.bitext import Bead, Bitext
from bitextkit.results.document import Document, DocumentPair, Pairing, SetAside
from bitextkit.results.review import CorrectedBitext, Review, Row, Sentence
from bitextkit.results.scored_pairs import DELETED_IN_REVIEW, KEPT, LOW_SCORE, REASONS, REPEATED
from bitextkit.runs.folder import read_manifest, read_run
from bitextkit.runs.selection import NO_PARTNER

_Key = tuple[str, ...]
"""A pair's source, target, source document and target document, as leftover.tsv has them."""
# The other reasons can lapse: a repeat's twin may go, a threshold fall, and a correction be taken back.
_LASTING_REASONS = {
    reason: number for number, reason in enumerate(REASONS) if number not in (REPEATED, LOW_SCORE, DELETED_IN_REVIEW)
}


def _key_of(bead: Bead) -> _Key:
    return tuple(map(one_line, (bead.source, bead.target, bead.source_document, bead.target_document)))


def _document(rows: Sequence[Row], side: int, name: str, language: str | None) -> Document:
    """Return a document as it was read, without the edits that a person made."""
    by_number: dict[int, Sentence] = {}
    for sentence in (sentence for row in rows for sentence in row.sides[side]):
        if sentence.number is not None and (sentence.in_document or sentence.number not in by_number):
            by_number[sentence.number] = sentence._replace(text=sentence.in_document)
    sentences = [by_number.get(number, Sentence(number, "")) for number in range(max(by_number, default=-1) + 1)]
    return replace(document_of(sentences, language), name=name)


def _beads_of(rows: Sequence[Row], document: int) -> Iterator[tuple[list[int], Row, Row]]:
    """Yield each bead's place, the part of a row that it shows, and that row. A deleted row has one for each side."""
    reached = [0, 0]
    for row in rows:
        for shown in [row] if row.kept else [row._replace(target=[]), row._replace(source=[])]:
            if not any(shown.sides):
                continue
            place = [document]
            for side in (0, 1):
                numbers = shown.numbers(side)
                place += [min(numbers), max(numbers) + 1] if numbers else [reached[side]] * 2
                reached[side] = place[-1]
            yield place, shown, row


def _score(row: Row) -> float:
    if not row.kept:
        return 0.0
    return row.probability if row.decided or row.score is None else row.score


def _aligned(rows_of_pairs: Sequence[Sequence[Row]], pairs: Sequence[DocumentPair], review: Review) -> CorrectedBitext:
    beads = [bead for number, rows in enumerate(rows_of_pairs) for bead in _beads_of(rows, number)]
    sources, targets = ([side_text(shown.sides[side]) for _, shown, _ in beads] for side in (0, 1))
    scores = np.array([_score(row) for _, _, row in beads], np.float64)
    places = np.array([place for place, _, _ in beads], np.int32).reshape(-1, 5)
    bitext = CorrectedBitext(sources, targets, scores, places, pairs, *review.languages, sittings=review.sittings)
    corrections = {bitext.key_of(bitext[number]): row for number, (_, _, row) in enumerate(beads) if row.decided}
    return replace(bitext, corrections=corrections)


def _table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_lines(path, "utf-8")] if path.exists() else []


class Decisions(NamedTuple):
    """For each bead. The fields are named as the arguments of `select` are."""

    settled: Bools
    as_written: Bools
    earlier_junk: Ints


@dataclass(frozen=True)
class EarlierRun:
    manifest: dict[str, Any]
    pairing: Pairing
    aligned: CorrectedBitext
    in_corpus: Counter[_Key]
    corpus_texts: set[_Key]
    """The pairs as corpus.tsv has them, which may be without their bullets."""
    junk: dict[_Key, int]
    """The pairs that were cleaned away, with their reasons' positions in `REASONS`."""

    @property
    def origins(self) -> list[str]:
        """For each document pair, what `origins_of` gave. Version 1 has none."""
        return self.manifest.get("origins") or [""] * len(self.pairing)

    def decisions(self, aligned: Bitext) -> Decisions:
        """Return what the run made of those of these beads that it had."""
        unclaimed = self.in_corpus.copy()
        size = len(aligned)
        decisions = Decisions(np.zeros(size, bool), np.zeros(size, bool), np.full(size, KEPT, np.int8))
        for number, key in enumerate(map(_key_of, aligned)):
            if unclaimed[key] > 0:
                unclaimed[key] -= 1
                decisions.settled[number] = True
                decisions.as_written[number] = key[:2] in self.corpus_texts
            else:
                decisions.earlier_junk[number] = self.junk.get(key, KEPT)
        return decisions


class _Leftovers:
    """Sorts the rows of leftover.tsv into beads, the text of unpaired documents, and what readers set aside."""

    def __init__(self, rows: Sequence[list[str]], aligned: Bitext) -> None:
        self.other_beads = Counter(map(_key_of, aligned))
        self._unpaired: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
        self._set_aside: list[dict[str, list[SetAside]]] = [defaultdict(list), defaultdict(list)]
        for source, target, _, reason, *names in rows:
            side = 0 if source else 1
            if self.other_beads[source, target, *names] > 0:
                self.other_beads[source, target, *names] -= 1
            elif reason == NO_PARTNER:
                self._unpaired[side][names[side]].append(source or target)
            elif not (source and target):
                self._set_aside[side][names[side]].append(SetAside(source or target, reason))

    def with_set_aside(self, document: Document, side: int) -> Document:
        return replace(document, set_aside=self._set_aside[side].get(one_line(document.name), ()))

    def unpaired(self, side: int, language: str | None) -> list[Document]:
        documents = (Document(sentences, name, language=language) for name, sentences in self._unpaired[side].items())
        return [self.with_set_aside(document, side) for document in documents]


def read_earlier(folder: Path) -> EarlierRun:
    review = read_run(folder)
    manifest = read_manifest(folder) or {}
    rows_of_pairs: list[list[Row]] = [[] for _ in review.documents]
    for row in review:
        rows_of_pairs[row.document].append(row)
    pairs = [
        DocumentPair(*(_document(rows, side, names[side], review.languages[side]) for side in (0, 1)))
        for rows, names in zip(rows_of_pairs, review.documents, strict=True)
    ]
    aligned = _aligned(rows_of_pairs, pairs, review)
    leftover_rows = _table(folder / "leftover.tsv")
    if not (folder / "alignment.json").exists():  # Then the review holds the leftovers, without their documents.
        leftover_rows = [[*row[:4], "", ""] for row in leftover_rows]
    leftovers = _Leftovers(leftover_rows, aligned)
    pairs = [DocumentPair(*map(leftovers.with_set_aside, pair, (0, 1))) for pair in pairs]
    unpaired_source, unpaired_target = map(leftovers.unpaired, (0, 1), review.languages)
    pairing = Pairing(pairs, unpaired_source, unpaired_target, manifest.get("pairing_scores") or [1.0] * len(pairs))
    corpus_texts = {tuple(row[:2]) for row in _table(folder / "corpus.tsv")}
    in_corpus = leftovers.other_beads
    if not (folder / "leftover.tsv").exists():
        in_corpus = Counter(key for key in in_corpus if key[:2] in corpus_texts)
    junk = {
        (source, target, *names): _LASTING_REASONS[reason]
        for source, target, _, reason, *names in leftover_rows
        if reason in _LASTING_REASONS
    }
    return EarlierRun(manifest, pairing, aligned, in_corpus, corpus_texts, junk)
