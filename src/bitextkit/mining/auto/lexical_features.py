"""How well the words of one sentence explain those of a candidate, in each view and in their order."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, batches
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map
from bitextkit.lexical.model import Rows, TranslationRatios
from bitextkit.mining.corpus import MARK, NAME, NUMBER, VIEWS, Corpus

(
    RATIO, AGAINST, EXPECTED, FOUND, STRONG, IN_ORDER, ASTRAY, LONGEST_MISS, NAMES_MISSED, NUMBERS_MISSED,
    NAMES_FOUND, MARKS_MISSED, RARE, _BY_VIEW,
) = range(14)  # fmt: skip
"""Columns: the log-likelihood ratio, and its negative terms alone; the words that the lexicon could explain, that
it does, and that it does strongly; those whose partners follow each other; their distance from the diagonal; the
longest unexplained stretch; counts by kind of word; the ratio of rare words alone; and then that of each view."""
COLUMNS = _BY_VIEW + VIEWS
_TOKENS_AT_ONCE = 20_000


class Text(NamedTuple):
    """A pile, as the kernel needs it."""

    offsets: Ints
    units: Ints
    """Tokens by views."""
    items: Ints
    """The place of each of those in the bags."""
    kinds: Ints

    @classmethod
    def of(cls, pile: Corpus) -> "Text":
        text = pile.units.text
        items = pile.units.items_of(text.rows, text.values).astype(np.uint32).reshape(-1, VIEWS)
        return cls(
            pile.text.ids.offsets,
            text.values.view(np.uint32).reshape(-1, VIEWS),
            items,
            pile.kinds.take(pile.text.ids.values),
        )


@inline
def _spread(
    given: Text, sentence: int, translations: Rows, own: Rows, seen: Ints, table: Floats, keep: np.float32
) -> None:
    """Fill `table` with each unit's ratio, its best giver's share, and that giver's position; or clear it."""
    first = given.offsets[sentence]
    stamp = 2 * sentence + 1 + (keep == 0)
    for token in range(first, given.offsets[sentence + 1]):
        for view in range(VIEWS):
            giver = given.units[token, view]
            if seen[giver] != stamp:
                seen[giver] = stamp
                for n in range(np.uint64(translations.offsets[giver]), np.uint64(translations.offsets[giver + 1])):
                    unit, amount = translations.units[n], translations.amounts[n]
                    table[unit, 2] = token - first if amount > table[unit, 1] else table[unit, 2]
                    table[unit, 0], table[unit, 1] = (
                        (table[unit, 0] + amount) * keep,
                        max(table[unit, 1], amount) * keep,
                    )
    for n in range(own.offsets[sentence], own.offsets[sentence + 1]):
        table[own.units[n], 0] = max(table[own.units[n], 0] - own.amounts[n], np.float32(0)) * keep


@inline
def _judge(
    text: Text, sentence: int, floors: Floats, table: Floats, size: int, products: Floats, out: Floats, row: int
) -> None:
    first, stop = text.offsets[sentence], text.offsets[sentence + 1]
    scale, last, miss = np.float32(1 / (VIEWS * (size + 2))), np.float32(-1), 0.0
    for view in range(VIEWS):
        products[view] = 1.0
    for token in range(first, stop):
        floor, total, best, place = np.float32(1), np.float32(0), np.float32(0), np.float32(0)
        for view in range(VIEWS):
            unit, own_floor = text.units[token, view], floors[text.items[token, view]]
            ratio = table[unit, 0] * scale
            products[view] = min(max(products[view] * (own_floor + ratio), 1e-250), 1e250)
            floor, total = min(floor, own_floor), total + ratio
            best, place = (ratio, table[unit, 2]) if ratio > best else (best, place)
        gain = np.log(floor + total / VIEWS + best / 4)
        found, kind = best / (best + 1), text.kinds[token]
        out[row, RATIO] += gain
        out[row, AGAINST] += min(gain, 0)
        out[row, EXPECTED] += 1 - floor
        out[row, FOUND] += found
        out[row, STRONG] += best > 8
        out[row, RARE] += max(gain - 3, 0)
        miss = max(float(miss + (1 - floor) * (1 - 2 * found) - found / 2), 0.0)
        out[row, LONGEST_MISS] = max(out[row, LONGEST_MISS], miss)
        out[row, NAMES_MISSED] += (kind == NAME) * (1 - found)
        out[row, NAMES_FOUND] += ((kind == NAME) | (kind == NUMBER)) * found
        out[row, NUMBERS_MISSED] += (kind == NUMBER) * (1 - found)
        out[row, MARKS_MISSED] += (kind == MARK) * (best < 0.1) * (1 - floor)
        if best > 1.5:
            out[row, IN_ORDER] += (1 - 0.15 * abs(place - last - 1)) * (-2 <= place - last <= 4 and place != last)
            out[row, ASTRAY] += abs((place + 0.5) / size - (token - first + 0.5) / (stop - first)) - 0.25
            last = place
    for view in range(VIEWS):
        out[row, _BY_VIEW + view] = np.log(products[view])


@kernel
def _explain(
    given: Text, explained: Text, explainer: TranslationRatios, start: int, offsets: Ints, rows: Ints,
    others: Ints, seen: Ints, table: Floats, products: Floats, out: Floats,
) -> None:  # fmt: skip
    translations, own, floors = explainer.translations, explainer.own, explainer.unexplained
    for n in range(len(offsets) - 1):
        if offsets[n] < offsets[n + 1]:
            sentence = start + n
            size = given.offsets[sentence + 1] - given.offsets[sentence]
            _spread(given, sentence, translations, own, seen, table, np.float32(1))
            for place in range(offsets[n], offsets[n + 1]):
                _judge(explained, others[rows[place]], floors, table, size, products, out, rows[place])
            _spread(given, sentence, translations, own, seen, table, np.float32(0))


def explain(texts: tuple[Text, Text], units: int, explainer: TranslationRatios, given: Ints, explained: Ints) -> Floats:
    """Return candidates by `COLUMNS`. The given side's text comes first, and the other has so many `units`."""
    out, rows = np.zeros((len(given), COLUMNS), np.float32), group_by(given, len(texts[0].offsets) - 1)

    def explain_part(run: tuple[int, int]) -> None:
        scratch = (
            np.zeros(len(explainer.translations.offsets), np.int32),
            np.zeros((units, 3), np.float32),
            np.empty(VIEWS),
        )
        offsets = rows.offsets[run[0] : run[1] + 1]
        _explain(*texts, explainer, run[0], offsets, rows.values, explained, *scratch, out)

    list(parallel_map(explain_part, batches(np.diff(texts[0].offsets), _TOKENS_AT_ONCE + units // 4)))
    return out
