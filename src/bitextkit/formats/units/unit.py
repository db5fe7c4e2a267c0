"""Between a bitext and the units of a translation memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat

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


def bitext_of_units(units: Sequence[Unit], languages: Sequence[str | None]) -> Bitext:
    """Each unit has a source and a target."""
    pairs = [(source[0], target[0], 1.0 if score is None else score) for score, (source, target), _ in units]
    bitext = bitext_of(pairs, languages)
    scores = zip(bitext.scores.tolist(), units, strict=True)
    columns = {
        SCORE_KEY: [GIVEN if score == given and score in (0, 1) else "" for score, (given, _, _) in scores],
        DETAIL_KEYS[0]: [details for _, _, details in units],
    }
    for side in (0, 1):
        variants = [variants[side] for _, variants, _ in units]
        columns[DOCUMENT_KEYS[side]] = [document for _, document, _, _, _ in variants]
        columns[CODE_KEYS[side]] = [
            Formatted(text, codes).stored() if codes else "" for text, _, _, codes, _ in variants
        ]
        columns[DETAIL_KEYS[1 + side]] = [details for _, _, _, _, details in variants]
    return replace(bitext, metadata={key: column for key, column in columns.items() if any(column)})
