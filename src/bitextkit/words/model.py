"""A trained word aligner: train it, use it, teach it more, save it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError, check_probability
from bitextkit.core.links import Alignment, Links
from bitextkit.core.progress import track
from bitextkit.core.result import PathLike
from bitextkit.core.threads import parallel_map, use_threads
from bitextkit.formats.archive import read_archive, write_archive
from bitextkit.text.dictionary import Dictionary, check_dictionary
from bitextkit.text.keys import matching_key
from bitextkit.text.vocabulary import EncodedText, positions
from bitextkit.words.cells import Block, cut_blocks, positions_by_pair
from bitextkit.words.classic.engine import ClassicEngine
from bitextkit.words.corpus import Tokenized, alignable, number_dictionary, tokenize_bitext, tokenize_sides
from bitextkit.words.engine import AutoEngine
from bitextkit.words.methods import WORD_METHODS, Classic, WordMethod, word_method

_KIND, _VERSION = "word model", 1
_SCORE_DECIMALS = 4


@dataclass(frozen=True, repr=False, eq=False)
class WordModel:
    """Make one with `train_words` or `load_model`. It never changes, and threads may share it."""

    method: WordMethod
    engine: AutoEngine | ClassicEngine
    stop_words: frozenset[str]
    tokenized: bool
    """Whether it was trained on text that was already tokenised."""

    def __repr__(self) -> str:
        source, target = self.engine.words
        return f"WordModel({self.method.name}, {len(source):,} source words, {len(target):,} target words)"

    def align(self, source: str, target: str, *, tokenized: bool = False, threshold: float | None = None) -> Alignment:
        """Link the words of one sentence pair."""
        return self._align(tokenize_sides([source], [target], tokenized), threshold)[0]

    def align_all(self, bitext: BitextLike, *, threshold: float | None = None, threads: int | None = None) -> Links:
        """Link the words of every pair. A higher `threshold` gives fewer and surer links."""
        with use_threads(threads):
            return self._align(tokenize_bitext(as_bitext(bitext)), threshold)

    def _align(self, sides: Tokenized, threshold: float | None) -> Links:
        least = self.engine.threshold if threshold is None else threshold
        check_probability(least, "threshold")
        (source, source_places), (target, target_places) = alignable(sides, self.stop_words)
        link = self.engine.linker((source.words, target.words))

        def align_block(block: Block) -> tuple[Ragged, Floats]:
            cells, scores = link(block)
            scores = scores.astype(np.float64).round(_SCORE_DECIMALS)
            kept = np.flatnonzero(scores >= least)
            return positions_by_pair(block, cells.take(kept)), scores.take(kept)

        blocks = cut_blocks(source.ids, target.ids)
        parts, scores = zip(*track(parallel_map(align_block, blocks), "Aligning words", len(blocks)), strict=True)
        cells = Ragged.join(parts)
        for column, (text, places) in enumerate([(source, source_places), (target, target_places)]):
            if places is not None:
                _restore_positions(
                    cells.values[:, column], cells.rows, text.ids.offsets, places, sides[column].ids.offsets
                )
        return Links(*sides, cells, np.concatenate(scores))

    def learn(
        self,
        bitext: BitextLike,
        *,
        parallel: BitextLike | None = None,
        dictionary: Dictionary = (),
        threads: int | None = None,
    ) -> WordModel:
        """Return a model that knows these pairs too. The first corpus is not needed."""
        return _train(self.method, [bitext, parallel], dictionary, self.stop_words, threads, self)

    def symmetrized(self, how: str) -> WordModel:
        """Return this classic model with another way of joining its two directions."""
        if not isinstance(self.method, Classic):
            raise BitextkitError(
                "Only the classic methods are symmetrised. Use a threshold to get fewer or more links."
            )
        method = replace(self.method, symmetrize=how)
        return replace(self, method=method, engine=ClassicEngine.restore(method, self.engine.stored()))

    def save(self, path: PathLike) -> None:
        header = {
            "method": self.method.name,
            "settings": asdict(self.method),
            "stop_words": sorted(self.stop_words),
            "tokenized": self.tokenized,
        }
        write_archive(path, _KIND, _VERSION, header, self.engine.stored())


def _restore_positions(positions: Ints, pairs: Ints, offsets: Ints, places: Ints, original_offsets: Ints) -> None:
    """Make positions among the aligned tokens count all the tokens of their sentence again."""
    positions[:] = places[offsets[pairs] + positions] - original_offsets[pairs]


def load_model(path: PathLike) -> WordModel:
    """Load a saved word model. It aligns exactly as it did before it was saved."""
    with read_archive(path, _KIND, _VERSION) as (header, arrays):
        method = WORD_METHODS[header["method"]](**header["settings"])
        engine = ClassicEngine.restore(method, arrays) if isinstance(method, Classic) else AutoEngine.restore(arrays)
        return WordModel(method, engine, frozenset(header["stop_words"]), header["tokenized"])


def _train(
    method: WordMethod,
    corpora: Sequence[BitextLike | None],
    dictionary: Dictionary,
    stop_words: frozenset[str],
    threads: int | None,
    earlier: WordModel | None = None,
) -> WordModel:
    bitexts = [as_bitext(corpus) for corpus in corpora if corpus is not None]
    old = earlier.engine if earlier else None
    ids = [positions(words) for words in (old.words if old else ((), ()))]
    with use_threads(threads):
        texts = [alignable(tokenize_bitext(bitext), stop_words) for bitext in bitexts]
        numbered = [Ragged.join([text[side][0].renumbered(ids[side]) for text in texts]) for side in (0, 1)]
        entries = check_dictionary(dictionary, ids[0], ids[1])
        listed = number_dictionary(entries, ids)
        if not ids[0]:
            raise BitextkitError(
                "There is no pair with words on both sides, so there is nothing to learn from. Check the input."
            )
        source, target = (EncodedText(list(words), text) for words, text in zip(ids, numbered, strict=True))
        engine: AutoEngine | ClassicEngine
        if isinstance(method, Classic):
            engine = ClassicEngine.train(
                method, source, target, listed, old if isinstance(old, ClassicEngine) else None
            )
        else:
            engine = AutoEngine.train(source, target, listed, old if isinstance(old, AutoEngine) else None)
    return WordModel(method, engine, stop_words, earlier.tokenized if earlier else bitexts[0].tokenized)


def train_words(
    bitext: BitextLike,
    *,
    method: str | WordMethod = "auto",
    parallel: BitextLike | None = None,
    dictionary: Dictionary = (),
    stop_words: Iterable[str] = (),
    threads: int | None = None,
) -> WordModel:
    """Learn a word model from sentence pairs, and from any more `parallel` text and word pairs.

    `stop_words` are never linked, on either side.
    """
    return _train(
        word_method(method), [bitext, parallel], dictionary, frozenset(map(matching_key, stop_words)), threads
    )
