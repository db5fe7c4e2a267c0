"""The options of the commands that align words."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import bitextkit as bk
from bitextkit.cli.options import (
    PREPROCESSING,
    add_encoder,
    add_evidence,
    add_preprocessing,
    given,
    input_paths,
    read_encoder,
    read_evidence,
)
from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.words.methods import LEVELS, MAPPINGS, SYMMETRIZATIONS, WORD_METHODS, Auto, Classic, SimAlign, WordMethod

_CLASSIC = ("iterations", "symmetrize")
_SIMILARITY = ("layer", "level", "distortion", "null", "mapping", *PREPROCESSING)
_TRAINING = ("stop_words", "iterations", "encoder_sample", "vectors", "train_vectors", *_SIMILARITY)
ALIGNING = ("method", "model", "save_model", "store", "dictionary", "parallel", "encoder", *_TRAINING)
_MANY_PAIRS = 20_000


def _layer(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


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
    encoder = parser.add_argument_group("an encoder, as more evidence")
    add_encoder(encoder)
    encoder.add_argument(
        "--encoder-sample", type=int, metavar="N", help="encode only N pairs, and let the fast model learn from them"
    )
    similar = parser.add_argument_group("argmax, itermax and match", "They need an encoder or static vectors.")
    similar.add_argument("--layer", type=_layer, metavar="N", help='of the encoder, or "all" (default: its best)')
    similar.add_argument("--level", choices=LEVELS, help="what is matched (default: subword)")
    similar.add_argument("--distortion", type=float, metavar="K", help="0 to 1: prefer the diagonal (default: 0)")
    similar.add_argument(
        "--null", type=float, metavar="P", help="keep this share of links, the most decided (default: 1)"
    )
    static = similar.add_mutually_exclusive_group()
    static.add_argument("--vectors", nargs=2, metavar=("SRC", "TGT"), help="word vectors: .vec, or fastText's .bin")
    static.add_argument("--train-vectors", action="store_true", default=None, help="train word vectors on the text")
    similar.add_argument(
        "--mapping",
        choices=MAPPINGS,
        help="how word vectors come to share a space, without --dictionary (default: the first)",
    )
    add_preprocessing(similar)
    classic = parser.add_argument_group("classic methods")
    classic.add_argument("--iterations", type=int, metavar="N", help="rounds of EM for each model (default: 5)")
    classic.add_argument(
        "--symmetrize", choices=SYMMETRIZATIONS, metavar="HOW", help=f"{', '.join(SYMMETRIZATIONS)} (default: the last)"
    )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _method(arguments: Namespace) -> WordMethod:
    kind = WORD_METHODS[arguments.method or "auto"]
    for family, names, remedy in (
        (Classic, _CLASSIC, "the classic methods. Add one, such as --method hmm"),
        (SimAlign, _SIMILARITY, "argmax, itermax and match. Add one, such as --method itermax"),
    ):
        if (settings := given(arguments, names)) and not issubclass(kind, family):
            raise BitextkitError(f"{_flag(next(iter(settings)))} is for {remedy}.")
    return kind(**given(arguments, _CLASSIC + _SIMILARITY))


def _saved_model(arguments: Namespace) -> bk.WordModel:
    model = bk.load_model(arguments.model).with_encoder(read_encoder(arguments))
    if unwanted := [*given(arguments, _TRAINING), *["method"] * (arguments.method not in (None, model.method.name))]:
        raise BitextkitError(
            f"{arguments.model} is a trained {model.method.name} model, with its own settings and stop words. "
            f"Leave out {_flag(unwanted[0])}, or train a new one."
        )
    if model.tokenized and not arguments.tokenized:
        warn(f"{arguments.model} was trained with --tokenized. If this text is tokenised too, add that option.")
    return model.symmetrized(arguments.symmetrize) if arguments.symmetrize else model


def _trained_model(arguments: Namespace, bitext: bk.Bitext, evidence: dict[str, Any]) -> bk.WordModel:
    method, encoder = _method(arguments), read_encoder(arguments)
    if encoder and isinstance(method, Auto) and len(bitext) > _MANY_PAIRS and arguments.encoder_sample is None:
        logging.getLogger("bitextkit").info(
            f"Encoding {len(bitext):,} pairs takes long. With --encoder-sample 5000, the fast model learns from a "
            "sample instead, for a part of the gain."
        )
    return bk.train_words(
        bitext,
        method=method,
        stop_words=bk.read_stop_words(arguments.stop_words, encoding=arguments.encoding)
        if arguments.stop_words
        else (),
        encoder=encoder,
        encoder_sample=arguments.encoder_sample,
        vectors="train" if arguments.train_vectors else arguments.vectors,
        **evidence,
    )


def _check(arguments: Namespace) -> None:
    from bitextkit.formats.files import check_output

    if arguments.threshold is not None:
        check_probability(arguments.threshold, "threshold")
    outputs = list(filter(None, (arguments.output, arguments.save_model, arguments.store)))
    if len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise BitextkitError("-o, --save-model and --store must name different files.")
    if arguments.save_model:
        if issubclass(WORD_METHODS[arguments.method or "auto"], SimAlign):
            raise BitextkitError(f"The method {arguments.method} learns no word model. Leave out --save-model.")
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
        model = _trained_model(arguments, bitext, evidence)
    links = model.align_all(bitext, threshold=arguments.threshold)
    if arguments.save_model:
        model.save(arguments.save_model)
        if model.embedder:
            logging.getLogger("bitextkit").info("The saved model gives the same links only with the same --encoder.")
    if not arguments.store:
        return links
    with bk.AlignmentMemory(arguments.store) as memory:
        return memory.align(links, dictionary=evidence["dictionary"], stop_words=model.stop_words)
