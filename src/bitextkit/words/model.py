"""A trained word aligner: train it, use it, teach it more, save it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.core.paths import PathLike
from bitextkit.core.threads import use_threads
from bitextkit.formats.io.npz import read_archive, write_archive
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext, joined_tokens
from bitextkit.results.links import Alignment, Links
from bitextkit.sharding.map import map_shards
from bitextkit.text.dictionary import Dictionary
from bitextkit.vectors.protocol import EncoderLike, as_encoder
from bitextkit.words.blocks import SIDES
from bitextkit.words.direction import profile_of, sampled_tokens, telling_words, turned_like, turned_round
from bitextkit.words.embedding import Embedder
from bitextkit.words.linking import link_words
from bitextkit.words.methods import WORD_METHODS, Auto, Classic, WordMethod, word_method
from bitextkit.words.protocol import Aligner, CountingEngine, GoldLike, TrainingData, VectorsLike, WordEngine
from bitextkit.words.tokenized_corpus import (
    Shard,
    Tokenized,
    has_long_pairs,
    join_elisions,
    links_of,
    shards_in_tokens,
    stop_word_keys,
    tokenize_with_keys,
    warn_of_long_pairs,
    without_long_pairs,
)

_FILE_KIND = "word model"
_FILE_VERSION = 2
_VERSION_WITH_JOINED_ELISIONS = 1
_FEWEST_TO_REFUSE = 5
_ROUNDING_ERROR = 1e-3  # A count that is a difference may lie this far under 0.


@dataclass(frozen=True, repr=False, eq=False)
class WordModel:
    """Make one with `train_words` or `load_model`. It never changes, and threads may share it.

    It serves text in either direction: given its target language as the source, it turns itself round.
    """

    method: WordMethod
    engine: WordEngine
    stop_words: frozenset[str]
    tokenized: bool
    """Whether it was trained on text that was already tokenised."""
    embedder: Embedder | None = None
    """The encoder that guides the default engine."""
    joins_elisions: bool = False
    """Whether it takes l'eau for one token, as a model from a file of version 1 learnt to."""

    @property
    def counted(self) -> CountingEngine:
        """The engine, if it is one that has learnt counts."""
        if not isinstance(self.engine, CountingEngine):
            raise BitextkitError(
                f"The method {self.method.name} learns no word model, so there is none to save, add to or pass on. "
                "Use the default method for that."
            )
        return self.engine

    def __repr__(self) -> str:
        if not isinstance(self.engine, CountingEngine):
            return f"WordModel({self.method.name})"
        source, target = self.engine.words
        return f"WordModel({self.method.name}, {len(source):,} source words, {len(target):,} target words)"

    def align(
        self,
        source: str | Sequence[str],
        target: str | Sequence[str],
        *,
        tokenized: bool = False,
        threshold: float | None = None,
    ) -> Alignment:
        """Link the words of one sentence pair: two strings, or two lists of tokens."""
        if not isinstance(source, str) or not isinstance(target, str):
            source, target = joined_tokens(source), joined_tokens(target)
            tokenized = True
        sides = tokenize_with_keys([source], [target], tokenized)
        if self.joins_elisions and not tokenized:
            sides = join_elisions(sides)
        if has_long_pairs(sides):
            warn_of_long_pairs([1])
        aligner = _Turner(self).face(sides).engine.with_all_passes()
        return link_words(aligner, sides, self.stop_words, self._threshold(threshold), self.embedder)[0]

    def align_all(
        self,
        bitext: BitextLike,
        *,
        tokenized: bool = False,
        threshold: float | None = None,
        threads: int | None = None,
    ) -> Links:
        """Link the words of every pair. A higher `threshold` gives fewer and surer links.

        With `tokenized`, only blanks split tokens, as for a `Bitext` that says so itself.
        """
        with use_threads(threads):
            (links,) = self.align_stream([bitext], tokenized=tokenized, threshold=threshold)
        return links

    def align_stream(
        self, parts: Iterable[BitextLike], *, tokenized: bool = False, threshold: float | None = None
    ) -> Iterator[Links]:
        """Link each part of an endless bitext as it comes."""
        threshold = self._threshold(threshold)
        turner = _Turner(self)
        pairs_done = 0
        for part in map(as_bitext, parts):
            if tokenized and not part.tokenized:
                part = replace(part, tokenized=True)
            shards = shards_in_tokens(part, self.joins_elisions, pairs_done)
            model = turner.face(
                shards[0]() if len(shards) == 1 else _sample(part.sources, part.targets, part.tokenized)
            )
            link = partial(_link_shard, model.engine.with_all_passes(), self.stop_words, threshold, self.embedder)
            yield links_of(shards, map_shards(link, shards, "Aligning words"))
            pairs_done += len(part)

    def _threshold(self, wanted: float | None) -> float:
        if wanted is None:
            return self.engine.threshold
        check_probability(wanted, "threshold")
        return wanted

    def facing(self, sources: Sequence[str], targets: Sequence[str]) -> WordModel:
        """Return this model, turned round if it was trained the other way. Warn if it does not know the text at all.

        The two lists of sentences need not be parallel.
        """
        return _Turner(self).face(_sample(sources, targets, tokenized=False))

    def learn(
        self,
        bitext: BitextLike,
        *,
        parallel: BitextLike | None = None,
        dictionary: Dictionary = (),
        threads: int | None = None,
    ) -> WordModel:
        """Return a model that knows these pairs too, and runs their way. The first corpus is not needed."""
        corpora = _corpora(bitext, parallel)
        text = next(filter(len, corpora), corpora[0])
        earlier = _Turner(self, warns=False).face(_sample(text.sources, text.targets, text.tokenized)).counted
        data = TrainingData(corpora, dictionary, self.stop_words, joins_elisions=self.joins_elisions)
        with use_threads(threads):
            engine = earlier.fit(self.method, data, earlier)
        return replace(self, engine=engine)

    def with_gold(self, gold: GoldLike, *, encoding: str | None = None, threads: int | None = None) -> WordModel:
        """Return a model that links as these checked pairs do, and as any that it was given before.

        The `gold` is a review or its file, of which the checked rows count; `Links`; or a tuple of a bitext and its
        file of links. The model keeps those pairs, and gives them their gold links.
        """
        from bitextkit.words.second_pass.engine import TwoPassEngine  # Other methods need not load it.
        from bitextkit.words.second_pass.gold import Gold, read_gold, warn_of_pairs

        if not isinstance(self.engine, TwoPassEngine):
            raise _no_use_for_gold(self.method)
        pairs, name, came_tokenized = read_gold(gold, encoding)
        if not came_tokenized and not self.tokenized:
            pairs = [pair.in_counting(self.joins_elisions) for pair in pairs]
        checked = Gold(pairs)
        if profile_of(self.engine).is_reversed(*(telling_words(side, self.stop_words) for side in checked.sides)):
            checked = checked.turned_round()
        engine = self.engine
        with use_threads(threads):
            new_pairs = engine.untrained_pairs(checked.sides, self.stop_words)
            if len(new_pairs):
                text = Bitext.from_lines(*(side.sentences for side in checked.sides), tokenized=True)
                engine = engine.fit(Auto(), TrainingData([text.select(new_pairs)], (), self.stop_words), engine)
            engine, doubtful = engine.taught(checked, self.stop_words, self.embedder)
        if 2 * sum(pair.line > 0 for pair in doubtful) > max(len(pairs), _FEWEST_TO_REFUSE):
            raise BitextkitError(
                f"Most pairs of {name} contradict the links that are plain from the text. Check that the lines match, "
                "and that links count from 0, source first."
            )
        warn_of_pairs(name, doubtful, "the links look shifted, so nothing is learnt from them for other pairs.")
        return replace(self, engine=engine)

    def symmetrized(self, how: str) -> WordModel:
        """Return this classic model with another way of joining its two directions."""
        if not isinstance(self.method, Classic):
            raise BitextkitError(
                "Only the classic methods are symmetrised. Use a threshold to get fewer or more links."
            )
        method = replace(self.method, symmetrize=how)
        return replace(self, method=method, engine=self.counted.restore(method, self.counted.stored()))

    def with_encoder(self, encoder: EncoderLike | None) -> WordModel:
        """Return this model with an encoder that helps with every pair that it aligns, or with none."""
        if encoder is None:
            return replace(self, embedder=None)
        if not isinstance(self.method, Auto):
            raise _no_use_for_encoder(self.method)
        loaded = as_encoder(encoder)
        return replace(self, embedder=Embedder((loaded, loaded)))

    def save(self, path: PathLike) -> None:
        """The file does not hold the encoder: give it again, with `with_encoder`, to get the same links."""
        header = {
            "method": self.method.name,
            "settings": asdict(self.method),
            "stop_words": sorted(self.stop_words),
            "tokenized": self.tokenized,
        }
        arrays = self.counted.stored()
        has_gold = "gold_links" in arrays
        version = _VERSION_WITH_JOINED_ELISIONS if self.joins_elisions and not has_gold else _FILE_VERSION
        if self.joins_elisions and has_gold:
            header["joins_elisions"] = True
        write_archive(path, _FILE_KIND, version, header, arrays)


class _Turner:
    """Keeps a model facing the parts of a text. A part that does not show its direction runs like the one before."""

    def __init__(self, model: WordModel, warns: bool = True) -> None:
        self._model = model
        self._warns = warns
        self._reversed = False

    def face(self, sides: Tokenized) -> WordModel:
        """Return the model for a part, or a sample of it."""
        engine = self._model.engine
        if not isinstance(engine, CountingEngine):
            return self._model
        profile = profile_of(engine)
        words = [telling_words(side, self._model.stop_words) for side in without_long_pairs(sides)]
        is_reversed = profile.is_reversed(*words)
        if is_reversed is not None:
            self._reversed = is_reversed
        foreign = [name for side, name in enumerate(SIDES) if profile.is_foreign(side ^ self._reversed, words[side])]
        if foreign and self._warns:
            self._warns = False
            warn(
                f"The word model knows hardly any words of the {' and '.join(foreign)} text, so it is of little use "
                "here. Check that it was trained on these languages."
            )
        return replace(self._model, engine=turned_round(engine)) if self._reversed else self._model


def _sample(sources: Sequence[str], targets: Sequence[str], tokenized: bool) -> Tokenized:
    return sampled_tokens(sources, tokenized), sampled_tokens(targets, tokenized)


def _link_shard(
    aligner: Aligner, stop_words: frozenset[str], threshold: float, embedder: Embedder | None, shard: Shard
) -> tuple[Ragged, Floats]:
    links = link_words(aligner, shard(), stop_words, threshold, embedder)
    return links.cells, links.scores


def _no_use_for_encoder(method: WordMethod) -> BitextkitError:
    return BitextkitError(
        f"The method {method.name} has no use for an encoder. Leave it out, or use the default method."
    )


def _no_use_for_gold(method: WordMethod) -> BitextkitError:
    return BitextkitError(f"The method {method.name} learns nothing from gold links. Use the default method for that.")


def load_model(path: PathLike) -> WordModel:
    """Load a saved word model. It aligns exactly as it did before it was saved, but holds no encoder."""
    with read_archive(path, _FILE_KIND, _FILE_VERSION) as (header, arrays):
        for name, values in arrays.items():
            # Kernels would take NaN, and what follows from it, for an index.
            if not -_ROUNDING_ERROR < values.min(initial=0) <= values.max(initial=0) < float("inf"):
                raise ValueError(f"{name} holds numbers that are no counts")
        method = WORD_METHODS[header["method"]](**header["settings"])
        engine = method.engine_class().restore(method, arrays)
        joins_elisions = header["version"] == _VERSION_WITH_JOINED_ELISIONS or "joins_elisions" in header
        return WordModel(method, engine, frozenset(header["stop_words"]), header["tokenized"], None, joins_elisions)


def _corpora(bitext: BitextLike, parallel: BitextLike | None) -> list[Bitext]:
    bitext = as_bitext(bitext)
    return [bitext] if parallel is None else [bitext, turned_like(bitext, as_bitext(parallel))]


def train_words(
    bitext: BitextLike,
    *,
    method: str | WordMethod = "auto",
    parallel: BitextLike | None = None,
    dictionary: Dictionary = (),
    gold: GoldLike | None = None,
    stop_words: Iterable[str] = (),
    encoder: EncoderLike | None = None,
    encoder_sample: int | None = None,
    vectors: VectorsLike | None = None,
    threads: int | None = None,
) -> WordModel:
    """Learn a word model from sentence pairs, and from any more `parallel` text and word pairs.

    `gold` holds checked links, as for `WordModel.with_gold`.
    `stop_words` are never linked, on either side. An `encoder` helps with every pair that the model aligns;
    with `encoder_sample`, the model learns from that many of the pairs and then aligns without it. The
    similarity methods need an `encoder` or static `vectors`: one for each side, or "train".
    """
    method = word_method(method)
    corpora = _corpora(bitext, parallel)
    stop_keys = stop_word_keys(stop_words)
    if encoder_sample is not None and (encoder is None or encoder_sample < 1 or "encoder_sample" not in method.takes):
        raise BitextkitError("A sample for the encoder needs an encoder, the default method and at least 1 pair.")
    if vectors is not None and "vectors" not in method.takes:
        raise BitextkitError(f"Static vectors are for the methods argmax, itermax and match, not for {method.name}.")
    if encoder is not None and "encoder" not in method.takes:
        raise _no_use_for_encoder(method)
    if gold is not None and not isinstance(method, Auto):
        raise _no_use_for_gold(method)
    with use_threads(threads):
        loaded = None if encoder is None else as_encoder(encoder)
        data = TrainingData(corpora, dictionary, stop_keys, loaded, encoder_sample, vectors)
        model = WordModel(method, method.engine_class().fit(method, data), stop_keys, corpora[0].tokenized)
    if isinstance(method, Auto) and not encoder_sample:
        model = model.with_encoder(loaded)
    return model if gold is None else model.with_gold(gold, threads=threads)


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
