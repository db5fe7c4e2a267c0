"""Between a review's rows and a bitext, beads or documents."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bitextkit.formats.sides import with_document_names
from bitextkit.results.annotations.details import NO_DETAILS, Details, combined
from bitextkit.results.annotations.inline_codes import Formatted, joined
from bitextkit.results.beads import Beads, check_numbers
from bitextkit.results.bitext import CODE_KEYS, DETAIL_KEYS, GIVEN, NOT_GIVEN, SCORE_KEY, Bitext, runs_of_sentences
from bitextkit.results.document import Document, DocumentPair
from bitextkit.results.review import CorrectedBitext, Review, Row, Sentence, correction_of
from bitextkit.text.sentences import join_sentences, split_sentences


def side_text(sentences: Sequence[Sentence]) -> str:
    return join_sentences([sentence.text for sentence in sentences])


def _side_codes(sentences: Sequence[Sentence]) -> str:
    if not any(sentence.formatting for sentence in sentences):
        return ""
    return joined([sentence.formatted for sentence in sentences], side_text(sentences)).stored()


def _sentences(review: Review) -> Iterator[Sentence]:
    for row in review:
        yield from row.source
        yield from row.target


def _metadata(review: Review) -> dict[str, list[str]]:
    columns = {SCORE_KEY: [GIVEN if row.has_score(review.aligned) else NOT_GIVEN for row in review]}
    if any(sentence.formatting for sentence in _sentences(review)):
        columns |= {key: [_side_codes(row.sides[side]) for row in review] for side, key in enumerate(CODE_KEYS)}
    if any(any(sentence.unit) or any(sentence.variant) for sentence in _sentences(review)):
        for key, side in zip(DETAIL_KEYS, (None, 0, 1), strict=True):
            columns[key] = [row.details(side).stored() for row in review]
    return {key: column for key, column in columns.items() if any(column)}


def review_to_bitext(review: Review) -> Bitext:
    """Return a pair for each row, as it has been edited."""
    sources, targets = ([side_text(row.sides[side]) for row in review] for side in (0, 1))
    bitext = Bitext.from_lines(sources, targets, tokenized=review.tokenized)
    bitext.scores[:] = [row.probability for row in review]
    bitext = replace(bitext, metadata=_metadata(review))
    bitext = with_document_names(bitext, [[review.documents[row.document][side] for row in review] for side in (0, 1)])
    source_language, target_language = review.languages
    return replace(bitext, source_language=source_language, target_language=target_language)


def sentence_of(document: Document, number: int, text: str) -> Sentence:
    """Return a document's sentence with all that an aligner reads beside its text."""
    starts = document.paragraph_starts
    paragraph = bisect_left(starts, number)
    opens_paragraph = paragraph < len(starts) and bool(starts[paragraph] == number)
    time = None
    if len(document.times):
        start, end = map(float, document.times[number])
        time = (start, end) if math.isfinite(start + end) else None
    label = document.labels[number] if document.labels else ""
    translation = document.translation[number] if document.translation else ""
    formatted = document.formatted(number) if document.inline_codes else None
    formatting = formatted if formatted and formatted.codes else None
    return Sentence(
        number, text, None, None, opens_paragraph, time, label, translation, None, formatting, document.details
    )


def document_of(sentences: Sequence[Sentence], language: str | None) -> Document:
    """The reverse of `sentence_of`."""
    times = [sentence.time or (math.nan, math.nan) for sentence in sentences]
    labels = [sentence.label for sentence in sentences]
    translation = [sentence.translation for sentence in sentences]
    document = Document(
        [sentence.text for sentence in sentences],
        language=language,
        paragraph_starts=[number for number, sentence in enumerate(sentences) if sentence.opens_paragraph],
        times=times if any(sentence.time for sentence in sentences) else (),
        labels=labels if any(labels) else (),
        translation=translation if any(translation) else (),
        details=combined(sentence.unit for sentence in sentences),
    )
    if not any(sentence.formatting for sentence in sentences):
        return document
    return document.with_formatting([sentence.formatted for sentence in sentences])


def _rounded(score: float) -> float:
    return round(score, 4) if math.isfinite(score) else 0.0


def _side_of_document(document: Document, numbers: range, texts: Sequence[str], bead_text: str) -> list[Sentence]:
    sentences = [sentence_of(document, number, text) for number, text in zip(numbers, texts, strict=True)]
    if join_sentences(texts) == bead_text:
        return sentences
    # The bead's text was edited as a whole, so the first sentence gets all of it.
    first, *rest = sentences or [Sentence(None, "")]
    emptied = [sentence._replace(text="", original=sentence.text) for sentence in rest]
    formatting = joined([sentence.formatted for sentence in sentences], bead_text)
    return [first._replace(text=bead_text, original=first.text, formatting=formatting), *emptied]


def _rows_of_documents(bitext: Bitext) -> Iterator[Row]:
    source_runs, target_runs = (runs_of_sentences(bitext.documents, bitext.places, side) for side in (0, 1))
    last_correction = None
    beads = zip(bitext, source_runs, target_runs, bitext.details(), strict=True)
    for bead, source_texts, target_texts, details in beads:
        correction = correction_of(bitext, bead)
        if correction is None:
            pair = bitext.documents[bead.document]
            source = _side_of_document(pair.source, bead.source_indices, source_texts, bead.source)
            target = _side_of_document(pair.target, bead.target_indices, target_texts, bead.target)
            row = Row(source, target, _rounded(bead.score), bead.document)
        elif correction is not last_correction:
            row = correction._replace(document=bead.document)
        else:
            continue
        yield _with_details(row, details, NO_DETAILS, NO_DETAILS) if any(details) else row
        last_correction = correction


def _rows_of_lines(bitext: Bitext) -> Iterator[Row]:
    join = " ".join if bitext.tokenized else join_sentences
    counts = [0, 0]

    def numbered(formatted: Formatted, side: int) -> list[Sentence]:
        texts = split_sentences(formatted.text).sentences
        if join(texts) != formatted.text or (formatted.codes and not texts):
            texts = [formatted.text]  # Joining must give the text back.
        first = counts[side]
        counts[side] += len(texts)
        if not formatted.codes:
            return [Sentence(number, sentence) for number, sentence in enumerate(texts, first)]
        pieces = enumerate(formatted.cut_into(texts), first)
        return [Sentence(number, piece.text, formatting=piece if piece.codes else None) for number, piece in pieces]

    numbers: dict[tuple[str, str], int] = {}
    pairs = zip(bitext.formatted(0), bitext.formatted(1), bitext.scores.tolist(), bitext.document_names(), strict=True)
    for source, target, score, names in pairs:
        yield Row(numbered(source, 0), numbered(target, 1), _rounded(score), numbers.setdefault(names, len(numbers)))


def _with_details(row: Row, unit: Details, source: Details, target: Details) -> Row:
    """Each sentence carries them, wherever a person moves it."""
    return row._replace(
        source=[sentence._replace(unit=unit, variant=source) for sentence in row.source],
        target=[sentence._replace(unit=unit, variant=target) for sentence in row.target],
    )


def bitext_rows(bitext: Bitext) -> Iterator[Row]:
    """Sentences have their documents' numbers. Without documents, each side is split and counted through."""
    if bitext.documents:
        return _rows_of_documents(bitext)
    rows = _rows_of_lines(bitext)
    if bitext.metadata.keys().isdisjoint(DETAIL_KEYS):
        return rows
    return map(_with_details, rows, bitext.details(), bitext.details(0), bitext.details(1))


def names_of(pairs: Sequence[DocumentPair]) -> list[tuple[str, str]]:
    return [(source.name, target.name) for source, target in pairs]


def empty_review(bitext: Bitext) -> Review:
    return Review(
        rows=[],
        documents=names_of(bitext.documents) or list(dict.fromkeys(bitext.document_names())) or [("", "")],
        languages=(bitext.source_language, bitext.target_language),
        tokenized=bitext.tokenized,
        aligned=bool(bitext.documents),
        sittings=bitext.sittings if isinstance(bitext, CorrectedBitext) else (),
    )


def bitext_to_review(bitext: Bitext) -> Review:
    return replace(empty_review(bitext), rows=list(bitext_rows(bitext)))


def beads_to_review(beads: Beads, pair: DocumentPair) -> Review:
    """A sentence that no bead names gets a row of its own, before the row of the next sentence."""
    check_numbers(beads, pair)
    in_beads = [{number for bead in beads for number in bead.numbers(side)} for side in (0, 1)]
    skipped = [sorted(set(range(len(pair[side]))) - in_beads[side], reverse=True) for side in (0, 1)]
    rows = []

    def sentences(side: int, numbers: Sequence[int]) -> list[Sentence]:
        return [sentence_of(pair[side], number, pair[side][number]) for number in numbers]

    def add_skipped(side: int, before: int) -> None:
        while skipped[side] and skipped[side][-1] < before:
            alone = sentences(side, [skipped[side].pop()])
            rows.append(Row([], alone, 0) if side else Row(alone, [], 0))

    for bead in beads:
        for side in (0, 1):
            add_skipped(side, before=min(bead.numbers(side), default=0))
        score = float(bool(bead.source and bead.target)) if bead.score is None else bead.score
        rows.append(Row(sentences(0, bead.source), sentences(1, bead.target), score))
    for side in (0, 1):
        add_skipped(side, before=len(pair[side]))
    return Review(rows, names_of([pair]), (pair.source.language, pair.target.language))
