"""Scoring translations, with sacrebleu, NLTK and RapidFuzz."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from types import SimpleNamespace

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

_Pairs = Sequence[tuple[Sequence[list[str]], list[str]]]
"""Each line's references and its translation, as tokens."""


def _spaced(lines: Sequence[str]) -> list[str]:
    text = tokenize_all(lines)
    return [" ".join(text.pieces(n)) for n in range(len(text))]


def _nist(pairs: _Pairs) -> float:
    references, found = zip(*pairs, strict=True)
    orders = min(5, max(map(len, found)))
    return corpus_nist(references, found, orders) if orders else 0


def _wer(pairs: _Pairs) -> float:
    nearest = [min((Levenshtein.distance(one, words), len(one)) for one in rows) for rows, words in pairs]
    return 100 * sum(edits for edits, _ in nearest) / max(sum(size for _, size in nearest), 1)


def _meteor(pairs: _Pairs) -> float:
    return 100 * sum(meteor_score(rows, words, wordnet=_NO_WORDNET) for rows, words in pairs) / len(pairs)


def evaluate_translation(
    predicted: Sequence[str], *references: Sequence[str], metrics: Sequence[str] | None = None, lowercase: bool = False
) -> Scores:
    """Give BLEU, chrF, TER, WER and METEOR in percent, and NIST. The first three are sacrebleu's, at its defaults.

    NIST, WER and METEOR count BLEU's tokens. Scripts without blanks are first cut into words.
    """
    for metric in (metrics := metrics or METRICS):
        check_choice(metric, METRICS, "metric")
    for reference in references:
        if len(reference) != len(predicted) or isinstance(reference, str):
            raise BitextkitError(
                f"The translation has {counted(len(predicted), 'line')} but a reference has {len(reference):,}. "
                "They must match line by line."
            )
    if not references or not all(any(map(str.strip, reference)) for reference in references):
        raise BitextkitError("There is no text in the reference. Check the path.")
    texts, whole = (
        [[line.lower() if lowercase else line for line in side] for side in (predicted, *references)],
        "".join(references[0]),
    )
    unspaced, bleu = 4 * len(_UNSPACED.findall(whole)) > len(whole), BLEU(force=True)
    spaced = list(map(_spaced, texts)) if unspaced else texts

    @cache
    def pairs() -> _Pairs:
        found, *right = ([bleu.tokenizer(line).split() for line in side] for side in spaced)
        return list(zip(zip(*right, strict=True), found, strict=True))

    measures: dict[str, Callable[[], float]] = {
        "bleu": lambda: bleu.corpus_score(spaced[0], spaced[1:]).score,
        "chrf": lambda: CHRF().corpus_score(texts[0], texts[1:]).score,
        "ter": lambda: translation_edit_rate(spaced[0], spaced[1:]),
        "nist": lambda: _nist(pairs()),
        "wer": lambda: _wer(pairs()),
        "meteor": lambda: _meteor(pairs()),
    }
    figures = {metric: float(measures[metric]()) for metric in metrics}
    return Scores(figures | {"tokens": "icu+13a" if unspaced else "13a"})
