"""The options of the commands that align words."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import bitextkit as bk
from bitextkit.cli.options import add_evidence, input_paths, read_evidence
from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.words.methods import SYMMETRIZATIONS, WORD_METHODS, Classic, WordMethod


def add_word_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--method", choices=WORD_METHODS, metavar="NAME", help=f"{', '.join(WORD_METHODS)} (default: auto)"
    )
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="keep the links that score at least P (auto: 0.4, others: 0)"
    )
    add_evidence(parser)
    parser.add_argument("--stop-words", metavar="FILE", help="words to leave unlinked; positions still count them")
    parser.add_argument("--save-model", metavar="FILE", help="save the word model")
    parser.add_argument(
        "--model", metavar="FILE", help="use a saved model; it learns only from --parallel and --dictionary"
    )
    parser.add_argument("--store", metavar="FILE", help="reuse and add to an alignment memory (SQLite)")
    classic = parser.add_argument_group("classic methods")
    classic.add_argument("--iterations", type=int, metavar="N", help="rounds of EM for each model (default: 5)")
    classic.add_argument(
        "--symmetrize", choices=SYMMETRIZATIONS, metavar="HOW", help=f"{', '.join(SYMMETRIZATIONS)} (default: the last)"
    )


def _method(arguments: Namespace) -> WordMethod:
    kind = WORD_METHODS[arguments.method or "auto"]
    settings = {name: value for name in ("iterations", "symmetrize") if (value := getattr(arguments, name)) is not None}
    if settings and not issubclass(kind, Classic):
        raise BitextkitError(f"--{next(iter(settings))} is for the classic methods. Add one, such as --method hmm.")
    return kind(**settings)


def _saved_model(arguments: Namespace) -> bk.WordModel:
    model = bk.load_model(arguments.model)
    if arguments.stop_words or arguments.iterations or arguments.method not in (None, model.method.name):
        raise BitextkitError(
            f"{arguments.model} is a trained {model.method.name} model, with its own stop words. "
            "Leave out --method, --iterations and --stop-words, or train a new one."
        )
    if model.tokenized and not arguments.tokenized:
        warn(f"{arguments.model} was trained with --tokenized. If this text is tokenised too, add that option.")
    return model.symmetrized(arguments.symmetrize) if arguments.symmetrize else model


def _check(arguments: Namespace) -> None:
    from bitextkit.formats.files import check_output

    if arguments.threshold is not None:
        check_probability(arguments.threshold, "threshold")
    outputs = list(filter(None, (arguments.output, arguments.save_model, arguments.store)))
    if len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise BitextkitError("-o, --save-model and --store must name different files.")
    if arguments.save_model:
        check_output(arguments.save_model, input_paths(arguments))
    if arguments.store:
        check_output(arguments.store, input_paths(arguments, but="store"))
        bk.AlignmentMemory(arguments.store).close()


def align_words(arguments: Namespace, bitext: bk.Bitext) -> bk.Links:
    _check(arguments)
    evidence = read_evidence(arguments)
    if arguments.model:
        model = _saved_model(arguments)
        if any(evidence.values()):
            model = model.learn(evidence["parallel"] or [], dictionary=evidence["dictionary"])
    else:
        stop_words = (
            bk.read_stop_words(arguments.stop_words, encoding=arguments.encoding) if arguments.stop_words else ()
        )
        model = bk.train_words(bitext, method=_method(arguments), stop_words=stop_words, **evidence)
    links = model.align_all(bitext, threshold=arguments.threshold)
    if arguments.save_model:
        model.save(arguments.save_model)
    if not arguments.store:
        return links
    with bk.AlignmentMemory(arguments.store) as memory:
        return memory.align(links, dictionary=evidence["dictionary"], stop_words=model.stop_words)
