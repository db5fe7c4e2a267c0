"""How telling a candidate is: a weighted sum of evidence, of which none needs to know a language.

Occurrences within a longer term count less, as in the C-value, and general text is compared as in the weirdness ratio.
docs/terms.md says what the rest is for. The weights were set by hand.
"""

import numpy as np

from bitextkit.core.arrays import Bools, Floats
from bitextkit.lexicon.copies import copied_words
from bitextkit.lexicon.terms.candidates import TermCandidates
from bitextkit.lexicon.terms.sides import AnalyzedSide
from bitextkit.lexicon.terms.span_features import SpanFeatures
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import matching_key
from bitextkit.text.vocabulary import look_up, positions

_WEIGHTS = {
    "count": 0.9,
    "one sentence": -1.0,
    "nested": -0.5,
    "steady": 0.5,
    "linked ends": 1.0,
    "several words": 0.7,
    "cohesion": 1.1,
    "many words": -0.1,
    "function words": -0.9,
    "weak ends": -0.6,
    "closing": 1.0,
    "company": 3.0,
    "beside figures": -2.5,
    "leading in": -2.5,
    "name": 1.8,
    "acronym": 0.8,
    "spread": -1.5,
    "word length": 0.8,
    "copy": -0.5,
    "copied phrase": -2.0,
    "rare in general": 0.4,
}
_MIDDLING_SUM = 6.0  # It gets a score of 0.5.
_SUM_SCALE = 1.5
_MOST_NESTED = 0.85
_MOST_WEIRDNESS = 4.0


def _unrepeated_share(source: SpanFeatures) -> Floats:
    """The copies of a sentence, such as a running head, share one vote."""
    return source.mean(1 / source.side.copies_of_sentence(source.spans.starts))


def _linked_ends(source: SpanFeatures) -> Floats:
    return np.minimum(*map(source.mean, source.side.is_linked[source.ends]))


def _copied_share(source: SpanFeatures, target: SpanFeatures) -> Floats:
    copies = copied_words(source.side.headwords, target.side.headwords)
    return source.mean((copies[source.side.words[source.ends]] == target.side.words[target.ends]).all(axis=0))


def _weirdness(source: SpanFeatures, general: TokenizedText) -> Floats:
    """Return the log of how much commoner the end words are here than in general text, around its mean."""
    side = source.side
    size = len(side.headwords)
    words = look_up(map(matching_key, general.forms), positions(list(map(matching_key, side.headwords))))
    known = words[general.ids.values][words[general.ids.values] >= 0]
    seen = np.bincount(side.lemma_of_word[known], minlength=size)
    expected = np.bincount(side.lemmas, minlength=size) * len(general.ids.values) / len(side.words)
    ratios = np.clip(np.log((expected + 0.5) / (seen + 0.5)), -_MOST_WEIRDNESS, _MOST_WEIRDNESS)
    weirdness = source.mean(source.of_end_lemmas(ratios).mean(axis=0))
    return weirdness - weirdness.mean()


def _evidence(source: SpanFeatures, target: SpanFeatures, counts: Floats, target_counts: Floats) -> dict[str, Floats]:
    usual_counts = source.counts
    nested = np.maximum(source.nested_counts(across_function_word=True), target.nested_counts())
    unrepeated = _unrepeated_share(source)
    several = np.clip(np.maximum(source.content_words, target.content_words) - 1, 0, 1)
    cohesion = several * counts / np.maximum(*source.end_frequencies)
    copied = _copied_share(source, target)
    closing = (source.closing() + target.closing()) / 2
    source_left, source_right = source.company(closing)
    target_left, target_right = target.company(closing)
    return {
        "count": np.log((usual_counts - 0.8 * nested) * unrepeated + 0.5),
        "one sentence": usual_counts * unrepeated < 1.5,
        "nested": nested / usual_counts,
        "steady": np.minimum(usual_counts / np.sqrt(counts * target_counts), 1),
        "linked ends": np.maximum(_linked_ends(source), cohesion),
        "several words": several,
        "cohesion": cohesion,
        "many words": np.maximum(source.content_words - 2, 0),
        "function words": source.function_words(),
        "weak ends": source.weak_ends(),
        "closing": closing,
        "company": 4 * source_left + 2 * source_right + target_left + 2 * target_right,
        "beside figures": source.beside_figures(),
        "leading in": source.leading_in(),
        "name": np.minimum(source.capitalized(), target.capitalized()),
        "acronym": source.mean(source.side.is_acronym[source.spans.starts]),
        "spread": (source.spread() + target.spread()) / 2,
        "word length": (source.word_length() + target.word_length()) / 2,
        "copy": copied,
        "copied phrase": copied * several,
    }


def _stands_alone(source: SpanFeatures, counts: Floats) -> Bools:
    """Return whether it is neither a mere part of a longer run, nor words that could have met so often by chance."""
    tokens = len(source.side.words)
    expected = np.prod(source.end_frequencies, axis=0) / tokens
    surprise = counts * np.log(counts / expected) - (counts - expected)  # Poisson's log-likelihood ratio.
    is_no_accident = (source.content_words == 1) | ((counts > expected) & (surprise > 0.6 * np.log(tokens)))
    return is_no_accident & (source.nested_counts() <= _MOST_NESTED * source.counts)


def score_candidates(
    candidates: TermCandidates, sides: tuple[AnalyzedSide, AnalyzedSide], general: TokenizedText | None
) -> Floats:
    """Return a score from 0 to 1 for each, which is 0 for one that is no term at all."""
    usual = candidates.renderings.take(candidates.is_usual)
    source = SpanFeatures(sides[0], usual.source, usual.source.numbers)
    target = SpanFeatures(sides[1], usual.target, usual.source.numbers)
    counts = candidates.counts
    evidence = _evidence(source, target, counts, target.mean(usual.target_counts[usual.target.numbers]))
    if general is not None:
        evidence["rare in general"] = _weirdness(source, general)
    sums = np.sum([_WEIGHTS[name] * values for name, values in evidence.items()], axis=0)
    return _stands_alone(source, counts) / (1 + np.exp((_MIDDLING_SUM - sums) / _SUM_SCALE))
