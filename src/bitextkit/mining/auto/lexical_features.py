"""How well the words of a given sentence G explain those of a candidate, after IBM Model 1 (Brown et al. 1993).

    x_v(w) = (sum over the distinct terms g of G of ratio(term_v(w) | g), less G's own links) / (4 * (|G| + 2))
    gain(w) = log(min_v floor_v(w) + mean_v x_v(w) + max_v x_v(w) / 4)
    explained(w) = max_v x_v(w) / (max_v x_v(w) + 1)

v runs over the four views of the word w. ratio and floor (the chance that the lexicon has nothing for a term) are
those of `lexical.model`, with leave-one-out counts. A word's partner is the token of G that adds most to its best view.
Each of `COLUMN_NAMES` sums or counts over the candidate's words.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints, batches
from bitextkit.core.kernel import inline, kernel
from bitextkit.core.pair_index import group_by
from bitextkit.core.threads import parallel_map
from bitextkit.lexical.model import Rows, TranslationRatios
from bitextkit.mining.corpus import MARK, NAME, NUMBER, VIEWS, Corpus

COLUMN_NAMES = (
    "log_ratio",  # gain(w)
    "negative_log_ratio",  # gain(w) where it is under 0
    "explainable",  # 1 - min_v floor_v(w)
    "explained",
    "strongly_explained",
    "in_order",  # Words whose partners follow each other.
    "off_diagonal",
    "longest_unexplained_run",
    "names_missed",
    "numbers_missed",
    "names_and_numbers_explained",
    "marks_missed",
    "rare_word_log_ratio",  # What gain(w) has over 3.
    "stem_log_ratio",  # This and the next three: log(floor_v(w) + x_v(w))
    "ending_log_ratio",
    "word_log_ratio",
    "spelling_log_ratio",
)
(
    LOG_RATIO, _NEGATIVE_LOG_RATIO, EXPLAINABLE, EXPLAINED, _STRONGLY_EXPLAINED, _IN_ORDER, _OFF_DIAGONAL,
    _LONGEST_UNEXPLAINED_RUN, _NAMES_MISSED, _NUMBERS_MISSED, _NAMES_AND_NUMBERS_EXPLAINED, _MARKS_MISSED,
    _RARE_WORD_LOG_RATIO, FIRST_VIEW_LOG_RATIO,
) = range(len(COLUMN_NAMES) - VIEWS + 1)  # fmt: skip

# The columns of the table that says, for each term, what the given sentence does for it.
_TABLE_COLUMNS = 3
_SUM, _HIGHEST, _PARTNER = range(_TABLE_COLUMNS)
_TOKENS_AT_ONCE = 20_000


class TermText(NamedTuple):
    """A corpus, as the kernel needs it."""

    offsets: Ints
    """Of the sentences' tokens."""
    terms: Ints
    """Tokens by views."""
    items: Ints
    """The place of each of those in the bags."""
    kinds: Ints
    term_count: int

    @classmethod
    def of(cls, corpus: Corpus) -> TermText:
        terms = corpus.bags.text
        return cls(
            offsets=corpus.text.ids.offsets,
            terms=terms.values.view(np.uint32).reshape(-1, VIEWS),
            items=corpus.bags.items_of(terms.rows, terms.values).astype(np.uint32).reshape(-1, VIEWS),
            kinds=corpus.kinds.take(corpus.text.ids.values),
            term_count=corpus.term_count,
        )


@inline
def _fill_table(
    given: TermText, sentence: int, translations: Rows, held_out: Rows, last_visits: Ints, table: Floats,
    keep: np.float32,
) -> None:  # fmt: skip
    """With a `keep` of 0 in place of 1, clear what was filled."""
    first = given.offsets[sentence]
    visit = 2 * sentence + 1 + (keep == 0)
    for token in range(first, given.offsets[sentence + 1]):
        for view in range(VIEWS):
            given_term = given.terms[token, view]
            if last_visits[given_term] == visit:
                continue
            last_visits[given_term] = visit
            start = np.uint64(translations.offsets[given_term])
            for n in range(start, np.uint64(translations.offsets[given_term + 1])):
                term = translations.terms[n]
                ratio = translations.amounts[n]
                table[term, _PARTNER] = token - first if ratio > table[term, _HIGHEST] else table[term, _PARTNER]
                table[term, _SUM] = (table[term, _SUM] + ratio) * keep
                table[term, _HIGHEST] = max(table[term, _HIGHEST], ratio) * keep
    for n in range(held_out.offsets[sentence], held_out.offsets[sentence + 1]):
        term = held_out.terms[n]
        table[term, _SUM] = max(table[term, _SUM] - held_out.amounts[n], np.float32(0)) * keep


@inline
def _fill_row(
    text: TermText, sentence: int, floors: Floats, table: Floats, given_size: int, view_products: Floats, out: Floats,
    row: int,
) -> None:  # fmt: skip
    first = text.offsets[sentence]
    stop = text.offsets[sentence + 1]
    scale = np.float32(1 / (VIEWS * (given_size + 2)))
    last_partner = np.float32(-1)
    unexplained_run = 0.0
    for view in range(VIEWS):
        view_products[view] = 1.0
    for token in range(first, stop):
        floor = np.float32(1)
        total = best = partner = np.float32(0)
        for view in range(VIEWS):
            term = text.terms[token, view]
            view_floor = floors[text.items[token, view]]
            ratio = table[term, _SUM] * scale
            view_products[view] = min(max(view_products[view] * (view_floor + ratio), 1e-250), 1e250)
            floor = min(floor, view_floor)
            total += ratio
            partner = table[term, _PARTNER] if ratio > best else partner
            best = ratio if ratio > best else best
        gain = np.log(floor + total / VIEWS + best / 4)
        explained = best / (best + 1)
        kind = text.kinds[token]
        out[row, LOG_RATIO] += gain
        out[row, _NEGATIVE_LOG_RATIO] += min(gain, 0)
        out[row, EXPLAINABLE] += 1 - floor
        out[row, EXPLAINED] += explained
        out[row, _STRONGLY_EXPLAINED] += best > 8
        out[row, _RARE_WORD_LOG_RATIO] += max(gain - 3, 0)
        unexplained_run = max(float(unexplained_run + (1 - floor) * (1 - 2 * explained) - explained / 2), 0.0)
        out[row, _LONGEST_UNEXPLAINED_RUN] = max(out[row, _LONGEST_UNEXPLAINED_RUN], unexplained_run)
        out[row, _NAMES_MISSED] += (kind == NAME) * (1 - explained)
        out[row, _NAMES_AND_NUMBERS_EXPLAINED] += ((kind == NAME) | (kind == NUMBER)) * explained
        out[row, _NUMBERS_MISSED] += (kind == NUMBER) * (1 - explained)
        out[row, _MARKS_MISSED] += (kind == MARK) * (best < 0.1) * (1 - floor)
        if best > 1.5:
            jump = partner - last_partner
            out[row, _IN_ORDER] += (1 - 0.15 * abs(jump - 1)) * (-2 <= jump <= 4 and jump != 0)
            out[row, _OFF_DIAGONAL] += abs((partner + 0.5) / given_size - (token - first + 0.5) / (stop - first)) - 0.25
            last_partner = partner
    for view in range(VIEWS):
        out[row, FIRST_VIEW_LOG_RATIO + view] = np.log(view_products[view])


@kernel
def _explain(
    given: TermText, explained: TermText, ratios: TranslationRatios, first_sentence: int, offsets: Ints, rows: Ints,
    explained_sentences: Ints, last_visits: Ints, table: Floats, view_products: Floats, out: Floats,
) -> None:  # fmt: skip
    """`offsets` and `rows` list the candidates of each given sentence, from `first_sentence` on."""
    translations, held_out, floors = ratios
    for n in range(len(offsets) - 1):
        if offsets[n] == offsets[n + 1]:
            continue
        sentence = first_sentence + n
        size = given.offsets[sentence + 1] - given.offsets[sentence]
        _fill_table(given, sentence, translations, held_out, last_visits, table, np.float32(1))
        for place in range(offsets[n], offsets[n + 1]):
            row = rows[place]
            _fill_row(explained, explained_sentences[row], floors, table, size, view_products, out, row)
        _fill_table(given, sentence, translations, held_out, last_visits, table, np.float32(0))


def explain(
    given: TermText, explained: TermText, ratios: TranslationRatios, given_sentences: Ints, explained_sentences: Ints
) -> Floats:
    """Return candidates by `COLUMN_NAMES`."""
    out = np.zeros((len(given_sentences), len(COLUMN_NAMES)), np.float32)
    by_sentence = group_by(given_sentences, len(given.offsets) - 1)

    def explain_batch(sentences: tuple[int, int]) -> None:
        start, stop = sentences
        last_visits = np.zeros(given.term_count, np.int32)
        table = np.zeros((explained.term_count, _TABLE_COLUMNS), np.float32)
        _explain(
            given, explained, ratios, start, by_sentence.offsets[start : stop + 1], by_sentence.values,
            explained_sentences, last_visits, table, np.empty(VIEWS), out,
        )  # fmt: skip

    list(parallel_map(explain_batch, batches(np.diff(given.offsets), _TOKENS_AT_ONCE + explained.term_count // 4)))
    return out
