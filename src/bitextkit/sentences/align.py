"""Aligning the sentences of documents."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, collecting_warnings, listed, warn
from bitextkit.core.progress import track
from bitextkit.core.threads import use_threads
from bitextkit.lexical.evidence import Evidence
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of
from bitextkit.sentences.auto.engine import MOST_PASSES, Pass, align_part, passes, shipped_weights
from bitextkit.sentences.auto.excerpt import best_window
from bitextkit.sentences.auto.reorder import count_crossing, further_blocks, rearranged
from bitextkit.sentences.bead_lines import place_beads
from bitextkit.sentences.classic.engine import align_classic
from bitextkit.sentences.constraints import Fixed, align_around
from bitextkit.sentences.inputs.arguments import as_pairs, check_evidence
from bitextkit.sentences.inputs.embeddings import sentence_vectors
from bitextkit.sentences.inputs.layout import Layout, sentence_count
from bitextkit.sentences.inputs.prior import glosses_or_models, sentence_prior
from bitextkit.sentences.inputs.side import SOURCE, TARGET, Sides
from bitextkit.sentences.lattice.path import Spans
from bitextkit.sentences.methods import AutoSentences, Moore, SentenceMethod, Vecalign, sentence_method
from bitextkit.sentences.shards import align_in_shards
from bitextkit.text.dictionary import Dictionary
from bitextkit.text.sentences import DocumentLike, join_sentences
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel, train_words

_UNRELATED = 0.25  # The share of the shorter side that must be paired.
_FEWEST_MOVED = 3
_SAMPLED_DOCUMENTS = 20
_SAMPLED_SENTENCES = 200


def _warn_of_unrelated(bitext: Bitext) -> None:
    sizes = [min(map(sentence_count, pair)) for pair in bitext.documents]
    expected_pairs = np.bincount(documents_of(bitext.places), bitext.scores, len(sizes))
    names = [
        f"{pair.source.path or f'source {number}'} and {pair.target.path or f'target {number}'}"
        for number, (pair, size) in enumerate(zip(bitext.documents, sizes, strict=True))
        if expected_pairs[number] < _UNRELATED * size
    ]
    if names:
        warn(
            f"These look unrelated, so their pairs have low scores: {listed(names, 5)}. Check that they "
            "translate each other."
        )


def _with_moved(sides: Sides, last: Pass, reordered: bool) -> Spans:
    """Return the two-sided beads of a pass, and either add the moved blocks or warn of them."""
    rounds = further_blocks(sides, last, partial(align_part, sides, last, shipped_weights()))
    first_round = next(rounds, None)
    if first_round is None:
        return last.paired
    if reordered:
        return rearranged(sides, last.paired, reduce(Spans.plus, rounds, first_round))
    moved = count_crossing(last, first_round)
    if moved >= _FEWEST_MOVED:
        warn(
            f"At least {moved:,} pairs seem to stand in another order in the translation. Use --reordered to find them."
        )
    return last.paired


def _align_auto(sides: Sides, prior: LexicalPrior, reordered: bool) -> Spans:
    """Return the two-sided beads."""
    align = partial(passes, given=prior, weights=shipped_weights())
    last = deque(track(align(sides), "Aligning sentences", MOST_PASSES), maxlen=1).pop()
    window = best_window(sides, last, align)
    return _with_moved(window.sides, window.last, reordered).shifted(window.origin)


def _all_unpaired(sizes: Ints) -> Spans:
    """Return a bead for each sentence, where one side has none."""
    points = np.outer(np.arange(sizes.max() + 1), sizes > 0)
    return Spans(points[:-1], points[1:], np.zeros(sizes.max()))


def _align_shard(
    method: SentenceMethod, dictionary: Dictionary, models: Sequence[WordModel], encoder: EncoderLike | None,
    reordered: bool, pairs: Sequence[DocumentPair],
) -> tuple[Ints, Floats]:  # fmt: skip
    layout = Layout(pairs)
    sizes = layout.corners[-1]
    if not sizes.all():
        return place_beads(layout, _all_unpaired(sizes))
    translation = layout.translations()
    vectors = sentence_vectors(layout, encoder)
    if isinstance(method, AutoSentences):
        glosses, translation_models = glosses_or_models(layout.sentences(SOURCE), translation)
        sides = layout.sides(glosses, vectors)
        prior = sentence_prior(sides, dictionary, [*models, *translation_models], glosses)
        beads = _align_auto(sides, prior, reordered)
    else:
        sides = layout.sides(vectors=vectors)
        beads = align_classic(method, sides, sentence_prior(sides, dictionary, models).pairs, translation)
    return place_beads(layout, beads.completed(sides, in_runs=isinstance(method, Moore)))


def align_pairs(
    method: SentenceMethod, pairs: Sequence[DocumentPair], *, dictionary: Dictionary = (),
    models: Sequence[WordModel] = (), encoder: EncoderLike | None = None, reordered: bool = False,
) -> Bitext:  # fmt: skip
    """Align documents whose arguments are already checked."""
    align = partial(_align_shard, method, dictionary, models, encoder, reordered)
    probe = partial(_align_shard, AutoSentences(), dictionary, models, None, False)
    places, scores = align_in_shards(pairs, align, probe)
    return Bitext.of_documents(pairs, places, scores, join_sentences)


def _with_translation(pairs: list[DocumentPair], translation: Sequence[str]) -> list[DocumentPair]:
    if not translation:
        return pairs
    if len(pairs) != 1:
        raise BitextkitError("With several documents, give each source Document its own translation.")
    source, target = pairs[0]
    return [DocumentPair(replace(source, translation=translation), target)]


def _check_method(method: SentenceMethod, pairs: Sequence[DocumentPair], has_encoder: bool, reordered: bool) -> None:
    has_translation = any(pair.source.translation for pair in pairs)
    has_vectors = any(document.vectors is not None for pair in pairs for document in pair)
    check_evidence(method, translation=has_translation, reordered=reordered, encoder=has_encoder, vectors=has_vectors)
    if isinstance(method, Vecalign) and not has_encoder and not has_vectors:
        raise BitextkitError("The method vecalign needs an encoder (--encoder labse) or vectors (--vectors SRC TGT).")


def _sample(pairs: Sequence[DocumentPair], side: int) -> list[str]:
    """Return sentences from the middle of some documents, since a front page may be in any language."""
    documents = [pair[side] for pair in pairs[:: len(pairs) // _SAMPLED_DOCUMENTS + 1]]
    sentences: list[str] = []
    for document in documents:
        size = _SAMPLED_SENTENCES // len(documents)
        start = max(len(document) - size, 0) // 2
        sentences += document.sentences[start : start + size]
    return sentences


def _word_models(evidence: Evidence, pairs: Sequence[DocumentPair]) -> list[WordModel]:
    """Return the user's model and one of their parallel text, each turned to run the way of the documents."""
    if not evidence.model and not evidence.parallel:
        return []
    sources, targets = _sample(pairs, SOURCE), _sample(pairs, TARGET)
    models = [evidence.model.facing(sources, targets)] if evidence.model else []
    if evidence.parallel:
        model = train_words(evidence.parallel)
        with collecting_warnings():  # A few pairs rightly know little of the documents.
            models.append(model.facing(sources, targets))
    return models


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
    method = sentence_method(method)
    pairs = _with_translation(as_pairs(source, target), translation)
    _check_method(method, pairs, encoder is not None, reordered)  # Before an encoder is loaded in vain.
    evidence = Evidence.of(dictionary, parallel, model, encoder)
    check_evidence(method, dictionary=evidence.dictionary, parallel=evidence.parallel, model=evidence.model)
    with use_threads(threads):
        align = partial(
            align_pairs,
            method,
            dictionary=evidence.dictionary,
            models=_word_models(evidence, pairs),
            encoder=evidence.encoder,
            reordered=reordered,
        )
        bitext = align(pairs) if fixed is None else align_around(fixed, pairs, align)
    if isinstance(method, AutoSentences):
        _warn_of_unrelated(bitext)
    return bitext
