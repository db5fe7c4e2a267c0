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
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of
from bitextkit.sentences.auto.calibration import vouched_for_by_words
from bitextkit.sentences.auto.engine import MOST_PASSES, align_part, passes, shipped_weights
from bitextkit.sentences.auto.excerpt import best_window
from bitextkit.sentences.auto.reorder import PartAligner, count_crossing, further_blocks, rearranged, with_parts_swapped
from bitextkit.sentences.auto.result import Pass, Revision
from bitextkit.sentences.bead_lines import place_beads
from bitextkit.sentences.boundaries.choice import Resplitter
from bitextkit.sentences.boundaries.edits import NO_EDITS, edited
from bitextkit.sentences.constraints import align_around
from bitextkit.sentences.corrections import Fixed
from bitextkit.sentences.inputs.arguments import as_pairs, check_evidence
from bitextkit.sentences.inputs.embeddings import sentence_vectors
from bitextkit.sentences.inputs.layout import Layout, sentence_count
from bitextkit.sentences.inputs.prior import glosses_or_models, sentence_prior
from bitextkit.sentences.inputs.side import SOURCE, TARGET
from bitextkit.sentences.lattice.path import Spans
from bitextkit.sentences.methods import AutoSentences, Moore, SentenceMethod, Vecalign, sentence_method
from bitextkit.sentences.parts import Aligned, Aligner
from bitextkit.sentences.shards import align_in_shards
from bitextkit.text.dictionary import Dictionary
from bitextkit.text.sentences import DocumentLike, join_sentences, warn_of_whole_paragraphs
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel, train_words

_UNRELATED = 0.25  # The share of the shorter side that must be paired.
_FEWEST_MOVED = 3
_SAMPLED_DOCUMENTS = 20
_SAMPLED_SENTENCES = 200


def _warn_of_unrelated(bitext: Bitext) -> None:
    expected_pairs = np.bincount(documents_of(bitext.places), bitext.scores, len(bitext.documents))
    names = [
        f"{pair.source.path or f'source {number}'} and {pair.target.path or f'target {number}'}"
        for number, (pair, expected) in enumerate(zip(bitext.documents, expected_pairs.tolist(), strict=True))
        # Lines are quicker to count than sentences, and no fewer.
        if expected < _UNRELATED * len(pair.source.sentences) and expected < _UNRELATED * min(map(sentence_count, pair))
    ]
    if names:
        warn(
            f"These look unrelated, so their pairs have low scores: {listed(names, 5)}. Check that they "
            "translate each other."
        )


def _with_moved(last: Pass, align: PartAligner, reordered: bool) -> Spans:
    """Return the two-sided beads of a pass, and either add the moved blocks or warn of them."""
    rounds = further_blocks(last, align)
    first_round = next(rounds, None)
    if first_round is None:
        return last.paired
    if reordered:
        return rearranged(last, reduce(Spans.plus, rounds, first_round))
    moved = count_crossing(last, first_round)
    if moved >= _FEWEST_MOVED:
        warn(
            f"At least {moved:,} pairs seem to stand in another order in the translation. They are left out, since "
            "the beads were to keep the order of both documents."
        )
    return last.paired


def _align_auto(
    layout: Layout, dictionary: Dictionary, models: Sequence[WordModel], vectors: tuple[Floats, Floats] | None,
    reordered: bool,
) -> tuple[Spans, Ints]:  # fmt: skip
    """Return all the beads, and the edits that give the sentences which they count. With `vectors` there are none."""
    glosses, translation_models = glosses_or_models(layout.sentences(SOURCE), layout.translations())
    resplitter = Resplitter(layout, glosses) if vectors is None and layout.may_be_resplit else None
    sides = resplitter.sides() if resplitter else layout.sides(glosses, vectors)
    prior = sentence_prior(sides, dictionary, [*models, *translation_models], glosses)
    align = partial(passes, given=prior, weights=shipped_weights())
    all_passes = align(sides, revise=resplitter.revise if resplitter else Revision.none)
    last = deque(track(all_passes, "Aligning sentences", MOST_PASSES), maxlen=1).pop()
    window = best_window(last.sides, last, align)

    def checked(result: Pass) -> Pass:
        cuts_freely = resplitter is not None and resplitter.cuts_freely
        return vouched_for_by_words(result, min(map(len, window.sides))) if cuts_freely else result

    def align_rest(source_rows: Ints, target_rows: Ints) -> Pass:
        return checked(align_part(window.last, shipped_weights(), source_rows, target_rows))

    best = checked(window.last)
    swapped = with_parts_swapped(best, align) if reordered else None
    beads = (swapped or _with_moved(best, align_rest, reordered)).shifted(window.origin)
    if resplitter is None:
        return beads.completed(last.sides), NO_EDITS
    return resplitter.with_certainty(beads).completed(last.sides), resplitter.edits()


def _all_unpaired(sizes: Ints) -> Spans:
    """Return a bead for each sentence, where one side has none."""
    points = np.outer(np.arange(sizes.max() + 1), sizes > 0)
    return Spans(points[:-1], points[1:], np.zeros(sizes.max()))


def _align_shard(
    method: SentenceMethod, dictionary: Dictionary, models: Sequence[WordModel], encoder: EncoderLike | None,
    reordered: bool, pairs: Sequence[DocumentPair],
) -> Aligned:  # fmt: skip
    layout = Layout(pairs)
    sizes = layout.corners[-1]
    edits = NO_EDITS
    if not sizes.all():
        beads = _all_unpaired(sizes)
    elif not isinstance(method, AutoSentences):
        from bitextkit.sentences.classic.engine import align_classic  # It brings the phrase tables, for Bleualign.

        sides = layout.sides(vectors=sentence_vectors(layout, encoder))
        paired = align_classic(method, sides, sentence_prior(sides, dictionary, models).pairs, layout.translations())
        beads = paired.completed(sides, in_runs=isinstance(method, Moore))
    elif encoder is not None and layout.may_be_resplit:
        # An encoder reads whole sentences, so they are settled first.
        with collecting_warnings():
            _, edits = _align_auto(layout, dictionary, models, None, reordered)
        settled = Layout(edited(layout.pairs, edits))
        beads, _ = _align_auto(settled, dictionary, models, sentence_vectors(settled, encoder), reordered)
    else:
        beads, edits = _align_auto(layout, dictionary, models, sentence_vectors(layout, encoder), reordered)
    return Aligned(*place_beads(layout, edits, beads), edits)


def _align_roughly(dictionary: Dictionary, models: Sequence[WordModel], pairs: Sequence[DocumentPair]) -> Aligned:
    """Return just the first pass, which is often sure enough to cut a long text by."""
    layout = Layout(pairs)
    if layout.corners[-1].all():
        sides = layout.sides()
        first = next(passes(sides, sentence_prior(sides, dictionary, models), shipped_weights()))
        beads = first.paired.completed(sides)
    else:
        beads = _all_unpaired(layout.corners[-1])
    return Aligned(*place_beads(layout, NO_EDITS, beads), NO_EDITS)


def _aligner(
    method: SentenceMethod, dictionary: Dictionary, models: Sequence[WordModel], encoder: EncoderLike | None,
    reordered: bool,
) -> Aligner:  # fmt: skip
    align = partial(_align_shard, method, dictionary, models, encoder, reordered)
    rough_probe = partial(_align_roughly, dictionary, models)
    full_probe = partial(_align_shard, AutoSentences(), dictionary, models, None, False)
    # An encoder keeps all cores busy by itself.
    return partial(align_in_shards, align=align, probes=(rough_probe, full_probe), in_pairs=encoder is None)


def _as_bitext(pairs: Sequence[DocumentPair], aligned: Aligned) -> Bitext:
    return Bitext.of_documents(edited(pairs, aligned.edits), aligned.places, aligned.scores, join_sentences)


def align_pairs(method: SentenceMethod, pairs: Sequence[DocumentPair], *, models: Sequence[WordModel] = ()) -> Bitext:
    """Align documents whose arguments are already checked, and keep their order."""
    return _as_bitext(pairs, _aligner(method, (), models, None, reordered=False)(pairs))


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
    reordered: bool | None = None,
    fixed: Fixed | None = None,
    threads: int | None = None,
) -> Bitext:
    """Align two documents, or a list of document pairs, which then learn from each other.

    A document may be a list of sentences, or one string of running text. Every sentence ends up in
    exactly one bead. A `dictionary`, more `parallel` text, a word `model`, a machine `translation`
    of the source's sentences, and an `encoder` or the documents' own vectors each add evidence.
    The default method finds moved blocks, unless `reordered` is False. In running text it also lets the translation
    decide where sentences end, so a bead's indices count those of the result's `documents`.
    The `fixed` beads are kept: those that a review has confirmed, or all of a `Beads` or `Bitext`.
    """
    method = sentence_method(method)
    pairs = _with_translation(as_pairs(source, target), translation)
    _check_method(method, pairs, encoder is not None, bool(reordered))  # Before an encoder is loaded in vain.
    evidence = Evidence.of(dictionary, parallel, model, encoder)
    check_evidence(method, dictionary=evidence.dictionary, parallel=evidence.parallel, model=evidence.model)
    with use_threads(threads):
        models = _word_models(evidence, pairs)
        align = _aligner(method, evidence.dictionary, models, evidence.encoder, reordered is not False)
        bitext = _as_bitext(pairs, align(pairs)) if fixed is None else align_around(fixed, pairs, align)
    if isinstance(method, AutoSentences):
        _warn_of_unrelated(bitext)
    else:
        warn_of_whole_paragraphs(document for pair in pairs for document in pair)
    return bitext
