"""An alignment memory: it stores aligned pairs, and reuses their links for pairs that are much like them.

After Khaing and Soe, "Implementation of Word Alignment System for English-Myanmar Machine Translation".
The paper fills a match's gaps from a dictionary and infers one unknown word; here the word model, which
knows the dictionary, fills any number of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.spill import Spillable, spillable
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.normalize import is_word, matching_key
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.words.blocks import Block
from bitextkit.words.memory.reuse import reuse
from bitextkit.words.memory.search import Shelf
from bitextkit.words.memory.store import ScoredLink, Store, StoredPair


def _pairs(links: Links) -> Iterator[StoredPair]:
    return (
        StoredPair(links.source.pieces(n), links.target.pieces(n), links.scored_cells(n)) for n in range(len(links))
    )


def _word_pairs(pair: StoredPair, links: Iterable[ScoredLink]) -> list[tuple[str, str]]:
    linked = ((pair.source[i].lower(), pair.target[j].lower()) for i, j, _ in links)
    return [words for words in linked if is_word(words[0]) and is_word(words[1])]


def _without(words: Collection[str], pair: StoredPair, links: Iterable[ScoredLink]) -> list[ScoredLink]:
    return [
        link
        for link in links
        if matching_key(pair.source[link[0]]) not in words and matching_key(pair.target[link[1]]) not in words
    ]


class AlignmentMemory:
    """Opens the SQLite file at `path`, or makes it. Use it in a `with` block, or close it."""

    def __init__(self, path: PathLike) -> None:
        self._store = Store(path)
        self._word_ids: tuple[dict[str, int], dict[str, int]] = ({}, {})
        self._stored_words: tuple[set[str], set[str]] = (set(), set())
        self._shelves: list[Shelf] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def __len__(self) -> int:
        return len(self._store)

    def __repr__(self) -> str:
        return f"AlignmentMemory({str(self._store.path)!r})"

    def _numbered(self, texts: Sequence[TokenizedText], stored: bool) -> Block:
        sides = []
        for text, ids, words in zip(map(encode, texts), self._word_ids, self._stored_words, strict=True):
            sides.append(text.renumbered(ids).sorted())
            words.update(text.words if stored else ())
        return Block(*sides)

    def _catch_up(self) -> None:
        """Index the pairs that have been added, by this process or another."""
        if rows := self._store.texts_after(int(self._shelves[-1].ids[-1]) if self._shelves else 0):
            ids, *sides = zip(*rows, strict=True)
            self._shelves.append(
                Shelf(
                    np.array(ids), self._numbered([tokenize_all(side, tokenized=True) for side in sides], stored=True)
                )
            )
        # Shelves of like size merge, so that there are few and adding a pair stays cheap.
        while len(self._shelves) > 1 and len(self._shelves[-2].ids) <= 4 * len(self._shelves[-1].ids):
            self._shelves[-2:] = [self._shelves[-2].joined(self._shelves[-1])]

    def _matches(self, links: Links) -> Ints:
        self._catch_up()
        queries, corrected = (
            self._numbered([links.source, links.target], stored=False),
            np.array(self._store.corrected_ids()),
        )
        best, merits = np.full(len(links), -1), np.zeros(len(links))
        for shelf in self._shelves:
            found, found_merits = shelf.search(queries, corrected)
            best, merits = (
                np.where(found_merits.round(6) >= merits, found, best),
                np.maximum(merits, found_merits.round(6)),
            )
        return best

    def align(self, links: Links, *, dictionary: Dictionary = (), stop_words: Collection[str] = ()) -> Links:
        """Return a model's `links`, revised by what is stored, and store the result.

        A new link of a word that neither the memory nor the `dictionary` holds is recorded as inferred.
        """
        entries, shards = entries_of(dictionary), links.shards()
        with self._store.transaction():
            parts = [
                (spillable if len(shards) > 1 else Spillable)(self._revised(shard(), entries, stop_words))
                for shard in shards
            ]
        return Links.of_shards(parts, [len(part()) for part in parts])

    def _revised(self, links: Links, entries: Sequence[tuple[str, str]], stop_words: Collection[str]) -> Links:
        listed = [{matching_key(entry[side]) for entry in entries} for side in (0, 1)]
        results, inferred = [], Counter[tuple[str, str]]()

        def is_unknown(side: int, word: str) -> bool:
            return (key := matching_key(word)) not in self._stored_words[side] and key not in listed[side]

        for pair, match in track(
            zip(_pairs(links), self._matches(links).tolist(), strict=True), "Using the memory", len(links)
        ):
            carried, added = reuse(self._store.get(match), pair) if match >= 0 else ([], list(pair.links))
            if stop_words:
                carried, added = (_without(stop_words, pair, part) for part in (carried, added))
            results.append(pair._replace(links=sorted(carried + added)))
            inferred.update(_word_pairs(pair, added))
        self._store.put(pair for pair in results if pair.source and pair.target)
        self._store.count_inferred(
            (*words, count) for words, count in inferred.items() if any(map(is_unknown, (0, 1), words))
        )
        return Links.from_rows(links.source, links.target, [pair.links for pair in results])

    def correct(self, links: Links) -> None:
        """Store links that a person has checked. They win over a model's from now on."""
        with self._store.transaction():
            pairs, withdrawn = list(_pairs(links)), Counter[tuple[str, str]]()
            for pair, match in zip(pairs, self._matches(links).tolist(), strict=True):
                if match >= 0 and (old := self._store.get(match))[:2] == pair[:2]:
                    withdrawn += Counter(_word_pairs(old, old.links)) - Counter(_word_pairs(pair, pair.links))
            self._store.put(pair._replace(corrected=True) for pair in pairs if pair.source and pair.target)
            self._store.count_inferred((*words, -count) for words, count in withdrawn.items())

    def inferred(self) -> list[tuple[str, str, int]]:
        """Return (source word, target word, count) for the word pairs that were inferred."""
        return self._store.inferred()
