"""The whole chain: documents in, a folder of results out."""

import json
from pathlib import Path
from typing import Any

from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.core.lexicon import Lexicon
from bitextkit.core.result import PathLike
from bitextkit.core.threads import use_threads
from bitextkit.core.version import __version__
from bitextkit.documents.inputs import read_pairs
from bitextkit.formats.files import check_output, check_output_folder, open_output_folder, write_lines
from bitextkit.formats.tsv import row
from bitextkit.phrases.lexicon import build_lexicon
from bitextkit.runs.selection import select
from bitextkit.runs.summary import Run
from bitextkit.sentences.align import align_sentences
from bitextkit.sentences.methods import SentenceMethod
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.vectors.encoding import EncoderLike, as_encoder
from bitextkit.views.report import report_lines
from bitextkit.words.model import WordModel, train_words

_VERSION = 1
FILES = (
    "corpus.tsv",
    "corpus.tmx",
    "leftover.tsv",
    "links.jsonl",
    "lexicon.tsv",
    "words.model",
    "report.html",
    "run.json",
)


def _check_folder(folder: Path, inputs: tuple[PathLike, PathLike]) -> None:
    check_output_folder(folder)
    for given in inputs:
        if Path(given).is_dir() and folder.resolve().is_relative_to(Path(given).resolve()):
            raise BitextkitError(
                f"{folder} lies in {given}, so a later run would read it. Write to a folder outside it."
            )
    if folder.exists():
        for name in FILES:
            check_output(folder / name, inputs)


def run(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    *,
    threshold: float = 0.5,
    method: str | SentenceMethod = "auto",
    reordered: bool = False,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
    **reading: Any,
) -> Run:
    """Take two files or two folders through the whole chain, and write the results into the folder `output`.

    Pairs that score under `threshold` go to leftover.tsv. Files in a folder that cannot be read do not
    stop the run; they are listed in its report and in `Run.unreadable`. The other arguments are those of
    `align_sentences` and `read_pairs`.
    """
    check_probability(threshold, "threshold")
    folder = Path(output)
    _check_folder(folder, (source, target))
    errors: list[BitextkitError] = []
    pairing = read_pairs(source, target, on_error=errors.append, **reading)
    dictionary, parallel = entries_of(dictionary), as_bitext(parallel) if parallel else None
    encoder = None if encoder is None else as_encoder(encoder)
    for error in errors:
        warn(str(error))
    with use_threads(threads), open_output_folder(folder) as draft:
        aligned = align_sentences(
            pairing,
            method=method,
            reordered=reordered,
            dictionary=dictionary,
            parallel=parallel,
            model=model,
            encoder=encoder,
        )
        corpus, leftovers = select(pairing, aligned, threshold)
        corpus.write(draft / "corpus.tsv")
        corpus.write(draft / "corpus.tmx")
        write_lines(
            draft / "leftover.tsv", (row([*cells[:2], f"{cells.score:.4f}", *cells[3:]]) for cells in leftovers)
        )
        if corpus:
            model = (
                model.learn(corpus, parallel=parallel, dictionary=dictionary)
                if model
                else train_words(corpus, parallel=parallel, dictionary=dictionary)
            ).with_encoder(encoder)
            links = model.align_all(corpus)
            lexicon = build_lexicon(corpus, links)
            model.save(draft / "words.model")
            links.write(draft / "links.jsonl")
        else:
            warn(
                "No pair is probably right, so the corpus is empty and there is no word model. All text is "
                "in leftover.tsv."
            )
            lexicon = Lexicon([])
            write_lines(draft / "links.jsonl", [])
        lexicon.write(draft / "lexicon.tsv")
        done = Run(pairing, corpus, leftovers, lexicon, list(map(str, errors)), threshold, folder)
        write_lines(draft / "report.html", report_lines(done))
        about = {"format": "bitextkit run", "version": _VERSION, "bitextkit": __version__, "threshold": threshold}
        write_lines(draft / "run.json", [json.dumps(about, indent=2)])
    if not corpus:
        (folder / "words.model").unlink(missing_ok=True)  # An earlier run's model would pass for this one's.
    return done
