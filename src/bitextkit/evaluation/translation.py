"""Scoring translations, with sacrebleu, NLTK and RapidFuzz."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

from nltk.translate.meteor_score import meteor_score
from nltk.translate.nist_score import corpus_nist
from rapidfuzz.distance import Levenshtein
from sacrebleu import BLEU, CHRF

from bitextkit.core.errors import BitextkitError, check_choice, counted
from bitextkit.evaluation.scores import Scores
from bitextkit.evaluation.ter import translation_edit_rate
from bitextkit.text.scripts import HAN, KANA, MYANMAR, THAI_AND_LAO
from bitextkit.text.tokens import tokenize_all

METRICS = ("bleu", "chrf", "ter", "nist", "wer", "meteor")
_UNSPACED = re.compile(f"[{HAN}{KANA}{MYANMAR}{THAI_AND_LAO}\u1780-\u17ff]")
_NO_WORDNET = SimpleNamespace(synsets=lambda word: [])
_UNSPACED_SHARE = 0.25
_NIST_ORDERS = 5


class _Segment(NamedTuple):
    """A line, as tokens."""

    translation: list[str]
    references: Sequence[list[str]]


def _is_unspaced(lines: Sequence[str]) -> bool:
    text = "".join(lines)
    return len(_UNSPACED.findall(text)) > _UNSPACED_SHARE * len(text)


def _spaced(lines: Sequence[str]) -> list[str]:
    text = tokenize_all(lines)
    return [" ".join(text.pieces(line)) for line in range(len(text))]


def _nist(segments: Sequence[_Segment]) -> float:
    translations, references = zip(*segments, strict=True)
    orders = min(_NIST_ORDERS, max(map(len, translations)))  # NLTK divides by each order's number of n-grams.
    return corpus_nist(references, translations, orders) if orders else 0


def _wer(segments: Sequence[_Segment]) -> float:
    """Each line counts against its nearest reference."""
    nearest = [
        min((Levenshtein.distance(reference, translation), len(reference)) for reference in references)
        for translation, references in segments
    ]
    edits, lengths = zip(*nearest, strict=True)
    return 100 * sum(edits) / max(sum(lengths), 1)


def _meteor(segments: Sequence[_Segment]) -> float:
    scores = [meteor_score(references, translation, wordnet=_NO_WORDNET) for translation, references in segments]
    return 100 * sum(scores) / len(scores)


def _check_references(predicted: Sequence[str], references: Sequence[Sequence[str]]) -> None:
    if any(isinstance(lines, str) for lines in (predicted, *references)):
        raise BitextkitError("Give the translation and each reference as a list of lines, not as one string.")
    for reference in references:
        if len(reference) != len(predicted):
            raise BitextkitError(
                f"The translation has {counted(len(predicted), 'line')} but a reference has {len(reference):,}. "
                "They must match line by line."
            )
    if not references or not all(any(map(str.strip, reference)) for reference in references):
        raise BitextkitError("There is no text in the reference. Check the path.")


def evaluate_translation(
    predicted: Sequence[str], *references: Sequence[str], metrics: Sequence[str] | None = None, lowercase: bool = False
) -> Scores:
    """Give BLEU, chrF, TER, WER and METEOR in percent, and NIST. The first three equal sacrebleu's by default.

    NIST, WER and METEOR count BLEU's tokens. Scripts without blanks are first cut into words.
    """
    metrics = metrics or METRICS
    for metric in metrics:
        check_choice(metric, METRICS, "metric")
    _check_references(predicted, references)
    texts = [[line.lower() if lowercase else line for line in lines] for lines in (predicted, *references)]
    unspaced = _is_unspaced(references[0])
    translation, *reference_texts = texts
    spaced_translation, *spaced_references = map(_spaced, texts) if unspaced else texts
    bleu = BLEU(force=True)

    def tokens(line: str) -> list[str]:
        return bleu.tokenizer(line).split()

    @cache
    def segments() -> list[_Segment]:
        rows = zip(spaced_translation, *spaced_references, strict=True)
        return [_Segment(tokens(line), list(map(tokens, alternatives))) for line, *alternatives in rows]

    measures: dict[str, Callable[[], float]] = {
        "bleu": lambda: bleu.corpus_score(spaced_translation, spaced_references).score,
        "chrf": lambda: CHRF().corpus_score(translation, reference_texts).score,
        "ter": lambda: translation_edit_rate(spaced_translation, spaced_references),
        "nist": lambda: _nist(segments()),
        "wer": lambda: _wer(segments()),
        "meteor": lambda: _meteor(segments()),
    }
    figures = {metric: float(measures[metric]()) for metric in metrics}
    return Scores(figures | {"tokens": "icu+13a" if unspaced else "13a"})
