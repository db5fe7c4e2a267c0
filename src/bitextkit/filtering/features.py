"""What the network sees of a pair: how well its words are linked, beside how well they usually are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.kernel import kernel
from bitextkit.core.pair_index import PairIndex
from bitextkit.core.threads import parallel_map
from bitextkit.filtering.link_support import support
from bitextkit.filtering.wrong_language import in_another_script, strangeness, sums
from bitextkit.results.links import Links
from bitextkit.text.normalize import is_word
from bitextkit.text.vocabulary import EncodedText, encode, look_up, positions
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.classic.engine import ClassicEngine
from bitextkit.words.model import WordModel

_USUAL_COVER = 0.6


class Described(NamedTuple):
    features: Floats
    hopeless: Bools
    """Whether a side is in the wrong script."""
    copies: Bools
    strange: Bools
    """Whether one side looks like another language."""
    partial: Bools
    """Whether one side is much better covered than the other."""


@kernel
def _worst_ends(offsets: Ints, shortfalls: Floats, out: Floats) -> None:
    """Fill in each row's largest sum over a start or an end."""
    for row in range(len(out)):
        total = lowest = highest = 0.0
        for value in shortfalls[offsets[row] : offsets[row + 1]]:
            total += value
            lowest, highest = min(lowest, total), max(highest, total)
        out[row] = max(highest, total - lowest)


def _borne_out(words: Ragged, known: Floats, supported: Floats) -> list[Floats]:
    missed = sums(words, known**2 * (1 - supported))
    return [
        2 * missed / (sums(words, known**2) + 0.2),
        np.log1p(missed),
        sums(words, supported) / (words.lengths + 0.5),
    ]


def _cover(text: EncodedText, covers: Floats) -> list[Floats]:
    """The first column is the share of the expected cover that a line has."""
    words, frequencies = text.ids, text.frequencies
    usual, seen = (covers.sum() + 50 * _USUAL_COVER) / (len(covers) + 50), frequencies[words.values]
    expected = ((np.bincount(words.values, covers)[words.values] - covers + 2 * usual) / (seen + 1)).clip(0.02, 0.98)
    rarities = np.log1p((len(covers) + 300) / (30 * seen))
    # Words that are nearly always linked are missed most.
    surprises, ends = -np.log1p(-expected) * (1 - covers), np.empty(len(words))
    _worst_ends(words.offsets, (expected * 0.7 - covers) * np.sqrt(rarities), ends)
    sizes, weights = words.lengths + 1.0, sums(words, rarities)
    return [
        (sums(words, covers * rarities) + 0.5) / (sums(words, expected * rarities) + 1),
        sums(words, covers) / sizes,
        sums(words, covers * rarities) / (weights + 1),
        sums(words, (covers > 0.8) * rarities) / (weights + 1),
        np.log1p(sums(words, covers * rarities)) / 2,
        sums(words, surprises) / sizes,
        ends / np.sqrt(sizes),
        np.log(sizes) - 3,
        np.full(len(words), usual),
    ]


def _length_gaps(texts: Sequence[EncodedText]) -> tuple[Floats, Floats]:
    """Return how much longer the target is than usual, as a logarithm and in deviations."""
    source, target = (
        sums(text.ids, np.array(list(map(len, text.words)), np.int32)[text.ids.values]) + 3 for text in texts
    )
    ratios, trust = np.log(target / source), len(source) / (len(source) + 10)
    by_words = np.log((texts[1].ids.lengths + 1) / (texts[0].ids.lengths + 1))
    gaps = trust * (ratios - np.median(ratios)) + (1 - trust) * by_words
    scaled = gaps * np.sqrt(1 + (texts[0].ids.lengths + texts[1].ids.lengths) / 30)
    return gaps, scaled / (trust * np.median(np.abs(scaled)) + (1 - trust) * 0.3 + 0.03)


def _copied(source: EncodedText, target: EncodedText) -> Floats:
    """Return the letters in words that both sides have, as a share of the longer side's."""
    index, letters = (
        PairIndex(),
        [np.array([sum(map(str.isalpha, word)) for word in text.words], np.int32) for text in (source, target)],
    )
    index.add(target.ids.rows, target.ids.values)
    shared = index.find(source.ids.rows, look_up(source.words, positions(target.words))[source.ids.values]) >= 0
    totals = [sums(text.ids, own[text.ids.values]) for text, own in zip((source, target), letters, strict=True)]
    return sums(source.ids, shared * letters[0][source.ids.values]) / np.maximum(np.maximum(*totals), 1)


def describe(links: Links, model: WordModel | None = None) -> Described:
    """The links' scores count only if they come from a `model` of the default engine."""
    whole, tokens = [encode(links.source), encode(links.target)], links.tokens()
    engine = model.engine if model and isinstance(model.engine, AutoEngine | ClassicEngine) else None
    scored = isinstance(engine, AutoEngine)
    supported, known = support(whole, tokens, links.scores if scored else np.ones(len(links.scores)), engine)
    scores = links.scores if scored else supported
    worded = [np.array(list(map(is_word, text.words)), bool)[text.ids.values] for text in whole]
    texts = [EncodedText(text.words, text.ids.where(own)) for text, own in zip(whole, worded, strict=True)]

    def side(n: int) -> Floats:
        covers, borne = np.zeros((2, len(worded[n])))
        np.maximum.at(covers, tokens[n], scores)
        np.maximum.at(borne, tokens[n], supported)
        columns = _cover(texts[n], covers[worded[n]]) + _borne_out(texts[n].ids, known[n][worded[n]], borne[worded[n]])
        return np.stack(columns + strangeness(texts[n], texts[1 - n]), axis=1, dtype=np.float32)

    sides, (gaps, deviations), copied = (
        list(parallel_map(side, (0, 1))),
        _length_gaps(texts),
        _copied(texts[0], texts[1]),
    )
    places = [(links.cells.values[:, n] + 0.5) / text.ids.lengths[links.cells.rows] for n, text in enumerate(whole)]
    astray = (sums(links.cells, scores * np.abs(places[0] - places[1])) + 0.2) / (sums(links.cells, scores) + 1)
    closed = [~np.append(own, True)[text.ids.offsets[1:] - 1] for own, text in zip(worded, whole, strict=True)]
    differ, size = closed[0] != closed[1], len(links)
    # The side that is better covered comes first, so that the languages can be swapped.
    swap = sides[0][:, :1] < sides[1][:, :1]
    sign = np.where(swap[:, 0], -1, 1)
    columns = [
        sign * gaps * 2, np.arcsinh(sign * deviations), np.arcsinh(np.abs(deviations)), copied,
        5 * astray, 5 * (astray - astray.mean()), differ * (1 - differ.mean()),
        np.full(size, np.log(min(size, 5000)) / 3 - 2), np.full(size, scored),
    ]  # fmt: skip
    features = np.hstack(
        [np.where(swap, *sides[::-1]), np.where(swap, *sides), np.stack(columns, axis=1)], dtype=np.float32
    )
    (rarer, apart, _), (_, foreign, swapped) = np.abs(sides[0] - sides[1])[:, -3:].T, np.maximum(*sides)[:, -3:].T
    strange = (apart > 1.2) & (foreign > 0.8) | (swapped > 0.3) | (rarer > 2)
    partial = (np.maximum(*sides)[:, 0] > 0.65) & (sign * gaps > 0.25)
    # A few words that are as common on both sides may be a name.
    untranslated = (copied == 1) & ((texts[0].ids.lengths > 3) | (swapped > 0.3))
    hopeless = in_another_script(texts[0]) | in_another_script(texts[1])
    return Described(features, hopeless, untranslated, strange | hopeless, partial)
