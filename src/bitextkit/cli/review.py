"""bitextkit review"""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path, PurePosixPath

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_corpus,
    add_documents,
    add_output,
    read_documents,
    reading,
)
from bitextkit.cli.options.paths import InputPath, OutputPath, UpdatedPath


def register(commands: Commands) -> None:
    examples = [
        "review out/ -o page.html",
        "review corpus.en corpus.fil --tokenized --links links.txt -o page.html",
        "review review.json --realign -o page.html",
        "review --serve --model out/words.model",
    ]
    parser = add_command(commands, "review", "write a page on which to correct an alignment", examples, _review)
    add_corpus(parser, "a run's folder, a saved review, beads, or ", optional=True)
    add_documents(parser)
    parser.add_argument("--source-glob", metavar="PATTERN", help="show only the source documents that match")
    parser.add_argument("--links", type=InputPath, metavar="FILE", help="show these word links instead of aligning")
    parser.add_argument("--model", type=InputPath, metavar="FILE", help="link the words with a saved model")
    parser.add_argument("--realign", action="store_true", help="align the rows again that no one has touched")
    add_output(parser, "html or review", OutputPath)
    served = parser.add_argument_group("the workspace", "This needs bitextkit[serve].")
    served.add_argument("--serve", action="store_true", help="serve the workspace to this machine, until Ctrl-C")
    served.add_argument("--workspace", metavar="DIR", help="where jobs are kept (default: in your data folder)")
    served.add_argument("--port", type=int, default=8642, metavar="N", help="0 picks a free one (default: 8642)")
    served.add_argument(
        "--store", type=UpdatedPath, metavar="FILE", help="an alignment memory, for typed pairs and corrected links"
    )


def read_rows(arguments: Namespace) -> bk.Review | bk.Bitext | bk.Beads:
    from bitextkit.formats.bitexts.read import read_alignment

    if Path(arguments.corpus).is_dir():
        return bk.read_run(arguments.corpus)
    alignment = read_alignment(arguments.corpus, arguments.target, **reading(arguments))
    return replace(alignment, tokenized=arguments.tokenized) if isinstance(alignment, bk.Bitext) else alignment


def saved_model(arguments: Namespace) -> bk.WordModel | None:
    """Return the --model, or else that of a run's folder."""
    if arguments.model:
        return bk.load_model(arguments.model)
    if not arguments.corpus or arguments.links:
        return None
    model_of_run = Path(arguments.corpus, "words.model")
    return bk.load_model(model_of_run) if model_of_run.is_file() else None


def _rows(arguments: Namespace) -> bk.Review | bk.Bitext:
    from bitextkit.formats.alignments.review_rows import beads_to_review

    alignment = read_rows(arguments)
    if arguments.documents and not isinstance(alignment, bk.Review):
        pair = bk.DocumentPair(*read_documents(arguments))
        beads = alignment if isinstance(alignment, bk.Beads) else bk.text_to_beads(alignment, *pair)
        alignment = replace(beads_to_review(beads, pair), tokenized=arguments.tokenized)
    if isinstance(alignment, bk.Beads):
        raise bk.BitextkitError(f"{arguments.corpus} holds no text. Name the two aligned files with --documents.")
    if isinstance(alignment, bk.Review):
        source_language, target_language = alignment.languages
        languages = arguments.source_lang or source_language, arguments.target_lang or target_language
        alignment = replace(alignment, languages=languages)
    if arguments.source_glob:
        if isinstance(alignment, bk.Bitext):
            raise bk.BitextkitError(f"{arguments.corpus} names no documents. Leave out --source-glob.")
        wanted = [PurePosixPath(source).match(arguments.source_glob) for source, _ in alignment.documents]
        alignment = replace(alignment, rows=[row for row in alignment if wanted[row.document]])
    return alignment


def _serve(arguments: Namespace, model: bk.WordModel | None, page: bk.ReviewPage | None) -> None:
    from bitextkit.workspace.aligning import NamedModel
    from bitextkit.workspace.server import serve

    name = Path(arguments.corpus or "").resolve().name
    named_model = NamedModel(model, arguments.model or f"{name}/words.model") if model else None
    serve(
        arguments.workspace,
        port=arguments.port,
        base=named_model if arguments.model else None,  # A run's model is for that run's job alone.
        store=arguments.store,
        languages=(arguments.source_lang, arguments.target_lang),
        page=page,
        page_name=name,
        page_model=named_model,
    )


def _review(arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import check_output
    from bitextkit.runs.folder import run_files
    from bitextkit.views.review.page import page_format

    if not arguments.serve and (arguments.store or arguments.workspace):
        raise bk.BitextkitError(f"--{'store' if arguments.store else 'workspace'} is for --serve.")
    if not arguments.serve and not arguments.corpus:
        raise bk.BitextkitError("Give what to review, or use --serve.")
    if arguments.serve and arguments.output != "-":
        raise bk.BitextkitError("With --serve no file is written. Leave out -o.")
    if arguments.corpus:
        check_output(arguments.output, run_files(arguments.corpus))
    format = page_format(arguments.output, arguments.to)
    model = saved_model(arguments)
    page = None
    if arguments.corpus:
        page = bk.review(_rows(arguments), links=arguments.links, model=model, realign=arguments.realign)
    if arguments.serve:
        _serve(arguments, model, page)
    elif page:
        page.write(arguments.output, format)
