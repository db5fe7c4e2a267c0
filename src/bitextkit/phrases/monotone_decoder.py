"""Translating word for word, or phrase by phrase in the same order. There is no language model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.results.lexicon import NULL, Lexicon
from bitextkit.results.phrase_table import Phrases, PhraseTable, no_links
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.normalize import matching_key
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions

_BACKWARD, _LEXICAL, _FOR_A_WORD, _UNKNOWN = 0.3, 0.1, 0.3, -12.0


@kernel
def _cover(merits: Floats, totals: Floats, steps: Ints) -> None:
    """Fill in the length of the best phrase at each token, or 0 within one. `merits` is tokens by lengths less 1."""
    for start in range(len(merits) - 1, -1, -1):
        totals[start], steps[start] = max(merits[start, 0], _UNKNOWN) + totals[start + 1], 1
        for size in range(2, min(merits.shape[1], len(merits) - start) + 1):
            total = merits[start, size - 1] + totals[start + size]
            if total > totals[start] + 1e-6:
                totals[start], steps[start] = total, size
    start = 0
    while start < len(merits):
        for inner in range(start + 1, start + steps[start]):
            steps[inner] = 0
        start += steps[start]


def _merits(table: PhraseTable, entries: Ints, grams: Ints) -> Floats:
    """Spellings of one phrase compete by their counts, and a phrase seen once is trusted less."""
    totals, most = np.maximum(table.totals[entries, 0], 1.0), np.zeros(grams.max(initial=0) + 1)
    np.maximum.at(most, grams, totals)
    shares, weights = (np.log(scores[entries] + 1e-30) for scores in (table.probabilities, table.weights))
    likely = shares[:, 0] + np.log(totals / (most[grams] + 1)) + _BACKWARD * shares[:, 1]
    return likely + _LEXICAL * weights.sum(axis=1) + _FOR_A_WORD * table.sides[1].lengths[entries]


def translated(text: Ragged, table: PhraseTable, words: Ints, unknown: Ints, longest: int) -> Ragged:
    """Return a text in the table's target words. `words` numbers the table's source words as the text does.

    A token that no phrase covers becomes its entry in `unknown`.
    """
    (source, target), size = table.sides[:2], len(text.values)
    longest = min(longest, int(source.lengths.max(initial=1)))
    options, merits = np.empty((size, longest), np.int32), np.empty((size, longest), np.float32)
    room, grams = text.offsets[1:][text.rows] - np.arange(size), np.zeros(size, np.int32)
    entries, matched = np.arange(len(table)), np.zeros(len(table), np.int32)
    for n in range(longest):
        index = PairIndex()
        grams = index.add(grams, np.where(room > n, np.roll(text.values, -n), -2))
        matched = index.find(matched, words[source.tokens[source.starts[entries] + n]])
        entries, matched = entries[matched >= 0], matched[matched >= 0]
        whole = source.lengths[entries] == n + 1
        own = _merits(table, entries[whole], matched[whole])
        order = np.argsort(-own, kind="stable")[::-1]
        for out, values, none in ((options, entries[whole], -1), (merits, own, -np.inf)):
            best = np.full(len(index), none)
            best[matched[whole][order]] = values[order]
            out[:, n] = best[grams]
        entries, matched = entries[~whole], matched[~whole]
    steps = np.empty(size, np.int64)
    _cover(merits, np.zeros(size + 1), steps)
    firsts = Ragged(np.arange(size), text.offsets).where(steps > 0)
    chosen = options[firsts.values, steps[firsts.values] - 1]
    pieces = Ragged.join([target.take(chosen[chosen >= 0]).rows(), Ragged(unknown, np.arange(size + 1))])
    rows = np.where(chosen >= 0, np.cumsum(chosen >= 0) - 1, (chosen >= 0).sum() + firsts.values)
    return Ragged(rows, firsts.offsets).expanded(pieces)


def _as_table(dictionary: Lexicon | Dictionary, tokenized: bool) -> PhraseTable:
    """Each source's first entry wins, and so does a longer source."""
    rows = (
        [entry[:2] for entry in dictionary if NULL not in entry[:2]]
        if isinstance(dictionary, Lexicon)
        else entries_of(dictionary)
    )
    texts = [tokenize_all([row[n] for row in rows], tokenized=tokenized) for n in (0, 1)]
    sides, counts = [Phrases.of(text.forms, text.ids) for text in texts], np.ones((len(rows), 2), np.uint32)
    shares = np.stack([np.exp(-_FOR_A_WORD * sides[1].lengths - np.linspace(0, 1, len(rows))), counts[:, 0]], axis=1)
    table = PhraseTable(sides, counts[:, 0], counts, shares, np.ones(counts.shape), no_links(sides[0]))
    return table.select(np.minimum(sides[0].lengths, sides[1].lengths) > 0)


def translate(
    sentences: Sequence[str],
    table: PhraseTable | Lexicon | Dictionary,
    *,
    word_for_word: bool = False,
    tokenized: bool = False,
) -> list[str]:
    """Return a gloss of each sentence, as tokens between blanks. Words match in any case, and unknown ones stay."""
    if isinstance(sentences, str):
        raise BitextkitError("Give a list of sentences, not one string.")
    table = table if isinstance(table, PhraseTable) else _as_table(table, tokenized)
    table, tokens = table.one_to_one() if word_for_word else table, tokenize_all(sentences, tokenized=tokenized)
    text, names = encode(tokens), [*table.sides[1].words, *tokens.forms]
    words = look_up(map(matching_key, table.sides[0].words), positions(text.words))
    found = translated(
        text.ids, table, words, tokens.ids.values + len(table.sides[1].words), int(text.ids.lengths.max(initial=1))
    )
    pieces = [names[word] for word in found.values.tolist()]
    return [" ".join(pieces[start:stop]) for start, stop in pairwise(found.offsets.tolist())]
