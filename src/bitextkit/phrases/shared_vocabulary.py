"""One numbering of words for all the shards of an aligned corpus, so that their counts can be added up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.phrases.long_pairs import without_skipped_pairs
from bitextkit.results.links import Links
from bitextkit.sharding.spill import Lazy, Spillable, spillable
from bitextkit.words.counts import WordTotals

FormGrouping = Callable[[Sequence[str], Ints], tuple[Sequence[str], Ints]]
"""From a side's forms and their frequencies to its words, and each form's word."""


class SharedVocabulary(NamedTuple):
    words: list[Sequence[str]]
    """For each side."""
    frequencies: list[Floats]
    shards: list[Lazy[Links]]
    """Their tokens are positions in `words`, and they hold no forms."""
    first_pairs: list[int]
    """Where each shard starts, and then the number of pairs."""


def _renumbered(shard: Lazy[Links], word_of_form: Lazy[list[Ints]]) -> Links:
    links = without_skipped_pairs(shard())
    source, target = (
        replace(text, forms=(), ids=text.ids.mapped(table))
        for text, table in zip((links.source, links.target), word_of_form(), strict=True)
    )
    return replace(links, source=source, target=target)


def _each_form_a_word(forms: Sequence[str], _: Ints) -> tuple[Sequence[str], Ints]:
    return forms, np.arange(len(forms), dtype=np.int32)


def share_vocabulary(links: Links, group_forms: FormGrouping = _each_form_a_word) -> SharedVocabulary:
    shards = links.shards()
    hold = spillable if len(shards) > 1 else Spillable
    totals = WordTotals(), WordTotals()
    form_numbers = []
    first_pairs = [0]
    for load in shards:
        shard = without_skipped_pairs(load())
        numbers = [
            side.add(text.forms, np.bincount(text.ids.values, minlength=len(text.forms)))
            for side, text in zip(totals, (shard.source, shard.target), strict=True)
        ]
        form_numbers.append(hold(numbers))
        first_pairs.append(first_pairs[-1] + len(shard))
    words, word_of_form = zip(*(group_forms(list(side.ids), side.frequencies) for side in totals), strict=True)
    frequencies = [
        np.bincount(table, side.frequencies, len(vocabulary))
        for table, side, vocabulary in zip(word_of_form, totals, words, strict=True)
    ]
    renumbered: list[Lazy[Links]] = []
    for load, load_numbers in zip(shards, form_numbers, strict=True):
        tables = [table.take(forms) for table, forms in zip(word_of_form, load_numbers(), strict=True)]
        renumbered.append(partial(_renumbered, load, hold(tables)))
    return SharedVocabulary(list(words), frequencies, renumbered, first_pairs)
