"""The whole chain: documents in, a folder of results out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.core.paths import PathLike
from bitextkit.core.threads import use_threads
from bitextkit.documents.read import read_pairs
from bitextkit.formats.bitexts.tsv import row
from bitextkit.formats.documents.read import passed_over
from bitextkit.formats.io.writing import check_output, check_output_folder, open_output_folder, write_lines
from bitextkit.lexicon.build import build_lexicon
from bitextkit.mining.methods import Margin, MiningMethod, mining_method
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.lexicon import Lexicon
from bitextkit.runs.folder import check_replaceable, run_files, write_manifest
from bitextkit.runs.report import report_lines
from bitextkit.runs.result import Run
from bitextkit.runs.resume import fingerprint, journaling, work_folder
from bitextkit.runs.selection import select, with_the_rest
from bitextkit.sentences.align import align_sentences
from bitextkit.sentences.constraints import Fixed
from bitextkit.sentences.methods import SentenceMethod, sentence_method
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.vectors.protocol import EncoderLike, as_encoder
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


def _sentence_step(
    method: Any, reordered: bool, fixed: Fixed | None, comparable: bool, threshold: float
) -> Callable[..., Bitext]:
    """Return a function that puts every sentence of some document pairs into one bead."""
    if not comparable:
        return partial(align_sentences, method=sentence_method(method), reordered=reordered, fixed=fixed)
    from bitextkit.mining.mine import mine

    if reordered or fixed is not None:
        raise BitextkitError(f"Mining finds pairs in any order. Leave out --{'reordered' if reordered else 'fixed'}.")
    method = mining_method(method)
    least = None if isinstance(method, Margin) else min(threshold, _LEAST_LISTED)
    return lambda pairing, **evidence: with_the_rest(mine(pairing, method=method, threshold=least, **evidence))


def _write_words(
    draft: Path, corpus: Bitext, model: WordModel | None, encoder: EncoderLike | None, **more: Any
) -> Lexicon:
    if not corpus:
        warn(
            "No pair is probably right, so the corpus is empty and there is no word model. All text is in leftover.tsv."
        )
        write_lines(draft / "links.jsonl", [])
        return Lexicon([])
    model = (model.learn if model else train_words)(corpus, **more).with_encoder(encoder)
    model.save(draft / "words.model")
    links = model.align_all(corpus)
    del model
    links.write(draft / "links.jsonl")
    return build_lexicon(corpus, links)


def _write_the_rest(draft: Path, done: Run) -> None:
    done.aligned.write(draft / "alignment.json")
    done.corpus.write(draft / "corpus.tsv")
    done.corpus.write(draft / "corpus.tmx")
    write_lines(draft / "leftover.tsv", (row([*own[:2], f"{own.score:.4f}", *own[3:]]) for own in done.leftovers))
    done.lexicon.write(draft / "lexicon.tsv")
    write_lines(draft / "report.html", report_lines(done))
    write_manifest(draft, done.threshold)


def run(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    *,
    threshold: float = 0.5,
    method: str | SentenceMethod | MiningMethod = "auto",
    reordered: bool = False,
    fixed: Fixed | None = None,
    comparable: bool = False,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Run:
    """Take two files or two folders through the whole chain, and write the results into the folder `output`.

    Pairs that score under `threshold` go to leftover.tsv. Files in a folder that cannot be read do not
    stop the run; they are listed in its report and in `Run.unreadable`. `comparable` documents are mined, not
    aligned. The other arguments are those of `align_sentences` or `mine`, and of `read_pairs`.
    After a kill, the same call goes on from the shards that were finished.
    """
    check_probability(threshold, "threshold")
    folder = Path(output)
    _check_folder(folder, (source, target))
    errors: list[BitextkitError] = []
    dictionary, parallel = entries_of(dictionary), as_bitext(parallel) if parallel else None
    encoder = None if encoder is None else as_encoder(encoder)
    evidence: dict[str, Any] = {"dictionary": dictionary, "parallel": parallel, "model": model, "encoder": encoder}
    pair_sentences = _sentence_step(method, reordered, fixed, comparable, threshold)
    with use_threads(threads), work_folder(folder) as work:
        pairing = read_pairs(source, target, on_error=errors.append, **reading, **evidence)
        for error in errors:
            warn(str(error))
        settings = [threshold, method, reordered, fixed, comparable, *evidence.values()]
        long = sum(len(side) for pair in pairing for side in pair) >= _WORTH_RESUMING
        with (
            journaling(work, fingerprint([pairing.pairs, *settings]) if long else None),
            open_output_folder(folder, work) as draft,
        ):
            aligned = pair_sentences(pairing, **evidence)
            corpus, leftovers = select(pairing, aligned, threshold)
            lexicon = _write_words(draft, corpus, **evidence)
            ignored = [
                (side, name) for side, given in (("source", source), ("target", target)) for name in passed_over(given)
            ]
            done = Run(pairing, aligned, corpus, leftovers, lexicon, list(map(str, errors)), ignored, threshold, folder)
            _write_the_rest(draft, done)
            check_replaceable(folder)  # A long run leaves time to edit the files of the last one.
        if not corpus:
            (folder / "words.model").unlink(missing_ok=True)  # An earlier run's model would pass for this one's.
    return done
