"""The options of the commands that align words."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import bitextkit as bk
from bitextkit.cli.options.common import (
    PREPROCESSING,
    add_encoder,
    add_evidence,
    add_preprocessing,
    given,
    input_paths,
    read_corpus,
    read_encoder,
    read_evidence,
)
from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.words.methods import (
    LEVELS,
    MAPPINGS,
    SYMMETRIZATIONS,
    WORD_METHODS,
    Anymalign,
    Auto,
    Classic,
    SimAlign,
    WordMethod,
)

_CLASSIC = ("iterations", "symmetrize")
_SIMILARITY = ("layer", "level", "distortion", "null", "mapping", *PREPROCESSING)
_SAMPLING = ("samples", "seconds", "seed")
_TRAINING = (*_SAMPLING, "stop_words", "iterations", "encoder_sample", "vectors", "train_vectors", *_SIMILARITY)
_ALIGNING = ("method", "model", "save_model", "store", "dictionary", "parallel", "encoder", *_TRAINING)
_MANY_PAIRS = 20_000


def _layer(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def add_links(parser: ArgumentParser) -> None:
    parser.add_argument("--links", metavar="FILE", help="use these links instead of aligning")


def add_word_options(parser: ArgumentParser, more_methods: Sequence[str] = ()) -> None:
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="keep the links that score at least P (words: 0.4)"
    )
    parser.add_argument("--store", metavar="FILE", help="reuse and add to an alignment memory (SQLite)")
    add_model_options(parser, more_methods)


def add_model_options(parser: ArgumentParser, more_methods: Sequence[str] = ()) -> None:
    methods = [*WORD_METHODS, *more_methods]
    parser.add_argument("--method", choices=methods, metavar="NAME", help=f"{', '.join(methods)} (default: auto)")
    add_evidence(parser)
    parser.add_argument("--stop-words", metavar="FILE", help="words to leave unlinked; positions still count them")
    parser.add_argument("--save-model", metavar="FILE", help="save the word model")
    parser.add_argument(
        "--model", metavar="FILE", help="use a saved model; it learns only from --parallel and --dictionary"
    )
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
    sampling = parser.add_argument_group("anymalign", "Ctrl-C ends the sampling, and gives the result so far.")
    sampling.add_argument("--samples", type=int, metavar="N", help="draw N subcorpora (default: five for each line)")
    sampling.add_argument("--seconds", type=float, metavar="N", help="sample for so long")
    sampling.add_argument(
        "--seed", type=int, metavar="N", help="give runs that will be merged different ones (default: 0)"
    )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def word_method(arguments: Namespace) -> WordMethod:
    kind = WORD_METHODS[arguments.method or "auto"]
    for family, names, remedy in (
        (Classic, _CLASSIC, "the classic methods. Add one, such as --method hmm"),
        (SimAlign, _SIMILARITY, "argmax, itermax and match. Add one, such as --method itermax"),
        (Anymalign, _SAMPLING, "--method anymalign"),
    ):
        if (settings := given(arguments, names)) and not issubclass(kind, family):
            raise BitextkitError(f"{_flag(next(iter(settings)))} is for {remedy}.")
    return kind(**given(arguments, _CLASSIC + _SIMILARITY + _SAMPLING))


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
    method, encoder = word_method(arguments), read_encoder(arguments)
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


def check_outputs(arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import check_output

    names = [name for name in ("output", "save_model", "store", "kept", "rejected") if getattr(arguments, name, None)]
    if len({Path(getattr(arguments, name)).resolve() for name in names}) < len(names):
        raise BitextkitError(f"{', '.join(map(_flag, names))} must name different files.")
    if arguments.save_model:
        if issubclass(WORD_METHODS[arguments.method or "auto"], SimAlign | Anymalign):
            raise BitextkitError(f"The method {arguments.method} learns no word model. Leave out --save-model.")
        check_output(arguments.save_model, input_paths(arguments))
    if "store" in names:
        check_output(arguments.store, input_paths(arguments, but="store"))
        bk.AlignmentMemory(arguments.store).close()


def word_model(arguments: Namespace, bitext: bk.Bitext | None, evidence: dict[str, Any]) -> bk.WordModel:
    if arguments.model or bitext is None:
        model = _saved_model(arguments)
        if any(evidence.values()):
            model = model.learn(evidence["parallel"] or [], dictionary=evidence["dictionary"])
    else:
        model = _trained_model(arguments, bitext, evidence)
    if arguments.save_model:
        model.save(arguments.save_model)
        if model.embedder:
            logging.getLogger("bitextkit").info("The saved model gives the same links only with the same --encoder.")
    return model


def align_parts(arguments: Namespace, parts: Iterable[bk.Bitext], threshold: float | None = None) -> Iterator[bk.Links]:
    """A model that is not given is learnt from the first part."""
    if arguments.threshold is not None:
        check_probability(arguments.threshold, "threshold")
    check_outputs(arguments)
    parts, evidence = iter(parts), read_evidence(arguments)
    first = [] if arguments.model else [next(parts)]
    model = word_model(arguments, first[0] if first else None, evidence)
    if arguments.threshold is not None or not isinstance(model.method, Auto):
        threshold = arguments.threshold
    found = model.align_stream(chain(first, parts), threshold=threshold)
    if not arguments.store:
        yield from found
        return
    with bk.AlignmentMemory(arguments.store) as memory:
        for links in found:
            yield memory.align(links, dictionary=evidence["dictionary"], stop_words=model.stop_words)


def align_words(arguments: Namespace, bitext: bk.Bitext, threshold: float | None = None) -> bk.Links:
    (links,) = align_parts(arguments, [bitext], threshold)
    return links


def refuse_aligning(arguments: Namespace, because: str, but: Sequence[str] = ()) -> None:
    for name in _ALIGNING:
        if name not in but and getattr(arguments, name, None):
            raise BitextkitError(f"With {because} nothing is aligned. Leave out {_flag(name)}.")


def word_links(arguments: Namespace, bitext: bk.Bitext, threshold: float | None = None) -> bk.Links:
    """Read the --links, or else align. The `threshold` is this command's own for the default engine."""
    if not arguments.links:
        return align_words(arguments, bitext, threshold)
    refuse_aligning(arguments, "--links")
    return bk.read_links(arguments.links, bitext, encoding=arguments.encoding)


def sampled_corpus(arguments: Namespace) -> bk.Bitext:
    """Read the corpus for Anymalign's own table."""
    refuse_aligning(arguments, "Anymalign's own table", but=["method", *_SAMPLING])
    return read_corpus(arguments)
