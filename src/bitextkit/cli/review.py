"""bitextkit review"""

from __future__ import annotations

import sys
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
    input_paths,
    read_documents,
    reading,
)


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
    parser.add_argument("--links", metavar="FILE", help="show these word links instead of aligning")
    parser.add_argument("--model", metavar="FILE", help="link the words with a saved model")
    parser.add_argument("--realign", action="store_true", help="align the rows again that no one has touched")
    add_output(parser, "html or review")
    served = parser.add_argument_group("with the engine behind the page", "This needs bitextkit[serve].")
    served.add_argument("--serve", action="store_true", help="serve the pages to this machine, until Ctrl-C")
    served.add_argument("--port", type=int, default=8642, metavar="N", help="0 picks a free one (default: 8642)")
    served.add_argument("--store", metavar="FILE", help="an alignment memory, for typed pairs and corrected links")


def read_rows(arguments: Namespace) -> bk.Review | bk.Bitext | bk.Beads:
    from bitextkit.formats.bitexts.read import read_alignment

    if Path(arguments.corpus).is_dir():
        return bk.read_run(arguments.corpus)
    found = read_alignment(arguments.corpus, arguments.target, **reading(arguments))
    return replace(found, tokenized=arguments.tokenized) if isinstance(found, bk.Bitext) else found


def saved_model(arguments: Namespace) -> bk.WordModel | None:
    """Return the --model, or else that of a run's folder."""
    if arguments.model:
        return bk.load_model(arguments.model)
    own = Path(arguments.corpus or "", "words.model")
    return bk.load_model(own) if arguments.corpus and not arguments.links and own.is_file() else None


def _rows(arguments: Namespace) -> bk.Review | bk.Bitext:
    from bitextkit.formats.alignments.review_rows import beads_to_review

    found = read_rows(arguments)
    if arguments.documents and not isinstance(found, bk.Review):
        pair = bk.DocumentPair(*read_documents(arguments))
        beads = found if isinstance(found, bk.Beads) else bk.text_to_beads(found, *pair)
        found = replace(beads_to_review(beads, pair), tokenized=arguments.tokenized)
    if isinstance(found, bk.Beads):
        raise bk.BitextkitError(f"{arguments.corpus} holds no text. Name the two aligned files with --documents.")
    if isinstance(found, bk.Review):
        own = found.languages
        found = replace(found, languages=(arguments.source_lang or own[0], arguments.target_lang or own[1]))
    if arguments.source_glob:
        if isinstance(found, bk.Bitext):
            raise bk.BitextkitError(f"{arguments.corpus} names no documents. Leave out --source-glob.")
        wanted = [PurePosixPath(source).match(arguments.source_glob) for source, _ in found.documents]
        found = replace(found, rows=[row for row in found if wanted[row.document]])
    return found


def _serve(arguments: Namespace, model: bk.WordModel | None, page: bk.ReviewPage | None) -> None:
    from bitextkit.views.review.server import Desk, make_server

    if arguments.store:
        bk.AlignmentMemory(arguments.store).close()
    server, address = make_server(Desk(model, page, arguments.store), arguments.port)
    sys.stdout.write(f"Open {address}{'page/1' if page else ''} in your browser. Ctrl-C stops the server.\n")
    sys.stdout.flush()
    server.serve_forever()


def _review(arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import check_output
    from bitextkit.runs.folder import run_files
    from bitextkit.views.review.page import page_format

    if not arguments.serve and (arguments.store or not arguments.corpus):
        raise bk.BitextkitError(
            "--store is for --serve." if arguments.store else "Give what to review, or use --serve."
        )
    if arguments.serve and arguments.output != "-":
        raise bk.BitextkitError("With --serve no file is written. Leave out -o.")
    check_output(
        arguments.output, [*input_paths(arguments), *(run_files(arguments.corpus) if arguments.corpus else ())]
    )
    format, model, page = page_format(arguments.output, arguments.to), saved_model(arguments), None
    if arguments.corpus:
        page = bk.review(_rows(arguments), links=arguments.links, model=model, realign=arguments.realign)
    if arguments.serve:
        _serve(arguments, model, page)
    elif page:
        page.write(arguments.output, format)
