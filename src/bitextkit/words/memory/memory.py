"""An alignment memory: it stores aligned pairs, and reuses a person's corrections for pairs that are much like them.

After Khaing and Soe, "Implementation of Word Alignment System for English-Myanmar Machine Translation".
The paper reuses every stored pair; here only corrected ones outrank the model in use, and the others are a record of
the words that have been met. The paper fills a match's gaps from a dictionary and infers one unknown word; here the
word model, which knows the dictionary, fills any number of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.results.links import Links
from bitextkit.sharding.spill import Spillable, spillable
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.normalize import is_word, matching_key
from bitextkit.text.splitting.elision import cut_elisions
from bitextkit.words.blocks import MAX_TOKENS
from bitextkit.words.memory.reuse import reuse
from bitextkit.words.memory.search import PairSearch
from bitextkit.words.memory.store import ScoredLink, Store, StoredPair
from bitextkit.words.tokenized_corpus import stop_word_keys


class CorrectionCounts(NamedTuple):
    """What `AlignmentMemory.correct` did with the pairs."""

    added: int
    replaced: int
    """Their earlier correction had other links."""
    unchanged: int
    skipped: int
    """They have an empty side, or are too long."""


def _pairs(links: Links) -> Iterator[StoredPair]:
    for pair in range(len(links)):
        yield StoredPair(links.source.pieces(pair), links.target.pieces(pair), links.scored_cells(pair))


def _is_alignable(pair: StoredPair) -> bool:
    return 0 < len(pair.source) <= MAX_TOKENS and 0 < len(pair.target) <= MAX_TOKENS


def _cells(pair: StoredPair) -> set[tuple[int, int]]:
    return {(i, j) for i, j, _ in pair.links}


def _word_pairs(pair: StoredPair, links: Iterable[ScoredLink]) -> list[tuple[str, str]]:
    linked = ((pair.source[i].lower(), pair.target[j].lower()) for i, j, _ in links)
    return [(source, target) for source, target in linked if is_word(source) and is_word(target)]


def _without(words: Collection[str], pair: StoredPair, links: list[ScoredLink]) -> list[ScoredLink]:
    if not words:
        return links
    return [
        (i, j, score)
        for i, j, score in links
        if matching_key(pair.source[i]) not in words and matching_key(pair.target[j]) not in words
    ]


class AlignmentMemory:
    """Opens the SQLite file at `path`, or makes it. Use it in a `with` block, or close it."""

    def __init__(self, path: PathLike) -> None:
        self._store = Store(path)
        self._corrections = PairSearch()
        self._indexed_version: int | None = None
        self._stored_words: tuple[set[str], set[str]] = (set(), set())
        self._last_read_id = 0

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

    def _read_new_words(self) -> None:
        """Note the words of the pairs that have been added, by this process or another."""
        source_tokens, target_tokens = set[str](), set[str]()
        for pair_id, source, target in self._store.texts_after(self._last_read_id):
            source_tokens.update(source)
            target_tokens.update(target)
            self._last_read_id = pair_id
        for words, tokens in zip(self._stored_words, (source_tokens, target_tokens), strict=True):
            words.update(map(matching_key, [*tokens, *cut_elisions(tokens)]))

    def _index_new_corrections(self) -> None:
        """Listing the corrections takes longer than aligning a pair, so do it only when there may be new ones."""
        version = self._store.data_version()
        if version != self._indexed_version:
            new_ids = [pair_id for pair_id in self._store.corrected_ids() if pair_id not in self._corrections]
            self._corrections.add({pair_id: self._store.tokens(pair_id) for pair_id in new_ids})
            self._indexed_version = version

    def _revised(
        self, links: Links, stop_words: Collection[str], threshold: float
    ) -> Iterator[tuple[StoredPair, list[ScoredLink]]]:
        """Yield each pair with the links that corrections leave it, and those of them that no person made."""
        self._index_new_corrections()
        matches = self._corrections.best_matches((links.source, links.target))
        for pair, match in track(zip(_pairs(links), matches, strict=True), "Using the memory", len(links)):
            carried: list[ScoredLink] = []
            computed = list(pair.links)
            if match is not None and _is_alignable(pair):
                carried, computed = reuse(self._store.get(match), pair, threshold)
            carried = _without(stop_words, pair, carried)
            computed = _without(stop_words, pair, computed)
            yield pair._replace(links=sorted(carried + computed)), computed

    def recall(self, links: Links, *, stop_words: Collection[str] = (), threshold: float = 0) -> Links:
        """Return a model's `links`, revised by the corrections. Nothing is stored.

        The `threshold` that the model aligned with also holds for links that are found by elimination.
        """
        with self._store.explaining_errors():
            rows = [pair.links for pair, _ in self._revised(links, stop_word_keys(stop_words), threshold)]
        return Links.from_rows(links.source, links.target, rows)

    def align(
        self, links: Links, *, dictionary: Dictionary = (), stop_words: Collection[str] = (), threshold: float = 0
    ) -> Links:
        """Like `recall`, and store the pairs that are new.

        A new link of a word that neither the memory nor the `dictionary` holds is recorded as inferred.
        """
        entries = entries_of(dictionary)
        dictionary_words = [{matching_key(entry[side]) for entry in entries} for side in (0, 1)]
        stop_keys = stop_word_keys(stop_words)
        shards = links.shards()
        hold = spillable if len(shards) > 1 else Spillable
        with self._store.transaction():
            parts = [hold(self._align_shard(shard(), dictionary_words, stop_keys, threshold)) for shard in shards]
        return Links.of_shards(parts, [len(part()) for part in parts])

    def _align_shard(
        self, links: Links, dictionary_words: Sequence[set[str]], stop_words: Collection[str], threshold: float
    ) -> Links:
        def is_unknown(side: int, word: str) -> bool:
            key = matching_key(word)
            return key not in self._stored_words[side] and key not in dictionary_words[side]

        self._read_new_words()
        pairs = []
        computed_counts = Counter[tuple[str, str]]()
        for pair, computed in self._revised(links, stop_words, threshold):
            pairs.append(pair)
            computed_counts.update(_word_pairs(pair, computed))
        self._store.put(filter(_is_alignable, pairs))
        self._store.count_inferred(
            (source, target, count)
            for (source, target), count in computed_counts.items()
            if is_unknown(0, source) or is_unknown(1, target)
        )
        return Links.from_rows(links.source, links.target, [pair.links for pair in pairs])

    def correct(self, links: Links) -> CorrectionCounts:
        """Store links that a person has checked. They win over a model's from now on."""
        added = replaced = unchanged = skipped = 0
        withdrawn = Counter[tuple[str, str]]()
        self._indexed_version = None  # Our own writes do not change the store's version.
        with self._store.transaction():
            for pair in _pairs(links):
                if not _is_alignable(pair):
                    skipped += 1
                    continue
                earlier = self._store.find(pair)
                if earlier is None or not earlier.corrected:
                    added += 1
                elif _cells(earlier) == _cells(pair):
                    unchanged += 1
                else:
                    replaced += 1
                if earlier and _cells(earlier) - _cells(pair):
                    withdrawn.update(Counter(_word_pairs(pair, earlier.links)) - Counter(_word_pairs(pair, pair.links)))
                self._store.put([pair._replace(corrected=True)])
            self._store.count_inferred((source, target, -count) for (source, target), count in withdrawn.items())
        return CorrectionCounts(added, replaced, unchanged, skipped)

    def inferred(self) -> list[tuple[str, str, int]]:
        """Return (source word, target word, count) for the word pairs that were inferred."""
        return self._store.inferred()
