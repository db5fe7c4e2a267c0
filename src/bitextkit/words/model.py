"""A trained word aligner: train it, use it, teach it more, save it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.errors import BitextkitError, check_probability
from bitextkit.core.paths import PathLike
from bitextkit.core.threads import use_threads
from bitextkit.formats.io.npz import read_archive, write_archive
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.links import Alignment, Links
from bitextkit.sharding.map import map_shards
from bitextkit.text.dictionary import Dictionary, check_dictionary, entries_of
from bitextkit.text.normalize import matching_key
from bitextkit.text.vocabulary import positions
from bitextkit.vectors.protocol import EncoderLike, as_encoder
from bitextkit.words.anymalign.engine import SampledEngine
from bitextkit.words.auto.distillation import taught_pairs
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.classic.engine import ClassicEngine
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import Engine, link_words
from bitextkit.words.methods import WORD_METHODS, Anymalign, Auto, Classic, SimAlign, WordMethod, word_method
from bitextkit.words.simalign.engine import SimAligner, VectorsLike
from bitextkit.words.tokenized_corpus import Shard, links_of, shards_of, tokenize_bitext, tokenize_sides
from bitextkit.words.training_corpus import number_corpus, number_dictionary

_KIND, _VERSION = "word model", 1


@dataclass(frozen=True, repr=False, eq=False)
class WordModel:
    """Make one with `train_words` or `load_model`. It never changes, and threads may share it."""

    method: WordMethod
    engine: Engine
    stop_words: frozenset[str]
    tokenized: bool
    """Whether it was trained on text that was already tokenised."""
    embedder: Embedder | None = None
    """The encoder that guides the default engine."""

    @property
    def counted(self) -> AutoEngine | ClassicEngine:
        """The engine, if it is one that has learnt counts."""
        if isinstance(self.engine, SimAligner | SampledEngine):
            raise BitextkitError(
                f"The method {self.method.name} learns no word model, so there is none to save, add to or pass on. "
                "Use the default method for that."
            )
        return self.engine

    def __repr__(self) -> str:
        if isinstance(self.engine, SimAligner | SampledEngine):
            return f"WordModel({self.method.name})"
        source, target = self.engine.words
        return f"WordModel({self.method.name}, {len(source):,} source words, {len(target):,} target words)"

    def align(self, source: str, target: str, *, tokenized: bool = False, threshold: float | None = None) -> Alignment:
        """Link the words of one sentence pair."""
        sides = tokenize_sides([source], [target], tokenized)
        return link_words(self.engine, sides, self.stop_words, self._least(threshold), self.embedder)[0]

    def align_all(self, bitext: BitextLike, *, threshold: float | None = None, threads: int | None = None) -> Links:
        """Link the words of every pair. A higher `threshold` gives fewer and surer links."""
        with use_threads(threads):
            return self._align(shards_of(as_bitext(bitext)), threshold)

    def align_stream(self, parts: Iterable[BitextLike], *, threshold: float | None = None) -> Iterator[Links]:
        """Link each part of an endless bitext as it comes."""
        done = 0
        for part in map(as_bitext, parts):
            yield self._align(shards_of(part, done), threshold)
            done += len(part)

    def _least(self, threshold: float | None) -> float:
        check_probability(least := self.engine.threshold if threshold is None else threshold, "threshold")
        return least

    def _align(self, shards: Sequence[Shard], threshold: float | None) -> Links:
        found = map_shards(partial(_link_shard, self, self._least(threshold)), shards, "Aligning words")
        return links_of(shards, found)

    def learn(
        self,
        bitext: BitextLike,
        *,
        parallel: BitextLike | None = None,
        dictionary: Dictionary = (),
        threads: int | None = None,
    ) -> WordModel:
        """Return a model that knows these pairs too. The first corpus is not needed."""
        with use_threads(threads):
            engine = _train(self.method, _corpora(bitext, parallel), dictionary, self.stop_words, self.counted)
        return replace(self, engine=engine)

    def symmetrized(self, how: str) -> WordModel:
        """Return this classic model with another way of joining its two directions."""
        if not isinstance(self.method, Classic):
            raise BitextkitError(
                "Only the classic methods are symmetrised. Use a threshold to get fewer or more links."
            )
        method = replace(self.method, symmetrize=how)
        return replace(self, method=method, engine=ClassicEngine.restore(method, self.counted.stored()))

    def with_encoder(self, encoder: EncoderLike | None) -> WordModel:
        """Return this model with an encoder that helps with every pair that it aligns, or with none."""
        return replace(self, embedder=_embedder(self.method, encoder))

    def save(self, path: PathLike) -> None:
        """The file does not hold the encoder: give it again, with `with_encoder`, to get the same links."""
        header = {
            "method": self.method.name,
            "settings": asdict(self.method),
            "stop_words": sorted(self.stop_words),
            "tokenized": self.tokenized,
        }
        write_archive(path, _KIND, _VERSION, header, self.counted.stored())


def _link_shard(model: WordModel, least: float, shard: Shard) -> tuple[Ragged, Floats]:
    links = link_words(model.engine, shard(), model.stop_words, least, model.embedder)
    return links.cells, links.scores


def _embedder(method: WordMethod, encoder: EncoderLike | None) -> Embedder | None:
    if encoder is None:
        return None
    if not isinstance(method, Auto):
        raise BitextkitError(
            f"The method {method.name} has no use for an encoder. Leave it out, or use the default method."
        )
    both = as_encoder(encoder)
    return Embedder((both, both))


def load_model(path: PathLike) -> WordModel:
    """Load a saved word model. It aligns exactly as it did before it was saved, but holds no encoder."""
    with read_archive(path, _KIND, _VERSION) as (header, arrays):
        method = WORD_METHODS[header["method"]](**header["settings"])
        engine = ClassicEngine.restore(method, arrays) if isinstance(method, Classic) else AutoEngine.restore(arrays)
        return WordModel(method, engine, frozenset(header["stop_words"]), header["tokenized"])


def _corpora(bitext: BitextLike, parallel: BitextLike | None) -> list[Bitext]:
    return [as_bitext(corpus) for corpus in (bitext, parallel) if corpus is not None]


def _train(
    method: WordMethod,
    corpora: Sequence[Bitext],
    dictionary: Dictionary,
    stop_words: frozenset[str],
    earlier: AutoEngine | ClassicEngine | None = None,
    teacher: tuple[Embedder, int] | None = None,
) -> Engine:
    """A `teacher` is an encoder and the number of pairs that it may see."""
    ids = [positions(words) for words in (earlier.words if earlier else ((), ()))]
    corpus = number_corpus([shard for bitext in corpora for shard in shards_of(bitext)], stop_words, ids)
    listed = number_dictionary(check_dictionary(dictionary, ids[0], ids[1]), ids)
    if not ids[0] or (isinstance(method, Anymalign) and not corpus.frequencies[0].any()):
        raise BitextkitError(
            "There is no pair with words on both sides, so there is nothing to learn from. Check the input."
        )
    corpus = corpus.with_words(ids)
    del ids
    if isinstance(method, Anymalign):
        return SampledEngine(method, corpus, listed)
    if isinstance(method, Classic):
        return ClassicEngine.train(method, corpus, listed, earlier if isinstance(earlier, ClassicEngine) else None)
    engine = AutoEngine.train(corpus, listed, earlier if isinstance(earlier, AutoEngine) else None)
    if teacher:
        return AutoEngine.train(corpus, listed, taught=taught_pairs(engine, corpora[0], *teacher, stop_words))
    return engine


def train_words(
    bitext: BitextLike,
    *,
    method: str | WordMethod = "auto",
    parallel: BitextLike | None = None,
    dictionary: Dictionary = (),
    stop_words: Iterable[str] = (),
    encoder: EncoderLike | None = None,
    encoder_sample: int | None = None,
    vectors: VectorsLike | None = None,
    threads: int | None = None,
) -> WordModel:
    """Learn a word model from sentence pairs, and from any more `parallel` text and word pairs.

    `stop_words` are never linked, on either side. An `encoder` helps with every pair that the model aligns;
    with `encoder_sample`, the model learns from that many of the pairs and then aligns without it. The
    similarity methods need an `encoder` or static `vectors`: one for each side, or "train".
    """
    method, corpora, stopped = word_method(method), _corpora(bitext, parallel), frozenset(map(matching_key, stop_words))
    if encoder_sample is not None and (encoder is None or encoder_sample < 1 or not isinstance(method, Auto)):
        raise BitextkitError("A sample for the encoder needs an encoder, the default method and at least 1 pair.")
    with use_threads(threads):
        if isinstance(method, SimAlign):
            given = None if encoder is None else as_encoder(encoder)
            learns = encoder is None or method.bpe
            texts = [tokenize_bitext(corpus) if learns else shards_of(corpus)[0]() for corpus in corpora]
            aligner = SimAligner.prepare(method, texts, given, vectors, entries_of(dictionary))
            return WordModel(method, aligner, stopped, corpora[0].tokenized)
        if vectors is not None:
            raise BitextkitError(
                f"Static vectors are for the methods argmax, itermax and match, not for {method.name}."
            )
        embedder = _embedder(method, encoder)
        teacher = (embedder, encoder_sample) if embedder and encoder_sample else None
        engine = _train(method, corpora, dictionary, stopped, teacher=teacher)
    return WordModel(method, engine, stopped, corpora[0].tokenized, None if teacher else embedder)


def links_for(
    bitext: Bitext, links: Links | None, method: str | WordMethod = "auto", threshold: float | None = None
) -> Links:
    """Return the given links if they are this bitext's, and if there are none, align it.

    The `threshold` is for the default engine.
    """
    if links is None:
        model = train_words(bitext, method=method)
        return model.align_all(bitext, threshold=threshold if isinstance(model.method, Auto) else None)
    if len(links) != len(bitext):
        raise BitextkitError(
            f"The bitext has {len(bitext):,} pairs but the links have {len(links):,}. Align this bitext."
        )
    if method != "auto":
        raise BitextkitError("With links, nothing is aligned. Leave out the method.")
    return links
