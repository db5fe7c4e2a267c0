"""Aligning the sentences of documents."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.progress import track
from bitextkit.core.threads import use_threads
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.document import DocumentPair
from bitextkit.sentences.auto.engine import MOST_PASSES, Pass, align_part, passes, shipped_weights
from bitextkit.sentences.auto.excerpt import best_window
from bitextkit.sentences.auto.reorder import crossing, further_blocks, rearranged
from bitextkit.sentences.classic.engine import align_classic
from bitextkit.sentences.constraints import Fixed, align_around
from bitextkit.sentences.inputs.arguments import as_pairs, check_evidence
from bitextkit.sentences.inputs.embeddings import sentence_vectors
from bitextkit.sentences.inputs.layout import Layout, sentence_count
from bitextkit.sentences.inputs.prior import glosses_or_models, sentence_prior
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.spans import Spans
from bitextkit.sentences.methods import AutoSentences, Moore, SentenceMethod, Vecalign, sentence_method
from bitextkit.sentences.shards import align_in_shards
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.sentences import DocumentLike, join_sentences
from bitextkit.vectors.protocol import EncoderLike, as_encoder
from bitextkit.words.model import WordModel, train_words

_UNRELATED = 0.25
_FEWEST_MOVED = 3


def _warn_of_unrelated(bitext: Bitext) -> None:
    sizes = [min(map(sentence_count, pair)) for pair in bitext.documents]
    expected = np.bincount(bitext.places[:, 0], bitext.scores, len(sizes))
    names = [
        f"{pair.source.path or f'source {number}'} and {pair.target.path or f'target {number}'}"
        for number, (pair, size) in enumerate(zip(bitext.documents, sizes, strict=True))
        if expected[number] < _UNRELATED * size
    ]
    if names:
        warn(
            f"These look unrelated, so their pairs have low scores: {listed(names, 5)}. Check that they "
            "translate each other."
        )


def _with_moved(sides: Sides, last: Pass, reordered: bool) -> Spans:
    """Return the two-sided beads of a pass, and either add the moved blocks or warn of them."""
    paired = Spans(last.path.spans, last.confidence).take(last.path.two_sided)
    rounds = further_blocks(sides, last.path, last.confidence, partial(align_part, sides, last, shipped_weights()))
    if not (first := next(rounds, None)):
        return paired
    if reordered:
        return rearranged(sides, paired, reduce(Spans.plus, rounds, first))
    if (moved := len(crossing(last.path, last.confidence, first).scores)) >= _FEWEST_MOVED:
        warn(
            f"At least {moved:,} pairs seem to stand in another order in the translation. Use --reordered to find them."
        )
    return paired


def _auto(sides: Sides, known: LexicalPrior, reordered: bool) -> Spans:
    """Return the two-sided beads."""
    align = partial(passes, given=known, weights=shipped_weights())
    (whole,) = deque(track(align(sides), "Aligning sentences", MOST_PASSES), maxlen=1)
    origin, sides, last = best_window(sides, whole, align)
    found = _with_moved(sides, last, reordered)
    return found._replace(bounds=found.bounds + origin.repeat(2))


def _align_shard(
    method: SentenceMethod, dictionary: Dictionary, models: Sequence[WordModel], encoder: EncoderLike | None,
    reordered: bool, pairs: Sequence[DocumentPair],
) -> tuple[Ints, Floats]:  # fmt: skip
    layout = Layout(pairs)
    glosses = layout.translations()
    height, width = layout.corners[-1]
    if not height or not width:
        steps = np.arange(height + width)[:, None] + [0, 1, 0, 1]
        return layout.placed(Spans(steps * np.repeat([height > 0, width > 0], 2), np.zeros(height + width)))
    vectors = sentence_vectors(layout, encoder)
    if isinstance(method, AutoSentences):
        short, learnt = glosses_or_models(layout.sentences(0), glosses)
        sides = layout.sides(short, vectors)
        beads = _auto(sides, sentence_prior(sides, dictionary, [*models, *learnt], short), reordered)
    else:
        sides = layout.sides(vectors=vectors)
        beads = align_classic(method, sides, sentence_prior(sides, dictionary, models).pairs, glosses)
    return layout.placed(beads.completed(sides, in_runs=isinstance(method, Moore)))


def align_pairs(
    method: SentenceMethod, pairs: Sequence[DocumentPair], *, dictionary: Dictionary = (),
    models: Sequence[WordModel] = (), encoder: EncoderLike | None = None, reordered: bool = False,
) -> Bitext:  # fmt: skip
    align = partial(_align_shard, method, dictionary, models, encoder, reordered)
    probe = partial(_align_shard, AutoSentences(), dictionary, models, None, False)
    return Bitext.of_documents(pairs, *align_in_shards(pairs, align, probe), join_sentences)


def align_sentences(
    source: Iterable[tuple[DocumentLike, DocumentLike]] | DocumentLike,
    target: DocumentLike | None = None,
    *,
    method: str | SentenceMethod = "auto",
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    translation: Sequence[str] = (),
    encoder: EncoderLike | None = None,
    reordered: bool = False,
    fixed: Fixed | None = None,
    threads: int | None = None,
) -> Bitext:
    """Align two documents, or a list of document pairs, which then learn from each other.

    A document may be a list of sentences, or one string of running text. Every sentence ends up in
    exactly one bead. A `dictionary`, more `parallel` text, a word `model`, a machine `translation`
    of the source's sentences, and an `encoder` or the documents' own vectors each add evidence.
    With `reordered`, blocks may have moved. The `fixed` beads are kept: those that a review has confirmed, or
    all of a `Beads` or `Bitext`.
    """
    method, pairs, dictionary = sentence_method(method), as_pairs(source, target), entries_of(dictionary)
    if translation:
        if len(pairs) != 1:
            raise BitextkitError("With several documents, give each source Document its own translation.")
        pairs = [pairs[0]._replace(source=replace(pairs[0].source, translation=translation))]
    translated = any(pair.source.translation for pair in pairs)
    given = {
        "encoder": encoder is not None,
        "vectors": any(side.vectors is not None for pair in pairs for side in pair),
    }
    check_evidence(
        method,
        dictionary=dictionary,
        parallel=parallel,
        model=model,
        translation=translated,
        reordered=reordered,
        **given,
    )
    if isinstance(method, Vecalign) and not any(given.values()):
        raise BitextkitError("The method vecalign needs an encoder (--encoder labse) or vectors (--vectors SRC TGT).")
    encoder = None if encoder is None else as_encoder(encoder)
    with use_threads(threads):
        models = [*([model] if model else []), *([train_words(parallel)] if parallel else [])]
        align = partial(align_pairs, method, dictionary=dictionary, models=models, encoder=encoder, reordered=reordered)
        bitext = align(pairs) if fixed is None else align_around(fixed, pairs, align)
    if isinstance(method, AutoSentences):
        _warn_of_unrelated(bitext)
    return bitext
