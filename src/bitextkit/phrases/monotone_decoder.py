"""Translating word for word, or phrase by phrase in the same order. There is no language model.

This is the log-linear model of Koehn, Och and Marcu (2003) without reordering. A Viterbi search finds the cut of each
sentence into phrases s, with translations t, that has the highest sum of

    log p(t | s) + log(c(s) / (c_max + 1)) + 0.3 log p(s | t) + 0.1 (log lex(t | s) + log lex(s | t)) + 0.3 |t|

c_max is the count of the commonest spelling of s. So spellings compete, and a phrase seen once is trusted less.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.results.lexicon import NULL, Lexicon
from bitextkit.results.moses_escapes import is_escaped
from bitextkit.results.phrase_table import SOURCE, TARGET, Phrases, PhraseTable, no_links
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.normalize import matching_key
from bitextkit.text.splitting.elision import has_joined_elisions, with_elisions_joined
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions

_BACKWARD_WEIGHT = 0.3
_LEXICAL_WEIGHT = 0.1
_WORD_BONUS = 0.3
_UNKNOWN_SCORE = -12.0
_PAST_THE_END = -2  # No word has this number: -1 is a table's word that the text lacks.


@kernel
def _viterbi(scores: Floats, totals: Floats, steps: Ints) -> None:
    """Fill in the length of the best phrase at each token, or 0 within one. `scores` is tokens by lengths less 1."""
    for start in range(len(scores) - 1, -1, -1):
        totals[start] = max(scores[start, 0], _UNKNOWN_SCORE) + totals[start + 1]
        steps[start] = 1
        for length in range(2, min(scores.shape[1], len(scores) - start) + 1):
            total = scores[start, length - 1] + totals[start + length]
            if total > totals[start] + 1e-6:
                totals[start] = total
                steps[start] = length
    start = 0
    while start < len(scores):
        for inner in range(start + 1, start + steps[start]):
            steps[inner] = 0
        start += steps[start]


def _entry_scores(table: PhraseTable, entries: Ints, ngrams: Ints) -> Floats:
    """Score some entries, given the n-gram of the text that each one matches."""
    counts = np.maximum(table.totals[entries, SOURCE], 1.0)
    highest_counts = np.zeros(ngrams.max(initial=0) + 1)
    np.maximum.at(highest_counts, ngrams, counts)
    forward, backward = np.log(table.probabilities[entries, :2] + 1e-30).T
    lexical = np.log(table.weights[entries] + 1e-30).sum(axis=1)
    scores = forward + np.log(counts / (highest_counts[ngrams] + 1)) + _BACKWARD_WEIGHT * backward
    return scores + _LEXICAL_WEIGHT * lexical + _WORD_BONUS * table.sides[TARGET].lengths[entries]


def _translation_options(text: Ragged, table: PhraseTable, words: Ints, longest: int) -> tuple[Ints, Floats]:
    """Return the best entry of each span, or -1, and its score. Both are tokens by lengths less 1."""
    source = table.sides[SOURCE]
    size = len(text.values)
    options = np.empty((size, longest), np.int32)
    scores = np.empty((size, longest), np.float32)
    tokens_left = text.offsets[1:][text.rows] - np.arange(size)
    # The text's n-grams and the entries' beginnings grow together, a word a round.
    ngrams = np.zeros(size, np.int32)
    entries = np.arange(len(table))
    matched = np.zeros(len(table), np.int32)
    for offset in range(longest):
        index = PairIndex()
        ngrams = index.add(ngrams, np.where(tokens_left > offset, np.roll(text.values, -offset), _PAST_THE_END))
        matched = index.find(matched, words[source.tokens[source.starts[entries] + offset]])
        entries = entries[matched >= 0]
        matched = matched[matched >= 0]
        complete = source.lengths[entries] == offset + 1
        entry_scores = _entry_scores(table, entries[complete], matched[complete])
        best_last = np.argsort(-entry_scores, kind="stable")[::-1]
        for out, values, missing in ((options, entries[complete], -1), (scores, entry_scores, -np.inf)):
            best = np.full(len(index), missing)
            best[matched[complete][best_last]] = values[best_last]
            out[:, offset] = best[ngrams]
        entries = entries[~complete]
        matched = matched[~complete]
    return options, scores


def translated(text: Ragged, table: PhraseTable, words: Ints, unknown: Ints, longest: int) -> Ragged:
    """Return a text in the table's target words. `words` numbers the table's source words as the text does.

    A token that no phrase covers becomes its entry in `unknown`.
    """
    size = len(text.values)
    longest = min(longest, int(table.sides[SOURCE].lengths.max(initial=1)))
    options, scores = _translation_options(text, table, words, longest)
    steps = np.empty(size, np.int64)
    _viterbi(scores, np.zeros(size + 1), steps)
    starts = Ragged(np.arange(size), text.offsets).where(steps > 0)
    chosen = options[starts.values, steps[starts.values] - 1]
    known = chosen >= 0
    # The chosen translations, and then a row of one word for each token.
    pieces = Ragged.join([table.sides[TARGET].take(chosen[known]).rows(), Ragged(unknown, np.arange(size + 1))])
    rows = np.where(known, np.cumsum(known) - 1, known.sum() + starts.values)
    return Ragged(rows, starts.offsets).expanded(pieces)


def _as_table(dictionary: Lexicon | Dictionary, tokenized: bool) -> PhraseTable:
    """Each source's first entry wins, and so does a longer source."""
    if isinstance(dictionary, Lexicon):
        pairs = [(entry.source, entry.target) for entry in dictionary if NULL not in (entry.source, entry.target)]
    else:
        pairs = list(entries_of(dictionary))
    texts = [tokenize_all([pair[side] for pair in pairs], tokenized=tokenized) for side in (SOURCE, TARGET)]
    source, target = (Phrases.of(text.forms, text.ids) for text in texts)
    counts = np.ones(len(pairs), np.uint32)
    forward = np.exp(-_WORD_BONUS * target.lengths - np.linspace(0, 1, len(pairs)))  # It cancels the bonus.
    table = PhraseTable(
        sides=[source, target],
        counts=counts,
        totals=np.stack([counts, counts], axis=1),
        probabilities=np.stack([forward, counts], axis=1),
        weights=np.ones((len(pairs), 2)),
        links=no_links(source),
    )
    return table.select(np.minimum(source.lengths, target.lengths) > 0)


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
    if not isinstance(table, PhraseTable):
        table = _as_table(table, tokenized)
    if word_for_word:
        table = table.one_to_one()
    tokens = tokenize_all(sentences, tokenized=tokenized)
    if not tokenized and has_joined_elisions(table.sides[SOURCE].words):
        tokens = with_elisions_joined(tokens)
    if is_escaped(tokens.forms) and any(side.escaped for side in table.sides):
        table = replace(table, sides=[side.as_written() for side in table.sides])
    text = encode(tokens)
    source_words = look_up(map(matching_key, table.sides[SOURCE].words), positions(text.words))
    target_words = table.sides[TARGET].words
    copies = tokens.ids.values + len(target_words)
    gloss = translated(text.ids, table, source_words, copies, int(text.ids.lengths.max(initial=1)))
    spellings = [*target_words, *tokens.forms]
    pieces = [spellings[word] for word in gloss.values.tolist()]
    return [" ".join(pieces[start:stop]) for start, stop in pairwise(gloss.offsets.tolist())]
