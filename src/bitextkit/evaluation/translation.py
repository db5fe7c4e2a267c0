"""Scoring translations, in sacreBLEU's tokens. METEOR is NLTK's, and WER RapidFuzz's."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from types import SimpleNamespace
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from sacrebleu import BLEU

from bitextkit.core.arrays import Ragged, code_points, offsets_of
from bitextkit.core.errors import BitextkitError, check_choice, counted
from bitextkit.evaluation.ngram_scores import bleu, chrf, nist
from bitextkit.evaluation.scores import Scores
from bitextkit.evaluation.ter import translation_edit_rate
from bitextkit.text.scripts import HAN, KANA, MYANMAR, THAI_AND_LAO
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import number

METRICS = ("bleu", "chrf", "ter", "nist", "wer", "meteor")
_UNSPACED = re.compile(f"[{HAN}{KANA}{MYANMAR}{THAI_AND_LAO}\u1780-\u17ff]")
_NO_WORDNET = SimpleNamespace(synsets=lambda word: [])
_UNSPACED_SHARE = 0.25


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


def _numbered(texts: Sequence[Sequence[list[str]]]) -> list[Ragged]:
    ids: dict[str, int] = {}
    return [Ragged(number(chain.from_iterable(lines), ids), offsets_of(list(map(len, lines)))) for lines in texts]


def _without_blanks(lines: Sequence[str]) -> Ragged:
    return code_points(["".join(line.split()) for line in lines])


def _wer(segments: Sequence[_Segment]) -> float:
    """Each line counts against its nearest reference."""
    nearest = [
        min((Levenshtein.distance(reference, translation), len(reference)) for reference in references)
        for translation, references in segments
    ]
    edits, lengths = zip(*nearest, strict=True)
    return 100 * sum(edits) / max(sum(lengths), 1)


def _meteor(segments: Sequence[_Segment]) -> float:
    from nltk.stem.porter import PorterStemmer  # NLTK is slow to import.
    from nltk.translate.meteor_score import meteor_score

    stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
    scores = [meteor_score(references, line, stemmer=stemmer, wordnet=_NO_WORDNET) for line, references in segments]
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
    spaced_texts = list(map(_spaced, texts)) if unspaced else texts
    spaced_translation, *spaced_references = spaced_texts
    tokenizer = BLEU().tokenizer

    @cache
    def tokens() -> list[list[list[str]]]:
        return [[tokenizer(line.rstrip()).split() for line in lines] for lines in spaced_texts]

    def segments() -> list[_Segment]:
        return [_Segment(line, alternatives) for line, *alternatives in zip(*tokens(), strict=True)]

    measures: dict[str, Callable[[], float]] = {
        "bleu": lambda: bleu(_numbered(tokens())),
        "chrf": lambda: chrf(list(map(_without_blanks, texts))),
        "ter": lambda: translation_edit_rate(spaced_translation, spaced_references),
        "nist": lambda: nist(_numbered(tokens())),
        "wer": lambda: _wer(segments()),
        "meteor": lambda: _meteor(segments()),
    }
    figures = {metric: float(measures[metric]()) for metric in metrics}
    return Scores(figures | {"tokens": "icu+13a" if unspaced else "13a"})
