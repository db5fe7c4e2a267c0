"""Whether a text runs the way that a model was trained, by the unigram language models of the model's two sides.

    lean(w) = log((p_source(w) + e) / (p_target(w) + e)),  where e is the share of half an occurrence

The text is reversed if its target's words lean to the model's source, on average, clearly more than its source's do.
An unknown word leans neither way, and so the sides of a model for one language, such as of paraphrases, stay put.
"""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import repeat
from weakref import WeakKeyDictionary

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.results.bitext import Bitext
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.words.protocol import CountingEngine, Vocabularies

_COMMON_WORDS = 20_000
_SAMPLED_RUNS = 4
_SAMPLED_SENTENCES = 200
_SAMPLED_CHARACTERS = 2_000
_SAMPLED_TOKENS = 4_000
_LEAST_LEAN = 0.5  # In nats a word.
_LEAST_KNOWN_SHARE = 0.15
_FEWEST_WORDS = 8  # Fewer may well all be new.

# Both take longer to make than a pair takes to align.
_profiles: WeakKeyDictionary[CountingEngine, UnigramProfile] = WeakKeyDictionary()
_turned_engines: WeakKeyDictionary[CountingEngine, CountingEngine] = WeakKeyDictionary()


def _common_word_shares(words: Sequence[str], frequencies: Floats) -> dict[str, float]:
    common = np.argsort(-frequencies, kind="stable")[:_COMMON_WORDS]
    shares = frequencies[common] / max(frequencies.sum(), 1)
    return {words[word]: share for word, share in zip(common.tolist(), shares.tolist(), strict=True)}


class UnigramProfile:
    """The common words of a model's source and target."""

    def __init__(self, words: Vocabularies, frequencies: Sequence[Floats]) -> None:
        source, target = map(_common_word_shares, words, frequencies)
        smoothing = 0.5 / max(1.0, *(float(side.sum()) for side in frequencies))
        self._common_words = source.keys(), target.keys()
        self._leans = {
            word: math.log((source.get(word, 0) + smoothing) / (target.get(word, 0) + smoothing))
            for word in source | target
        }

    def _mean_lean(self, words: Sequence[str]) -> float:
        return sum(map(self._leans.get, words, repeat(0.0))) / max(len(words), 1)

    def is_reversed(self, source_words: Sequence[str], target_words: Sequence[str]) -> bool | None:
        """Return None if the words do not tell."""
        lean = self._mean_lean(target_words) - self._mean_lean(source_words)
        return lean > 0 if abs(lean) > _LEAST_LEAN else None

    def is_foreign(self, side: int, words: Sequence[str]) -> bool:
        """Tell whether the model's `side` lacks nearly all these words."""
        known = sum(map(self._common_words[side].__contains__, words))
        return len(words) >= _FEWEST_WORDS and known < _LEAST_KNOWN_SHARE * len(words)


def profile_of(engine: CountingEngine) -> UnigramProfile:
    if engine not in _profiles:
        _profiles[engine] = UnigramProfile(engine.words, engine.frequencies())
    return _profiles[engine]


def turned_round(engine: CountingEngine) -> CountingEngine:
    if engine not in _turned_engines:
        logging.getLogger("bitextkit").info("The word model was trained the other way round, so it is turned round.")
        _turned_engines[engine] = engine.turned_round()
    return _turned_engines[engine]


def _sampled(count: int, most: int) -> Sequence[int]:
    """Return at most so many of `count` places, in runs. Scattered ones would load every page of a large corpus."""
    if count <= most:
        return range(count)
    starts = (count * run // _SAMPLED_RUNS for run in range(_SAMPLED_RUNS))
    return [start + step for start in starts for step in range(most // _SAMPLED_RUNS)]


def telling_words(text: TokenizedText, stop_words: Collection[str] = ()) -> list[str]:
    """Return a sample of the words. Numbers and punctuation are in every language, and stop words are not counted."""
    encoded = encode(text)
    ids = encoded.ids.values
    if len(ids) > _SAMPLED_TOKENS:
        ids = ids[_sampled(len(ids), _SAMPLED_TOKENS)]
    words = map(encoded.words.__getitem__, ids.tolist())
    return [word for word in words if word[0].isalpha() and word not in stop_words]


def sampled_tokens(sentences: Sequence[str], tokenized: bool) -> TokenizedText:
    numbers = _sampled(len(sentences), _SAMPLED_SENTENCES)
    return tokenize_all([sentences[number][:_SAMPLED_CHARACTERS] for number in numbers], tokenized=tokenized)


def runs_other_way(bitext: Bitext, parallel: Bitext) -> bool:
    """Tell whether the source of `parallel` is in the language of the bitext's target."""

    def sampled_words(text: Bitext) -> list[list[str]]:
        return [telling_words(sampled_tokens(side, text.tokenized)) for side in (text.sources, text.targets)]

    source, target = map(Counter, sampled_words(parallel))
    frequencies = [np.array(list(side.values()), np.float64) for side in (source, target)]
    return bool(UnigramProfile((list(source), list(target)), frequencies).is_reversed(*sampled_words(bitext)))


def turned_like(bitext: Bitext, parallel: Bitext) -> Bitext:
    """Return more `parallel` text, with its sides swapped if it runs the other way than the bitext."""
    if not runs_other_way(bitext, parallel):
        return parallel
    logging.getLogger("bitextkit").info("The parallel text runs the other way round, so it is turned round.")
    return Bitext.from_lines(parallel.targets, parallel.sources, tokenized=parallel.tokenized)
