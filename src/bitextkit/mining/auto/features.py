"""What the classifier sees of a candidate (S, T). All of it reads the same from either side.

    gap = |log(letters(T) / letters(S)) - the usual log ratio| / sqrt(0.015 + 0.4 / ((|S| + |T|) / 2 + 1))
    rough = (log_ratio(T | S) + log_ratio(S | T) - 5 * log(1 + gap^2 / 3)) / sqrt(|S| + |T| + 5)
    margin = a score, less the best of the sentence's other candidates, or less the mean of their best four

|S| counts tokens, and log_ratio is that of `lexical_features`. The gap follows Gale and Church (1993), with a heavier
tail; margins, of the rough score and of the cosine, follow Artetxe and Schwenk (2019). Whatever each side has a value
for is given as the lower and the higher of the two.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats
from bitextkit.core.matching import Candidates, runners_up_of
from bitextkit.mining.auto.lexical_features import COLUMN_NAMES, EXPLAINABLE, EXPLAINED, LOG_RATIO
from bitextkit.mining.corpus import Corpora, best_runner_up, token_counts

_RUNNERS_UP = 4
_NO_RUNNER_UP_LOGIT = -8
_SET_ASIDE_LOGIT = 5


def _lower_and_higher_names(*names: str) -> list[str]:
    return [f"{which}_{name}" for which in ("lower", "higher") for name in names]


WORD_FEATURES = [
    *_lower_and_higher_names(
        *COLUMN_NAMES,
        "explained_share",
        *(f"{name}_per_token" for name in COLUMN_NAMES),
        "margin",
        "mean_margin",
        "log_tokens",
        "log_choices",
    ),
    *(f"{kind}_difference" for kind in ("plain_word", "name", "number", "mark")),
    "length_gap",
    "rough_score",
    "same_final_mark",
]
VECTOR_FEATURES = [
    "cosine",
    *_lower_and_higher_names("cosine_margin", "cosine_mean_margin"),
    "cosine_shortfall",
    "cosine_mean_margin_shortfall",
    "encoder_reliability",
]
# Few likely pairs mean little parallel text only if the lexicon is good enough to show them.
_AVERAGED = ["lower_explainable_per_token", "lower_log_tokens"]
CONTEXT_FEATURES = [
    "logit",
    *_lower_and_higher_names("runner_up_logit"),
    "log_share_likely",
    "log_share_sure",
    "mean_likely_logit",
    "log_sentences",
    *(f"mean_{name}" for name in _AVERAGED),
]
_COSINE, _LOWER_MARGIN, _LOWER_MEAN_MARGIN = range(3)  # The first of `VECTOR_FEATURES`.


class Margins(NamedTuple):
    over_best: Floats
    over_mean: Floats

    def take(self, kept: Bools) -> "Margins":
        return Margins(self.over_best[kept], self.over_mean[kept])


def margins_of(pairs: Candidates, scores: Floats, floor: float) -> list[Margins]:
    """Return each side's margins. A runner-up scores at least `floor`, and so does one that is missing."""
    sides = []
    for sentences in pairs:
        runners_up = runners_up_of(sentences, scores, _RUNNERS_UP, floor)
        best, *_ = runners_up.T
        sides.append(Margins(scores - best, scores - runners_up.mean(axis=1)))
    return sides


def _squashed(values: Floats) -> Floats:
    return np.arcsinh(values).astype(np.float32, copy=False)


def _lower_and_higher(source: Floats, target: Floats) -> list[Floats]:
    return [np.minimum(source, target), np.maximum(source, target)]


def length_gaps(corpora: Corpora, pairs: Candidates, log_length_ratio: float) -> Floats:
    """Return how far the lengths differ, in about standard deviations."""
    source, target = corpora[0].letter_counts[pairs.source], corpora[1].letter_counts[pairs.target]
    mean_tokens = np.add(*token_counts(corpora, pairs)) / 2
    return np.abs(np.log(target / source) - log_length_ratio) / np.sqrt(0.015 + 0.4 / (mean_tokens + 1))


def rough_scores(corpora: Corpora, pairs: Candidates, lexical: Sequence[Floats], gaps: Floats) -> Floats:
    tokens = np.add(*token_counts(corpora, pairs))
    log_ratios = lexical[0][:, LOG_RATIO] + lexical[1][:, LOG_RATIO] - 5 * np.log1p(gaps**2 / 3)
    return (log_ratios / np.sqrt(tokens + 5)).astype(np.float32)


def _side_features(corpora: Corpora, pairs: Candidates, side: int, lexical: Floats, margins: Margins) -> Floats:
    corpus, other = corpora[side], corpora[1 - side]
    tokens = corpus.token_counts[pairs[side], None].astype(np.float32)
    choices = np.diff(corpus.allowed_in(other))[pairs[side]]
    columns = [
        lexical / 4,
        lexical[:, [EXPLAINED]] / (lexical[:, [EXPLAINABLE]] + 1),
        lexical * (3 / (tokens + 2)),
        np.column_stack(margins),
        np.log(tokens) - 3,
        np.log(choices) / 3 - 2,
    ]
    return np.hstack(columns, dtype=np.float32)


def _kind_differences(corpora: Corpora, pairs: Candidates) -> Floats:
    """How far the counts of each kind of word differ, allowing for what is usual in each language."""
    usual = [corpus.kind_counts.mean(axis=0) + 0.3 for corpus in corpora]
    source, target = (
        corpora[side].kind_counts[pairs[side]] / np.sqrt(usual[side] / usual[1 - side]) for side in (0, 1)
    )
    return np.abs(source - target) / np.sqrt(source + target + 1)


def word_features(
    corpora: Corpora, pairs: Candidates, lexical: Sequence[Floats], gaps: Floats, rough: Floats,
    margins: Sequence[Margins],
) -> Floats:  # fmt: skip
    """Return candidates by `WORD_FEATURES`. `lexical` says how well each side's words are explained."""
    source, target = (_side_features(corpora, pairs, side, lexical[side], margins[side]) for side in (0, 1))
    same_final_mark = corpora[0].final_marks[pairs.source] // 2 == corpora[1].final_marks[pairs.target] // 2
    columns = [
        *map(_squashed, _lower_and_higher(source, target)),
        _kind_differences(corpora, pairs),
        _squashed(np.stack([gaps, rough, same_final_mark], axis=1)),
    ]
    return np.hstack(columns, dtype=np.float32)


def vector_features(cosines: Floats, margins: Sequence[Margins], reliability: float, sureness: Floats) -> Floats:
    """Return candidates by `VECTOR_FEATURES`.

    A shortfall is against the pairs that have `sureness` by their words, or that lead clearly by their vectors.
    """
    source, target = map(np.column_stack, margins)
    values = np.hstack([cosines[:, None] - 0.4, *_lower_and_higher(source, target)], dtype=np.float32) * 6
    vector_sureness = values[:, _LOWER_MARGIN].clip(0, 2) ** 2
    weights = (vector_sureness + 0.1) * (np.minimum(sureness, 2) + vector_sureness / 2)
    usual = (weights @ values + 1) / (weights.sum() + 1)
    shortfalls = (values - usual)[:, [_COSINE, _LOWER_MEAN_MARGIN]]
    return np.hstack([values, shortfalls, np.full((len(values), 1), 2 * reliability - 1)], dtype=np.float32)


class Pile(NamedTuple):
    """How much text a round has to judge."""

    sentences: int
    """Of the smaller corpus."""
    set_aside: int
    """The sure pairs that were taken out of it before."""


def context_features(pairs: Candidates, logits: Floats, features: Floats, pile: Pile) -> Floats:
    """Return candidates by `CONTEXT_FEATURES`: the logits, how much is parallel, and how well that can be seen."""
    source, target = (best_runner_up(side, logits, _NO_RUNNER_UP_LOGIT) for side in pairs)
    leading = np.append(logits[logits > np.maximum(source, target)], np.full(pile.set_aside, _SET_ASIDE_LOGIT))
    sentences = pile.sentences + pile.set_aside
    log_shares = [np.log(((leading > least).sum() + 0.5) / (sentences + 10)) + 3 for least in (0, 3)]
    likely = leading[leading > 0].clip(max=10)
    means = features[:, list(map(WORD_FEATURES.index, _AVERAGED))].sum(axis=0, dtype=float) / max(len(logits), 1)
    of_corpora = [*log_shares, (likely.sum() + 3) / (len(likely) + 1) - 3, np.log(pile.sentences) - 6, *3 * means]
    of_candidates = np.column_stack([logits, *_lower_and_higher(source, target)])
    return np.hstack([of_candidates, np.tile(of_corpora, (len(logits), 1))], dtype=np.float32) / 3
