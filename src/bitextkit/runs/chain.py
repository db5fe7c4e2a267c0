"""The whole chain: documents in, a folder of results out."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bitextkit.core.errors import BitextkitError, check_probability, checked_keywords, listed, recording_warnings, warn
from bitextkit.core.paths import PathLike
from bitextkit.core.threads import side_by_side, use_threads
from bitextkit.documents.read import read_pairs
from bitextkit.formats.bitexts.jsonl import link_lines
from bitextkit.formats.bitexts.tsv import row
from bitextkit.formats.documents.read import passed_over
from bitextkit.formats.io.writing import check_output, check_output_folder, write_lines
from bitextkit.lexical.evidence import Evidence
from bitextkit.lexicon.build import build_lexicon
from bitextkit.lexicon.glossary import sampled_glossary
from bitextkit.mining.methods import AutoMining, Margin, MiningMethod, mining_method
from bitextkit.results.annotations.details import typed_properties
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.document import Pairing
from bitextkit.results.lexicon import Glossary, Lexicon
from bitextkit.results.links import Links
from bitextkit.runs.adding.beads import align_additions
from bitextkit.runs.adding.documents import Combined, combine
from bitextkit.runs.adding.earlier import EarlierRun, read_earlier
from bitextkit.runs.corrections import gather_corrections, with_checked_links
from bitextkit.runs.folder import (
    UNPLACED,
    check_replaceable,
    finish_publishing,
    holds_corrections,
    origins_of,
    publishing,
    read_manifest,
    read_run,
    run_files,
    write_manifest,
)
from bitextkit.runs.report import report_lines
from bitextkit.runs.result import Leftover, Run
from bitextkit.runs.resume import fingerprint, journaling, work_folder
from bitextkit.runs.selection import select, with_the_rest
from bitextkit.sentences.align import align_sentences
from bitextkit.sentences.corrections import Fixed, Placed
from bitextkit.sentences.methods import AutoSentences, SentenceMethod, sentence_method
from bitextkit.sharding.resources import resources
from bitextkit.text.dictionary import Dictionary
from bitextkit.text.tokens import tokenizing_once
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel, load_model, train_words
from bitextkit.words.protocol import GoldLike
from bitextkit.words.second_pass.gold import read_gold

_THRESHOLD = 0.5
_WORTH_RESUMING = 4_000  # Sentences.
_MOST_TOKENIZED_ONCE = 1_000_000  # Sentences, whose tokens take some 150 MB.
_LEAST_LISTED = 0.1  # Mined pairs under this are left over as single sentences.


@dataclass(frozen=True)
class Settings:
    """The arguments of `run` that do not say what to read."""

    add: bool
    threshold: float | None
    keep_all: bool
    method: str | SentenceMethod | MiningMethod
    reordered: bool | None
    fixed: Fixed | None
    comparable: bool
    evidence: Evidence
    properties: Mapping[str, str]
    gold: GoldLike | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            check_probability(self.threshold, "threshold")
        if self.comparable and (self.reordered or self.fixed is not None):
            option = "reordered" if self.reordered else "fixed"
            raise BitextkitError(f"Mining finds pairs in any order. Leave out --{option}.")
        typed_properties(self.properties)
        if self.gold is not None:
            read_gold(self.gold)  # Fail now, not once all is aligned.
        self.resolved_method()

    def resolved_method(self) -> Any:
        resolve: Any = mining_method if self.comparable else sentence_method
        return resolve(self.method)


class Given(NamedTuple):
    """The documents that were read for a run."""

    pairing: Pairing
    errors: Sequence[BitextkitError]
    passed_over: Sequence[tuple[str, str]]
    warnings: Sequence[str] = ()
    """Those that were given before the run began."""


def check_folder(folder: Path, inputs: Sequence[PathLike]) -> None:
    check_output_folder(folder)
    for given in inputs:
        if Path(given).is_dir() and folder.resolve().is_relative_to(Path(given).resolve()):
            raise BitextkitError(
                f"{folder} lies in {given}, so a later run would read it. Write to a folder outside it."
            )
    for path in run_files(folder):
        check_output(path, inputs)


def _check_nothing_is_lost(folder: Path, pairing: Pairing) -> None:
    """A folder that grew by additions may be the only place that has all its documents."""
    manifest = read_manifest(folder) or {}
    if "languages" in manifest:
        raise BitextkitError(f"{folder} holds a run for each of several languages. Write to another folder.")
    if manifest.get("added"):
        given = {source.name for source, _ in pairing}
        if absent := [name for name, _ in read_run(folder).documents if name not in given]:
            raise BitextkitError(
                f"{folder} was built up with --add, and this run would drop {listed(absent, 3)}. "
                "Give --add, or write to another folder."
            )


def _pair_sentences(
    settings: Settings, threshold: float, evidence: Evidence, pairing: Pairing, corrections: Placed | None
) -> Bitext:
    """Align or mine, and put every sentence into one bead."""
    method = settings.resolved_method()
    if not settings.comparable:
        fixed = corrections or None
        return align_sentences(pairing, method=method, reordered=settings.reordered, fixed=fixed, **evidence._asdict())
    from bitextkit.mining.mine import mine

    if corrections:
        raise BitextkitError("These documents have corrections, which mining cannot keep. Write to another folder.")
    least = None if isinstance(method, Margin) else min(threshold, _LEAST_LISTED)
    return with_the_rest(mine(pairing, method=method, threshold=least, **evidence._asdict()))


def _with_earlier_model(settings: Settings, folder: Path) -> Evidence:
    """A few new documents have little to teach each other."""
    evidence = settings.evidence
    is_default = isinstance(settings.resolved_method(), AutoSentences | AutoMining)
    if evidence.model or not is_default or not (folder / "words.model").exists():
        return evidence
    return evidence._replace(model=load_model(folder / "words.model"))


def _link_words(draft: Path, corpus: Bitext, evidence: Evidence, gold: GoldLike | None) -> Links | None:
    if not corpus:
        warn(
            "No pair is probably right, so the corpus is empty and there is no word model. All text is in leftover.tsv."
        )
        return None
    learn = evidence.model.learn if evidence.model else train_words
    model = learn(corpus, dictionary=evidence.dictionary, parallel=evidence.parallel).with_encoder(evidence.encoder)
    if gold is not None:
        model = model.with_gold(gold)
    model.save(draft / "words.model")
    return with_checked_links(model.align_all(corpus), corpus)


def _write_lexicon_and_links(draft: Path, corpus: Bitext, links: Links | None) -> Lexicon:
    lexicon = build_lexicon(corpus, links) if links else Lexicon([])
    lexicon.write(draft / "lexicon.tsv")
    names = corpus.document_names()
    shards = links.shards() if links else []
    write_lines(draft / "links.jsonl", (line for shard in shards for line in link_lines(shard(), names)))
    return lexicon


def _write_glossary(draft: Path, corpus: Bitext, links: Links | None) -> Glossary:
    glossary = sampled_glossary(corpus, links) if links else Glossary()
    glossary.write(draft / "glossary.tsv")
    return glossary


def _leftover_line(leftover: Leftover) -> str:
    source, target, score, reason, source_document, target_document = leftover
    return row([source, target, f"{score:.4f}", reason, source_document, target_document])


def _write_pairs(draft: Path, aligned: Bitext, corpus: Bitext, leftovers: Sequence[Leftover]) -> None:
    aligned.write(draft / "alignment.json")
    corpus.write(draft / "corpus.tsv")
    corpus.write(draft / "corpus.tmx")
    write_lines(draft / "leftover.tsv", map(_leftover_line, leftovers))


def _write_results(
    draft: Path, aligned: Bitext, corpus: Bitext, leftovers: Sequence[Leftover], settings: Settings
) -> tuple[Lexicon, Glossary]:
    """Writing text keeps only one core busy, so it goes on while the words are aligned."""
    links, _ = side_by_side(
        partial(_link_words, draft, corpus, settings.evidence, settings.gold),
        partial(_write_pairs, draft, aligned, corpus, leftovers),
    )
    lexicon, glossary = side_by_side(
        partial(_write_lexicon_and_links, draft, corpus, links), partial(_write_glossary, draft, corpus, links)
    )
    return lexicon, glossary


def _earlier_run(folder: Path, settings: Settings) -> EarlierRun | None:
    finish_publishing(folder)
    check_replaceable(folder)
    if settings.add and run_files(folder):
        return read_earlier(folder)
    if settings.comparable and (holds_corrections(folder) or (folder / UNPLACED).exists()):
        raise BitextkitError(f"{folder} holds corrections, which mining cannot keep. Write to another folder.")
    return None


def _all_documents(given: Pairing, earlier: EarlierRun | None, folder: Path) -> Combined:
    if earlier:
        return combine(earlier, given, folder)
    _check_nothing_is_lost(folder, given)
    sources, targets = (origins_of([pair[side] for pair in given], folder) for side in (0, 1))
    origins = list(map(" ".join, zip(sources, targets, strict=True)))
    return Combined(given, set(range(len(given))), origins)


def _keeping_tokens(sentence_count: int) -> AbstractContextManager[None]:
    """Aligning sentences, cleaning and aligning words all need the tokens, which are kept if memory is plentiful."""
    is_spare = sentence_count <= _MOST_TOKENIZED_ONCE and resources().given_memory is None and resources().has_room()
    return tokenizing_once() if is_spare else nullcontext()


def run_documents(read: Callable[[], Given], folder: Path, settings: Settings) -> Run:
    """The documents are `read` once the folder is known to be free."""
    with recording_warnings() as warnings, work_folder(folder) as work:
        earlier = _earlier_run(folder, settings)
        stored = earlier.manifest if earlier else {}
        threshold = stored.get("threshold", _THRESHOLD) if settings.threshold is None else settings.threshold
        keep_all = settings.keep_all or stored.get("keep_all", False)
        given = read()
        unreadable = list(map(str, given.errors))
        for message in unreadable:
            warn(message)
        combined = _all_documents(given.pairing.with_properties(settings.properties), earlier, folder)
        pairing, corrections = gather_corrections(settings.fixed, folder, combined.pairing)
        combined = combined._replace(pairing=pairing)
        job = None
        sentence_count = sum(len(side) for pair in pairing for side in pair)
        if sentence_count >= _WORTH_RESUMING:
            job = fingerprint([pairing.pairs, corrections, repr(stored), replace(settings, fixed=None, gold=None)])
        with journaling(work, job), publishing(folder, work) as draft, _keeping_tokens(sentence_count):
            if earlier:
                align = partial(_pair_sentences, settings, threshold, _with_earlier_model(settings, folder))
                aligned = align_additions(earlier, combined, corrections, align)
            else:
                aligned = _pair_sentences(settings, threshold, settings.evidence, pairing, corrections)
            decisions = earlier.decisions(aligned)._asdict() if earlier else {}
            corpus, leftovers = select(
                pairing, aligned, threshold, keep_all=keep_all, mined=settings.comparable, **decisions
            )
            lexicon, glossary = _write_results(draft, aligned, corpus, leftovers, settings)
            done = Run(
                pairing, aligned, corpus, leftovers, lexicon, unreadable, given.passed_over, threshold, folder,
                [*given.warnings, *warnings], glossary,
            )  # fmt: skip
            if corrections is not None and corrections.unplaced:
                corrections.unplaced.write(draft / UNPLACED)
            write_lines(draft / "report.html", report_lines(done))
            write_manifest(
                draft, threshold=threshold, keep_all=keep_all, corrected_rows=len(corrections or ()),
                added=earlier is not None, origins=combined.origins, pairing_scores=list(map(float, pairing.scores)),
            )  # fmt: skip
    return done


@checked_keywords
def run(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    *,
    add: bool = False,
    threshold: float | None = None,
    keep_all: bool = False,
    properties: Mapping[str, str] | None = None,
    method: str | SentenceMethod | MiningMethod = "auto",
    reordered: bool | None = None,
    fixed: Fixed | None = None,
    comparable: bool = False,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    gold: GoldLike | None = None,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
    presplit: bool = False,
    format: str = "text",
    source_glob: str | None = None,
    target_glob: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
    by: str = "auto",
    pairs: PathLike | None = None,
    window: int | None = None,
    dates: Sequence[PathLike] | None = None,
    translation: PathLike | None = None,
    back_translation: PathLike | None = None,
    times: Sequence[PathLike] | None = None,
    labels: Sequence[PathLike] | None = None,
    vectors: Sequence[PathLike] | None = None,
) -> Run:
    """Take two files or two folders through the whole chain, and write the results into the folder `output`.

    Pairs that score under `threshold` (0.5) go to leftover.tsv, and so does junk, unless `keep_all`. With `add`, the
    documents join those of the run in `output`, which keeps its pairs, and its `threshold` unless one is given.
    `properties`, such as {"client": "Acme"}, go on the units that these documents give corpus.tmx.
    Files in a folder that cannot be read do not stop the run; they are listed in its report and in `Run.unreadable`.
    `comparable` documents are mined, not aligned. The arguments up to `threads` are those of `align_sentences` or
    `mine`, and the rest those of `read_pairs`. Only an earlier run's untouched files are replaced, and its corrections
    are kept. After a kill, the same call goes on from the shards that were finished.
    """
    folder = Path(output)
    check_folder(folder, (source, target))
    evidence = Evidence.of(dictionary, parallel, model, encoder)
    settings = Settings(
        add, threshold, keep_all, method, reordered, fixed, comparable, evidence, properties or {}, gold
    )

    def read() -> Given:
        errors: list[BitextkitError] = []
        pairing = read_pairs(
            source, target, presplit=presplit, format=format, source_glob=source_glob, target_glob=target_glob,
            source_language=source_language, target_language=target_language, encoding=encoding, by=by, pairs=pairs,
            window=window, dates=dates, translation=translation, back_translation=back_translation, times=times,
            labels=labels, vectors=vectors, on_error=errors.append, allow_none=add and bool(run_files(folder)),
            **evidence._asdict(),
        )  # fmt: skip
        sides = {"source": source, "target": target}
        return Given(pairing, errors, [(side, name) for side, path in sides.items() for name in passed_over(path)])

    with use_threads(threads):
        return run_documents(read, folder, settings)
