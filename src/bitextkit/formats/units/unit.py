"""Between a bitext and the units of a translation memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from operator import itemgetter
from typing import Any

from bitextkit.formats.alignments.beads import NUMBER
from bitextkit.formats.sides import bitext_of
from bitextkit.results.annotations.inline_codes import Formatted, InlineCode
from bitextkit.results.bitext import CODE_KEYS, DETAIL_KEYS, DOCUMENT_KEYS, GIVEN, SCORE_KEY, Bitext

# Named tuples take too long to make. Details are in their stored form, which is empty for none.
Variant = tuple[str, str, float | None, Sequence[InlineCode], str]
"""A unit's text in one language, its document, any score of its own, its codes and its details."""
Unit = tuple[float | None, Sequence[Variant], str]
"""Its score if anybody has given one, its variants and its details."""

_NUMBER = re.compile(NUMBER)


def given_score(text: str | None) -> float | None:
    return float(text) if text and _NUMBER.fullmatch(text.strip()) else None


def variants_of(bitext: Bitext, side: int) -> Iterator[Variant]:
    texts = bitext.targets if side else bitext.sources
    documents = (names[side] for names in bitext.document_names())
    codes: Iterable[Sequence[InlineCode]] = repeat(())
    if bitext.has_formatting:
        codes = (formatted.codes for formatted in bitext.formatted(side))
    return zip(texts, documents, repeat(None), codes, bitext.stored_details(side), strict=False)


def units_of(bitext: Bitext) -> Iterator[Unit]:
    pairs = zip(variants_of(bitext, 0), variants_of(bitext, 1), strict=True)
    return zip(bitext.given_scores(), pairs, bitext.stored_details(), strict=True)


def _columns(rows: Sequence[Sequence[Any]], count: int) -> list[list[Any]]:
    return [list(map(itemgetter(column), rows)) for column in range(count)]


def bitext_of_units(units: Sequence[Unit], languages: Sequence[str | None]) -> Bitext:
    """Each unit has a source and a target."""
    scores, variants, details = _columns(units, 3)
    sides = [_columns(of_side, 5) for of_side in _columns(variants, 2)]
    given = [1.0 if score is None else score for score in scores]
    bitext = bitext_of(list(zip(sides[0][0], sides[1][0], given, strict=True)), languages)
    columns = {DETAIL_KEYS[0]: details}
    if scores.count(None) < len(scores):
        both = zip(bitext.scores.tolist(), scores, strict=True)
        columns = {SCORE_KEY: [GIVEN if kept == score and kept in (0, 1) else "" for kept, score in both], **columns}
    for side, (texts, documents, _, codes, side_details) in enumerate(sides):
        columns[DOCUMENT_KEYS[side]] = documents
        if any(codes):
            formatted = zip(texts, codes, strict=True)
            columns[CODE_KEYS[side]] = [Formatted(text, codes).stored() if codes else "" for text, codes in formatted]
        columns[DETAIL_KEYS[1 + side]] = side_details
    return replace(bitext, metadata={key: column for key, column in columns.items() if any(column)})
