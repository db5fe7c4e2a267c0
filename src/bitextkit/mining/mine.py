"""Mining parallel sentences from two corpora, or from paired documents."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice

import numpy as np

from bitextkit.core.arrays import offsets_of
from bitextkit.core.errors import BitextkitError, check_probability, counted, warn
from bitextkit.core.threads import use_threads
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto.engine import ENOUGH_FOR_ONE_ROUND, Miner, Search, last_round
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.auto.remainder import scored_candidates
from bitextkit.mining.corpus import Corpora, Corpus, ScoredCandidates, with_shared_names
from bitextkit.mining.dense_retrieval import with_vectors
from bitextkit.mining.methods import AutoMining, Margin, MiningMethod, mining_method
from bitextkit.mining.published.margin import MARGIN_THRESHOLD, mine_by_margin
from bitextkit.mining.shards import EarlierBlocks, Mined, mine_in_shards
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.document import Document, DocumentPair
from bitextkit.results.places import new_places
from bitextkit.sentences.inputs.arguments import as_pairs, check_evidence, given_vectors
from bitextkit.text.dictionary import Dictionary
from bitextkit.text.sentences import DocumentLike, join_sentences, warn_of_whole_paragraphs
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel

COLD_START = (
    "Either next to nothing here is translated, or the shared names, numbers and spellings are too few to start from. "
    "It would help to give a few thousand pairs of any parallel text (--parallel), a dictionary (--dictionary) or an "
    "encoder (--encoder labse)."
)
_THRESHOLD = 0.5
_FEW_PAIRS = 10
_FEW_PAIRS_SHARE = 0.02  # Of the smaller side's sentences.
_SAMPLE = 1000  # Sentences of a side, to tell which way round a model is.


def _sample(documents: Sequence[Document]) -> list[str]:
    """Return sentences from all over the documents."""
    starts = offsets_of(list(map(len, documents)))
    rows = np.arange(0, starts[-1], starts[-1] // _SAMPLE + 1)
    owners = starts.searchsorted(rows, "right") - 1
    lines = rows - starts[owners]
    return [documents[owner].sentences[line] for owner, line in zip(owners.tolist(), lines.tolist(), strict=True)]


def facing(evidence: Evidence, sources: Sequence[Document], targets: Sequence[Document]) -> Evidence:
    """Turn the word model round, if it was trained the other way."""
    if evidence.model is None:
        return evidence
    return evidence._replace(model=evidence.model.facing(_sample(sources), _sample(targets)))


def _corpus(documents: Sequence[Document]) -> Corpus:
    sentences = [sentence for document in documents for sentence in document.sentences]
    translation = [text for document in documents for text in document.translation or [""] * len(document)]
    groups = np.arange(len(documents)).repeat(list(map(len, documents)))
    return Corpus.of(sentences, groups, translation=translation)


def _mine_by_default(corpora: Corpora, evidence: Evidence, earlier: EarlierBlocks | None) -> ScoredCandidates:
    corpora = with_shared_names(corpora)
    search = Search.of(corpora, prior_of(corpora, evidence, earlier.model if earlier else None))
    if earlier is None:
        return scored_candidates(search).one_to_one()
    rounds = Miner(search).rounds()
    if earlier.pair_count >= ENOUGH_FOR_ONE_ROUND:
        rounds = islice(rounds, 1)
    return last_round(rounds, "Mining").candidates.one_to_one()


def _as_mined(corpora: Corpora, pairs: Sequence[DocumentPair], chosen: ScoredCandidates) -> Mined:
    documents = corpora[0].groups[chosen.pairs.source]
    spans = []
    hashes = []
    for side, corpus in enumerate(corpora):
        document_starts = offsets_of([len(pair[side]) for pair in pairs])
        lines = corpus.origins[chosen.pairs[side]] - document_starts[documents]
        spans.append(np.column_stack([lines, lines + 1]))
        hashes.append(corpus.hashes[chosen.pairs[side]])
    return Mined(new_places(documents, *spans).astype(np.int32), chosen.scores, np.column_stack(hashes))


def _mine_shard(
    method: MiningMethod, evidence: Evidence, threshold: float, earlier: EarlierBlocks | None,
    pairs: Sequence[DocumentPair],
) -> Mined:  # fmt: skip
    corpora = _corpus([pair.source for pair in pairs]), _corpus([pair.target for pair in pairs])
    if not all(map(len, corpora)):
        return Mined.none()
    supplied = given_vectors(pairs, evidence.encoder)
    if isinstance(method, AutoMining):
        chosen = _mine_by_default(with_vectors(corpora, evidence.encoder, supplied), evidence, earlier)
    elif isinstance(method, Margin):
        chosen = mine_by_margin(with_vectors(corpora, evidence.encoder, supplied, unit), method.neighbours)
    else:
        from bitextkit.mining.published.engine import mine_by_recipe  # scikit-learn takes a second to import.

        chosen = mine_by_recipe(method, corpora, evidence)
    chosen = chosen._replace(scores=chosen.scores.astype(np.float64).round(4))
    return _as_mined(corpora, pairs, chosen.take(chosen.scores >= threshold))


def _warn_of_a_cold_start(pairs: Sequence[DocumentPair], mined: Mined) -> None:
    """Without evidence, the miner cannot tell text with no translations from text whose words it cannot guess."""
    likely = int((mined.scores >= _THRESHOLD).sum())
    sentences = sum(min(map(len, pair)) for pair in pairs)
    if likely < min(_FEW_PAIRS, _FEW_PAIRS_SHARE * sentences):
        warn(f"Mining found {counted(likely, 'likely pair')}. {COLD_START}")


def mine(
    source: Iterable[tuple[DocumentLike, DocumentLike]] | DocumentLike,
    target: DocumentLike | None = None,
    *,
    method: str | MiningMethod = "auto",
    threshold: float | None = None,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
) -> Bitext:
    """Find the sentences that translate each other in two corpora, or within each of a list of document pairs.

    A sentence is used once, and so is a pair of texts; copies are passed over. The pairs that score at least
    `threshold` (0.5; for "margin", 1.2) come by document, the best first. A `dictionary`, `parallel` text, a word
    `model`, an `encoder`, and the documents' own vectors or translations each add evidence.
    """
    method = mining_method(method)
    pairs = as_pairs(source, target)
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    has_vectors = any(document.vectors is not None for document in (*sources, *targets))
    check_evidence(
        method,
        dictionary=dictionary,
        parallel=parallel,
        model=model,
        encoder=encoder is not None,
        vectors=has_vectors,
        translation=any(document.translation for document in sources),
        back_translation=any(document.translation for document in targets),
    )
    uses_vectors = has_vectors or encoder is not None
    if threshold is None:
        threshold = MARGIN_THRESHOLD if isinstance(method, Margin) else _THRESHOLD
    if not isinstance(method, Margin):
        check_probability(threshold, "threshold")
    elif not uses_vectors:
        raise BitextkitError("The method margin needs an encoder (--encoder labse) or vectors (--vectors SRC TGT).")
    warn_of_whole_paragraphs([*sources, *targets])
    with use_threads(threads):
        evidence = facing(Evidence.of(dictionary, parallel, model, encoder), sources, targets)
        mined = mine_in_shards(partial(_mine_shard, method, evidence, threshold), pairs, uses_vectors)
    has_translation = any(document.translation for document in (*sources, *targets))
    has_evidence = uses_vectors or has_translation or any(evidence)
    if isinstance(method, AutoMining) and not has_evidence and threshold <= _THRESHOLD:
        _warn_of_a_cold_start(pairs, mined)
    return Bitext.of_documents(pairs, mined.places, mined.scores, join_sentences)
