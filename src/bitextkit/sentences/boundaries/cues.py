"""How likely a bead is to end at each place, learnt from this text.

A place starts from the usual rate of its kind. Each cue in turn, such as the term before it, then corrects the log odds
by how much more often than expected beads ended at the other places with that cue:

    log odds += log((ends + s) / (expected ends + s)) - log((others + s) / (expected others + s))

So the text's abbreviations lose strength, and the words that open or close its sentences gain it. A place counts by the
confidence of its bead, and never for itself.
"""

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.sentences.boundaries.candidates import AT_LOOSE_QUOTE, PAST_QUOTE, SURE, usual_rates
from bitextkit.sentences.boundaries.pieces import Pieces
from bitextkit.sentences.inputs.side import ENDINGS, OPENINGS

_TERM_SMOOTHING = 1.0
_MARK_SMOOTHING = 3.0
_PARAGRAPH_ODDS = 5.0


def _correction(cues: Ints, odds: Floats, ends: Bools, weights: Floats, smoothing: float) -> Floats:
    _, groups = np.unique(cues, return_inverse=True)

    def elsewhere(values: Floats) -> Floats:
        weighed = values * weights
        return np.asarray(np.bincount(groups, weighed)[groups] - weighed + smoothing)

    expected = 1 / (1 + np.exp(-odds))
    return np.asarray(np.log(elsewhere(ends) / elsewhere(expected) * elsewhere(1 - expected) / elsewhere(~ends)))


def _terms_at(pieces: Pieces, positions: Ints, shift: int) -> Ints:
    """Return the term after each position, or with a `shift` of -1 the one before it, and so on."""
    text = pieces.side.text
    return text.values.take(text.offsets[positions] + shift, mode="clip").astype(np.int64)


def _by_paragraphs(pieces: Pieces) -> Floats:
    """Return how the terms that open and close paragraphs change the log odds. They do the same for sentences."""
    sure = pieces.kinds == SURE
    positions = np.arange(len(sure))
    usual = np.log(sure.sum() / max((~sure).sum(), 1))
    change = np.zeros(len(sure))
    for shift in (0, -1):
        cues = _terms_at(pieces, positions, shift)
        change += _correction(cues, usual + change, sure, np.ones(len(sure)), _TERM_SMOOTHING)
    return change * ~sure


def usual_odds(pieces: Pieces, other_sentences: int) -> Floats:
    """Return the log odds at each position, as far as they are known without an alignment."""
    rates = usual_rates(other_sentences / len(pieces.kinds) if pieces.unmarked else None)
    odds = np.log(rates / (1 - rates))[pieces.kinds]
    odds[1:][pieces.side.paragraph_ends] = _PARAGRAPH_ODDS
    return odds


def first_odds(pieces: Pieces, usual: Floats) -> Floats:
    """Return the log odds for unmarked text whose sentences are still mere guesses."""
    return usual + _by_paragraphs(pieces)


def learnt_odds(pieces: Pieces, usual: Floats, bead_ends: Bools, weights: Floats) -> Floats:
    """Return the log odds at each position. `weights` says how sure it is that a bead does or does not end there."""
    side = pieces.side
    # Only the other side shows where a loose quotation mark belongs.
    positions = np.flatnonzero(~np.isin(pieces.kinds, (SURE, AT_LOOSE_QUOTE, PAST_QUOTE)))
    marks = (pieces.kinds[positions] * ENDINGS + side.endings[positions - 1]) * OPENINGS + side.openings[positions]
    last_but_one, last, first, second = (_terms_at(pieces, positions, shift) for shift in (-2, -1, 0, 1))
    evidence = bead_ends[positions], weights[positions]
    odds = usual.copy()
    odds[positions] += _correction(marks, odds[positions], *evidence, _MARK_SMOOTHING)
    for cues in (first, last, first * len(side.terms) + second, last_but_one * len(side.terms) + last):
        odds[positions] += _correction(cues, odds[positions], *evidence, _TERM_SMOOTHING)
    return odds
