"""Counting the linked word pairs of a corpus, shard by shard."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.results.links import Links
from bitextkit.sharding.spill import Lazy, Spillable, spillable
from bitextkit.text.vocabulary import number

Renaming = Callable[[Sequence[str], Ints], tuple[Sequence[str], Ints]]
"""From a side's forms and their frequencies to its words, and each form's word."""


class Renamed(NamedTuple):
    """Shards whose tokens are numbered alike. They hold no forms of their own."""

    words: list[Sequence[str]]
    frequencies: list[Floats]
    shards: list[Lazy[Links]]
    firsts: list[int]


def _renumbered(shard: Lazy[Links], numbers: Lazy[list[Ints]]) -> Links:
    links = shard()
    source, target = (
        replace(text, forms=(), ids=text.ids.mapped(own))
        for text, own in zip((links.source, links.target), numbers(), strict=True)
    )
    return replace(links, source=source, target=target)


def as_written(forms: Sequence[str], _: Ints) -> tuple[Sequence[str], Ints]:
    return forms, np.arange(len(forms), dtype=np.int32)


def renamed(links: Links, rename: Renaming = as_written) -> Renamed:
    shards, ids, counts, firsts = links.shards(), (dict[str, int](), dict[str, int]()), [np.zeros(0)] * 2, [0]
    hold, numbers = spillable if len(shards) > 1 else Spillable, []
    for part in (shard() for shard in shards):
        own = [number(text.forms, known) for text, known in zip((part.source, part.target), ids, strict=True)]
        for side, text in enumerate((part.source, part.target)):
            counts[side] = np.pad(counts[side], (0, len(ids[side]) - len(counts[side])))
            np.add.at(counts[side], own[side], np.bincount(text.ids.values, minlength=len(text.forms)) * 1.0)
        numbers.append(hold(own))
        firsts.append(firsts[-1] + len(part))
    words, of_form = zip(*map(rename, map(list, ids), counts), strict=True)
    numbers = [hold([table.take(side) for table, side in zip(of_form, own(), strict=True)]) for own in numbers]
    frequencies = list(map(np.bincount, of_form, counts, map(len, words)))
    return Renamed(
        list(words), frequencies, [partial(_renumbered, *both) for both in zip(shards, numbers, strict=True)], firsts
    )


def merge_pairs(parts: Iterable[Sequence[Array]], ways: Sequence[np.ufunc]) -> tuple[PairIndex, list[Array]]:
    """Each part has distinct pairs of a source and a target word, and then columns to join in these `ways`."""
    index, columns = PairIndex(), list[Array]()
    for source, target, *more in parts:
        known, ids = len(index), index.add(source, target)
        old, columns = ids < known, columns or [own[:0] for own in more]
        for n, (way, own) in enumerate(zip(ways, more, strict=True)):
            columns[n] = np.concatenate([columns[n], own[~old]])
            columns[n][ids[old]] = way(columns[n][ids[old]], own[old])
    return index, columns
