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
from bitextkit.core.kernel import inline, kernel, prefetch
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
_TOKENS_IN_CACHE_LINE = 4
_RARE_WORD_RATIO = np.float32(np.exp(3))
# A logarithm is dear, so it is taken of the product of so many words' ratios, which cannot overflow.
_WORDS_IN_PRODUCT = 16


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
    given: TermText, sentence: int, translations: Rows, held_out: Rows, last_visits: Ints, table: Floats
) -> None:
    first = given.offsets[sentence]
    for token in range(first, given.offsets[sentence + 1]):
        place = np.float32(token - first)
        for view in range(VIEWS):
            given_term = given.terms[token, view]
            if last_visits[given_term] == sentence + 1:
                continue
            last_visits[given_term] = sentence + 1
            start = np.uint64(translations.offsets[given_term])
            for n in range(start, np.uint64(translations.offsets[given_term + 1])):
                term = translations.terms[n]
                ratio = translations.amounts[n]
                highest = table[term, _HIGHEST]
                # Arithmetic, since a branch here could not be predicted.
                table[term, _PARTNER] += np.float32(ratio > highest) * (place - table[term, _PARTNER])
                table[term, _SUM] += ratio
                table[term, _HIGHEST] = max(highest, ratio)
    for n in range(held_out.offsets[sentence], held_out.offsets[sentence + 1]):
        term = held_out.terms[n]
        table[term, _SUM] = max(table[term, _SUM] - held_out.amounts[n], np.float32(0))


@inline
def _clear_table(given: TermText, sentence: int, translations: Rows, last_visits: Ints, table: Floats) -> None:
    for token in range(given.offsets[sentence], given.offsets[sentence + 1]):
        for view in range(VIEWS):
            given_term = given.terms[token, view]
            if last_visits[given_term]:
                last_visits[given_term] = 0
                start = np.uint64(translations.offsets[given_term])
                for n in range(start, np.uint64(translations.offsets[given_term + 1])):
                    term = translations.terms[n]
                    table[term, _SUM] = table[term, _HIGHEST] = 0


@inline
def _fill_row(
    text: TermText, sentence: int, floors: Floats, table: Floats, given_size: int, view_products: Floats, out: Floats,
    row: int,
) -> None:  # fmt: skip
    zero, one = np.float32(0), np.float32(1)
    first = text.offsets[sentence]
    stop = text.offsets[sentence + 1]
    scale = np.float32(1 / (VIEWS * (given_size + 2)))
    given_step = np.float32(1 / given_size)
    step = np.float32(1 / (stop - first))
    last_partner = -one
    explainable = explained_sum = strongly_explained = in_order = off_diagonal = run = longest_run = zero
    names_missed = numbers_missed = names_and_numbers = marks_missed = zero
    for start in range(first, stop, _WORDS_IN_PRODUCT):
        product = negative_product = rare_word_product = np.float64(1)
        for view in range(VIEWS):
            view_products[view] = 1.0
        for token in range(np.uint64(start), np.uint64(min(start + _WORDS_IN_PRODUCT, stop))):
            floor = one
            total = best = partner = zero
            for view in range(VIEWS):
                term = text.terms[token, view]
                view_floor = floors[token, view]
                ratio = table[term, _SUM] * scale
                view_products[view] *= view_floor + ratio
                floor = min(floor, view_floor)
                total += ratio
                partner += np.float32(ratio > best) * (table[term, _PARTNER] - partner)
                best = max(best, ratio)
            word_ratio = floor + total * np.float32(1 / VIEWS) + best * np.float32(0.25)
            product *= word_ratio
            negative_product *= min(word_ratio, one)
            rare_word_product *= max(word_ratio * (one / _RARE_WORD_RATIO), one)
            missed = one / (best + one)
            explained = one - missed
            kind = text.kinds[token]
            explainable += one - floor
            explained_sum += explained
            strongly_explained += np.float32(best > 8)
            run = max(run + (one - floor) * (missed - explained) - explained * np.float32(0.5), zero)
            longest_run = max(longest_run, run)
            names_missed += np.float32(kind == NAME) * missed
            numbers_missed += np.float32(kind == NUMBER) * missed
            names_and_numbers += np.float32((kind == NAME) | (kind == NUMBER)) * explained
            marks_missed += np.float32((kind == MARK) & (best < 0.1)) * (one - floor)
            has_partner = np.float32(best > 1.5)
            jump = partner - last_partner
            follows = np.float32((jump >= -2) & (jump <= 4) & (jump != 0))
            in_order += has_partner * follows * (one - np.float32(0.15) * abs(jump - one))
            place = (np.float32(np.int64(token) - first) + np.float32(0.5)) * step
            off_diagonal += has_partner * (abs((partner + np.float32(0.5)) * given_step - place) - np.float32(0.25))
            last_partner += has_partner * jump
        out[row, LOG_RATIO] += np.log(product)
        out[row, _NEGATIVE_LOG_RATIO] += np.log(negative_product)
        out[row, _RARE_WORD_LOG_RATIO] += np.log(rare_word_product)
        for view in range(VIEWS):
            out[row, FIRST_VIEW_LOG_RATIO + view] += np.log(view_products[view])
    out[row, EXPLAINABLE] = explainable
    out[row, EXPLAINED] = explained_sum
    out[row, _STRONGLY_EXPLAINED] = strongly_explained
    out[row, _IN_ORDER] = in_order
    out[row, _OFF_DIAGONAL] = off_diagonal
    out[row, _LONGEST_UNEXPLAINED_RUN] = longest_run
    out[row, _NAMES_MISSED] = names_missed
    out[row, _NUMBERS_MISSED] = numbers_missed
    out[row, _NAMES_AND_NUMBERS_EXPLAINED] = names_and_numbers
    out[row, _MARKS_MISSED] = marks_missed


@kernel
def _explain(
    given: TermText, explained: TermText, translations: Rows, held_out: Rows, floors: Floats, first_sentence: int,
    offsets: Ints, rows: Ints, explained_sentences: Ints, last_visits: Ints, table: Floats, view_products: Floats,
    out: Floats,
) -> None:  # fmt: skip
    """`offsets` and `rows` list the candidates of each given sentence, from `first_sentence` on."""
    for n in range(len(offsets) - 1):
        if offsets[n] == offsets[n + 1]:
            continue
        for place in range(offsets[n], offsets[n + 1]):
            candidate = explained_sentences[rows[place]]
            prefetch(out, rows[place])
            prefetch(explained.kinds, explained.offsets[candidate])
            for token in range(explained.offsets[candidate], explained.offsets[candidate + 1], _TOKENS_IN_CACHE_LINE):
                prefetch(explained.terms, token)
                prefetch(floors, token)
        sentence = first_sentence + n
        size = given.offsets[sentence + 1] - given.offsets[sentence]
        _fill_table(given, sentence, translations, held_out, last_visits, table)
        for place in range(offsets[n], offsets[n + 1]):
            row = rows[place]
            _fill_row(explained, explained_sentences[row], floors, table, size, view_products, out, row)
        _clear_table(given, sentence, translations, last_visits, table)


def explain(
    given: TermText, explained: TermText, ratios: TranslationRatios, given_sentences: Ints, explained_sentences: Ints
) -> Floats:
    """Return candidates by `COLUMN_NAMES`."""
    out = np.zeros((len(given_sentences), len(COLUMN_NAMES)), np.float32)
    by_sentence = group_by(given_sentences, len(given.offsets) - 1)
    floors = ratios.unexplained[explained.items]

    def explain_batch(sentences: tuple[int, int]) -> None:
        start, stop = sentences
        last_visits = np.zeros(given.term_count, np.int32)
        table = np.zeros((explained.term_count, _TABLE_COLUMNS), np.float32)
        _explain(
            given, explained, ratios.translations, ratios.held_out, floors, start,
            by_sentence.offsets[start : stop + 1], by_sentence.values, explained_sentences, last_visits, table,
            np.empty(VIEWS), out,
        )  # fmt: skip

    list(parallel_map(explain_batch, batches(np.diff(given.offsets), _TOKENS_AT_ONCE + explained.term_count // 4)))
    return out
