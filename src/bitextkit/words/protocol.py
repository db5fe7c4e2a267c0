"""What a word alignment method must provide. Each method in methods.py names a class that does."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from bitextkit.core.arrays import Array, Floats, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.links import Links
from bitextkit.results.review import Review
from bitextkit.text.dictionary import Dictionary, check_dictionary
from bitextkit.text.vocabulary import positions
from bitextkit.vectors.protocol import Encodes
from bitextkit.vectors.static import WordVectors
from bitextkit.words.blocks import MAX_TOKENS
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.tokenized_corpus import Tokenized, shards_in_tokens
from bitextkit.words.training_corpus import TrainingCorpus, number_corpus, number_dictionary

GoldLike = PathLike | Review | Links | tuple[BitextLike, PathLike]
VectorsLike = Sequence[WordVectors | PathLike] | Literal["train"]
Vocabularies = tuple[Sequence[str], Sequence[str]]

NOTHING_TO_LEARN = (
    "There is no pair with words on both sides, so there is nothing to learn from. Check the input; the limit is "
    f"{MAX_TOKENS:,} tokens a side."
)


class TrainingData(NamedTuple):
    """What `train_words` was given. The encoder and the vectors are set only for a method that `takes` them."""

    corpora: Sequence[Bitext]
    """The bitext, and then any more parallel text."""
    dictionary: Dictionary
    stop_words: frozenset[str]
    encoder: Encodes | None = None
    encoder_sample: int | None = None
    vectors: VectorsLike | None = None
    joins_elisions: bool = False

    def numbered(self, earlier_words: Vocabularies = ((), ())) -> tuple[TrainingCorpus, WordPairs]:
        """Return the corpora and the dictionary as word numbers, which go on from those of `earlier_words`."""
        ids = list(map(positions, earlier_words))
        shards = [shard for bitext in self.corpora for shard in shards_in_tokens(bitext, self.joins_elisions)]
        corpus = number_corpus(shards, self.stop_words, ids)
        dictionary_pairs = number_dictionary(check_dictionary(self.dictionary, ids[0], ids[1]), ids)
        if not ids[0]:
            raise BitextkitError(NOTHING_TO_LEARN)
        return corpus.with_words(ids), dictionary_pairs


class Aligner(Protocol):
    @abstractmethod
    def link(
        self, sides: Tokenized, stop_words: Collection[str], threshold: float, embedder: Embedder | None
    ) -> tuple[Ragged, Floats]:
        """Return each pair's sorted (source position, target position) rows, and their scores from 0 to 1."""


class WordEngine(Aligner, Protocol):
    """It is sent to workers by pickle, and shared by threads. `linking.BlockEngine` is the easy way to a `link`."""

    threshold: ClassVar[float]
    """The least score of a link, unless the user gives another."""

    @classmethod
    @abstractmethod
    def fit(cls, method: Any, data: TrainingData) -> Self:
        """Train with the settings of `method`, which is an instance of a class that names this engine."""

    def with_all_passes(self) -> Aligner:
        """Return what makes the links that users get. The engine's own `link` may stop sooner, for other engines."""
        return self


class CountingEngine(WordEngine):
    """An engine that learns counts of word pairs: its model can be saved, taught more and used as evidence."""

    words: Vocabularies

    @classmethod
    @abstractmethod
    def fit(cls, method: Any, data: TrainingData, earlier: Self | None = None) -> Self:
        """Train on top of what `earlier` has learnt."""

    @abstractmethod
    def frequencies(self) -> list[Floats]:
        """Return how often each side's `words` occurred."""

    @abstractmethod
    def link_counts(self) -> tuple[WordPairs, list[Floats]]:
        """Return how often word pairs were linked, and the `frequencies`."""

    @abstractmethod
    def turned_round(self) -> Self:
        """Return the engine that takes this one's target as its source."""

    @abstractmethod
    def stored(self) -> dict[str, Array]:
        """Return the arrays of the model file. None may hold a negative number."""

    @classmethod
    @abstractmethod
    def restore(cls, method: Any, arrays: Mapping[str, Array]) -> Self:
        """Undo `stored`. A ValueError or LookupError is reported as a damaged file."""
