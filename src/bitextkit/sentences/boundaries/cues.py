"""How likely a bead is to end at each place, learnt from this text.

A place starts from the usual rate of its kind. Each cue in turn, such as the term before it, then corrects the log odds
by how much more often than expected beads ended at the other places with that cue:

    log odds += trust * (log((ends + s) / (expected ends + s)) - log((others + s) / (expected others + s)))

So the text's abbreviations lose strength, and the words that open or close its sentences gain it. A place counts by the
confidence of its bead, and never for itself. In unmarked text the ends of paragraphs count too, and are all that is
known at first. `trust` lies between 0 and 1, so that a cue that tells nothing new in this language adds no noise.
"""

from collections.abc import Iterator

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, ranges
from bitextkit.sentences.boundaries.candidates import AT_LOOSE_QUOTE, NO_MARK, PAST_QUOTE, SURE, usual_rates
from bitextkit.sentences.boundaries.pieces import Pieces
from bitextkit.sentences.boundaries.spelling import SHAPES, Spelling
from bitextkit.sentences.inputs.side import ENDINGS, LETTER, LOWER_CASE, OPENINGS

_TERM_SMOOTHING = 2.0
_AFFIX_SMOOTHING = 4.0
_MARK_SMOOTHING = 6.0
_PHRASE_SMOOTHING = 0.3  # Two words that stood together once are likely to be a name or a phrase.
_FAR_LETTERS = 2
_OFTEN = 3
_PARAGRAPH_ODDS = 5.0


def _probability(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds)))


def _correction(cues: Ints, odds: Floats, ends: Bools, weights: Floats, smoothing: float) -> Floats:
    _, groups = np.unique(cues, return_inverse=True)

    def elsewhere(values: Floats) -> Floats:
        weighed = values * weights
        return np.asarray(np.bincount(groups, weighed)[groups] - weighed + smoothing)

    expected = _probability(odds)
    return np.asarray(np.log(elsewhere(ends) / elsewhere(expected) * elsewhere(1 - expected) / elsewhere(~ends)))


def _trust(correction: Floats, odds: Floats, ends: Bools, weights: Floats) -> float:
    """Return the share of a correction that predicts the ends best, by one step of Newton's method from 1."""
    expected = _probability(odds + correction)
    slope = np.sum(weights * correction * (ends - expected))
    curvature = np.sum(weights * correction**2 * expected * (1 - expected))
    return float(np.clip(1 + slope / (curvature + 1), 0, 1))


def _terms_at(pieces: Pieces, positions: Ints, shift: int) -> Ints:
    """Return the term after each position, or with a `shift` of -1 the one before it, and so on."""
    text = pieces.side.text
    return text.values.take(text.offsets[positions] + shift, mode="clip").astype(np.int64)


def _use_of_capital(pieces: Pieces, terms: Ints, openings: Ints) -> Ints:
    """Number the places by how often their term has a capital elsewhere: a name always has, a common word seldom."""
    lower, capital = (
        np.bincount(terms, openings == opening, len(pieces.side.terms))[terms].astype(np.int64)
        for opening in (LOWER_CASE, LETTER)
    )
    return np.where(lower == 0, capital.clip(max=_OFTEN), _OFTEN + 1 + (lower > capital)) * (openings == LETTER)


def _affix_cues(spelling: Spelling, positions: Ints) -> Iterator[Ints]:
    """The letters at the place come first, and then those at the far ends of the two pieces."""
    yield from spelling.suffixes[:, positions - 1]
    yield from spelling.prefixes.take(positions, axis=1, mode="clip")
    yield from spelling.prefixes[:_FAR_LETTERS, positions - 1]
    yield from spelling.suffixes[:_FAR_LETTERS].take(positions, axis=1, mode="clip")


def _cues(pieces: Pieces, positions: Ints) -> Iterator[tuple[Ints, float]]:
    """Yield each cue's value at the positions, and its smoothing."""
    side, spelling = pieces.side, pieces.spelling
    term_count = len(side.terms)
    kinds = np.where(pieces.kinds == SURE, NO_MARK, pieces.kinds)[positions]
    openings = side.openings.take(positions, mode="clip")
    last_but_one, last, first, second = (_terms_at(pieces, positions, shift) for shift in (-2, -1, 0, 1))
    yield (kinds * ENDINGS + side.endings[positions - 1]) * OPENINGS + openings, _MARK_SMOOTHING
    if spelling:
        capitals = _use_of_capital(pieces, first, openings)
        yield (capitals * OPENINGS + openings) * OPENINGS + side.openings[positions - 1], _MARK_SMOOTHING
        shapes_before = (spelling.first_shapes * SHAPES + spelling.last_shapes)[positions - 1]
        yield shapes_before * SHAPES + spelling.first_shapes.take(positions, mode="clip"), _MARK_SMOOTHING
        first = 2 * first + (openings == LOWER_CASE)
    for terms in (first, last, first * term_count + second, last_but_one * term_count + last):
        yield terms, _TERM_SMOOTHING
    if spelling:
        for affixes in _affix_cues(spelling, positions):
            yield affixes, _AFFIX_SMOOTHING
        yield first * term_count + last, _PHRASE_SMOOTHING


def _corrected(pieces: Pieces, positions: Ints, odds: Floats, ends: Bools, weights: Floats) -> Floats:
    """The arrays have an item for each of the `positions`."""
    for cues, smoothing in _cues(pieces, positions):
        correction = _correction(cues, odds, ends, weights, smoothing)
        odds = odds + _trust(correction, odds, ends, weights) * correction
    return odds


def usual_odds(pieces: Pieces, other_sentences: int) -> Floats:
    """Return the log odds at each position, as far as they are known without an alignment."""
    rates = usual_rates(other_sentences / len(pieces.kinds) if pieces.unmarked else None)
    odds = np.log(rates / (1 - rates))[pieces.kinds]
    odds[1:][pieces.side.paragraph_ends] = _PARAGRAPH_ODDS
    return odds


def first_odds(pieces: Pieces, usual: Floats) -> Floats:
    """Return the log odds for unmarked text whose sentences are still mere guesses, by the ends of its paragraphs."""
    sure = pieces.kinds == SURE
    of_paragraphs = np.full(len(sure), np.log(sure.sum() / max((~sure).sum(), 1)))
    change = _corrected(pieces, np.arange(len(sure)), of_paragraphs, sure, np.ones(len(sure))) - of_paragraphs
    return np.asarray(usual + change * ~sure)


def learnt_odds(pieces: Pieces, usual: Floats, starts: Ints, stops: Ints, confidence: Floats) -> Floats:
    """Return the log odds at each position, given those at which some beads start and stop."""
    bead_ends = np.zeros(len(usual), bool)
    bead_ends[starts] = bead_ends[stops] = True
    weights = np.zeros(len(usual))
    weights[ranges(starts, stops - starts)] = confidence.repeat(stops - starts)
    sure = pieces.kinds == SURE
    # Only the other side shows where a loose quotation mark belongs.
    at_quote = np.isin(pieces.kinds, (AT_LOOSE_QUOTE, PAST_QUOTE))
    positions = np.flatnonzero(~at_quote & (~sure | pieces.unmarked))
    odds = np.where(sure, np.median(usual), usual)
    evidence = (bead_ends | sure)[positions], np.maximum(weights, sure)[positions]
    odds[positions] = _corrected(pieces, positions, odds[positions], *evidence)
    return np.where(sure, usual, odds)
