"""The whole chain: documents in, a folder of results out."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, check_probability, recording_warnings, warn
from bitextkit.core.paths import PathLike
from bitextkit.core.threads import use_threads
from bitextkit.documents.read import read_pairs
from bitextkit.formats.bitexts.tsv import row
from bitextkit.formats.documents.read import passed_over
from bitextkit.formats.io.writing import check_output, check_output_folder, open_output_folder, write_lines
from bitextkit.lexical.evidence import Evidence
from bitextkit.lexicon.build import build_lexicon
from bitextkit.mining.methods import Margin, MiningMethod, mining_method
from bitextkit.results.bitext import Bitext, BitextLike
from bitextkit.results.lexicon import Lexicon
from bitextkit.runs.corrections import gather_corrections, with_checked_links
from bitextkit.runs.folder import UNPLACED, check_replaceable, holds_corrections, run_files, write_manifest
from bitextkit.runs.report import report_lines
from bitextkit.runs.result import Leftover, Run
from bitextkit.runs.resume import fingerprint, journaling, work_folder
from bitextkit.runs.selection import select, with_the_rest
from bitextkit.sentences.align import align_sentences
from bitextkit.sentences.corrections import Fixed, Placed
from bitextkit.sentences.methods import SentenceMethod, sentence_method
from bitextkit.text.dictionary import Dictionary
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel, train_words

_WORTH_RESUMING = 4_000  # Sentences.
_LEAST_LISTED = 0.1  # Mined pairs under this are left over as single sentences.


def _check_folder(folder: Path, inputs: tuple[PathLike, PathLike]) -> None:
    check_output_folder(folder)
    for given in inputs:
        if Path(given).is_dir() and folder.resolve().is_relative_to(Path(given).resolve()):
            raise BitextkitError(
                f"{folder} lies in {given}, so a later run would read it. Write to a folder outside it."
            )
    for path in run_files(folder):
        check_output(path, inputs)
    check_replaceable(folder)


def _mining_step(method: Any, threshold: float) -> Callable[..., Bitext]:
    """Return a function that mines some document pairs, and puts every sentence into one bead."""
    from bitextkit.mining.mine import mine

    method = mining_method(method)
    least = None if isinstance(method, Margin) else min(threshold, _LEAST_LISTED)
    return lambda pairing, **evidence: with_the_rest(mine(pairing, method=method, threshold=least, **evidence))


def _sentence_step(
    method: Any, reordered: bool, fixed: Fixed | None, comparable: bool, threshold: float, folder: Path
) -> Callable[..., Bitext]:
    if not comparable:
        return partial(align_sentences, method=sentence_method(method), reordered=reordered)
    if reordered or fixed is not None:
        raise BitextkitError(f"Mining finds pairs in any order. Leave out --{'reordered' if reordered else 'fixed'}.")
    if holds_corrections(folder) or (folder / UNPLACED).exists():
        raise BitextkitError(f"{folder} holds corrections, which mining cannot keep. Write to another folder.")
    return _mining_step(method, threshold)


def _write_words(draft: Path, corpus: Bitext, evidence: Evidence) -> Lexicon:
    if not corpus:
        warn(
            "No pair is probably right, so the corpus is empty and there is no word model. All text is in leftover.tsv."
        )
        write_lines(draft / "links.jsonl", [])
        return Lexicon([])
    learn = evidence.model.learn if evidence.model else train_words
    model = learn(corpus, dictionary=evidence.dictionary, parallel=evidence.parallel).with_encoder(evidence.encoder)
    model.save(draft / "words.model")
    links = with_checked_links(model.align_all(corpus), corpus)
    del model  # The lexicon needs its memory.
    links.write(draft / "links.jsonl")
    return build_lexicon(corpus, links)


def _leftover_line(leftover: Leftover) -> str:
    source, target, score, reason, source_document, target_document = leftover
    return row([source, target, f"{score:.4f}", reason, source_document, target_document])


def _write_the_rest(draft: Path, done: Run, corrections: Placed | None) -> None:
    done.aligned.write(draft / "alignment.json")
    if corrections is not None and corrections.unplaced:
        corrections.unplaced.write(draft / UNPLACED)
    done.corpus.write(draft / "corpus.tsv")
    done.corpus.write(draft / "corpus.tmx")
    write_lines(draft / "leftover.tsv", map(_leftover_line, done.leftovers))
    done.lexicon.write(draft / "lexicon.tsv")
    write_lines(draft / "report.html", report_lines(done))
    write_manifest(draft, done.threshold, len(corrections or ()))


def run(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    *,
    threshold: float = 0.5,
    keep_all: bool = False,
    method: str | SentenceMethod | MiningMethod = "auto",
    reordered: bool = False,
    fixed: Fixed | None = None,
    comparable: bool = False,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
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

    Pairs that score under `threshold` go to leftover.tsv, and so does junk, unless `keep_all`.
    Files in a folder that cannot be read do not
    stop the run; they are listed in its report and in `Run.unreadable`. `comparable` documents are mined, not
    aligned. The arguments up to `threads` are those of `align_sentences` or `mine`, and the rest those of `read_pairs`.
    Only an earlier run's untouched files are replaced, and its corrections are kept.
    After a kill, the same call goes on from the shards that were finished.
    """
    check_probability(threshold, "threshold")
    folder = Path(output)
    _check_folder(folder, (source, target))
    evidence = Evidence.of(dictionary, parallel, model, encoder)
    pair_sentences = _sentence_step(method, reordered, fixed, comparable, threshold, folder)
    errors: list[BitextkitError] = []
    with recording_warnings() as warnings, use_threads(threads), work_folder(folder) as work:
        pairing = read_pairs(
            source, target, presplit=presplit, format=format, source_glob=source_glob, target_glob=target_glob,
            source_language=source_language, target_language=target_language, encoding=encoding, by=by, pairs=pairs,
            window=window, dates=dates, translation=translation, back_translation=back_translation, times=times,
            labels=labels, vectors=vectors, on_error=errors.append, **evidence._asdict(),
        )  # fmt: skip
        unreadable = list(map(str, errors))
        for message in unreadable:
            warn(message)
        corrections = gather_corrections(fixed, folder, pairing.pairs)
        if corrections:
            pair_sentences = partial(pair_sentences, fixed=corrections)
        job = None
        if sum(len(side) for pair in pairing for side in pair) >= _WORTH_RESUMING:
            job = fingerprint(
                [pairing.pairs, threshold, method, reordered, corrections, comparable, keep_all, *evidence]
            )
        with journaling(work, job), open_output_folder(folder, work) as draft:
            aligned = pair_sentences(pairing, **evidence._asdict())
            corpus, leftovers = select(pairing, aligned, threshold, keep_all=keep_all, mined=comparable)
            lexicon = _write_words(draft, corpus, evidence)
            sides = {"source": source, "target": target}
            ignored = [(side, name) for side, path in sides.items() for name in passed_over(path)]
            done = Run(
                pairing, aligned, corpus, leftovers, lexicon, unreadable, ignored, threshold, folder, list(warnings)
            )
            _write_the_rest(draft, done, corrections)
            check_replaceable(folder)  # A long run leaves time to edit the files of the last one.
            outdated = [path for path in run_files(folder) if not (draft / path.name).exists()]
        for path in outdated:  # The last run's model would pass for this one's.
            path.unlink()
    return done
