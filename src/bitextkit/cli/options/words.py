"""The options of the commands that align words."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

import bitextkit as bk
from bitextkit.cli.options.common import (
    add_encoder,
    add_evidence,
    given,
    read_corpus,
    read_encoder,
    read_evidence,
)
from bitextkit.cli.options.paths import InputPath, OutputPath, UpdatedPath
from bitextkit.core.errors import BitextkitError, check_probability, warn
from bitextkit.words.methods import WORD_METHODS, Anymalign, Auto, WordMethod

if TYPE_CHECKING:
    from bitextkit.words.protocol import GoldLike

_TRAINING_OPTIONS = ("stop_words", "encoder_sample", "vectors", "train_vectors")
_MANY_PAIRS = 20_000


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _methods_by_setting() -> dict[str, list[str]]:
    """Return the name of each field of any method, with the names of the methods that have it."""
    methods: dict[str, list[str]] = {}
    for name, kind in WORD_METHODS.items():
        for field in fields(kind):
            methods.setdefault(field.name, []).append(name)
    return methods


def _in_words(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _number_or_text(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _parsing(annotation: Any) -> dict[str, Any]:
    types = set(get_args(annotation) or [annotation]) - {type(None)}
    if types == {bool}:
        return {"action": "store_true"}
    return {"type": _number_or_text if types == {int, str} else types.pop()}


def _add_method_settings(parser: ArgumentParser) -> None:
    """Add an option for each field, in a group for the methods that share it. One that is not given is None."""
    groups: dict[str, _ArgumentGroup] = {}
    for name, methods in _methods_by_setting().items():
        kind = WORD_METHODS[methods[0]]
        title = _in_words(methods)
        if title not in groups:
            groups[title] = parser.add_argument_group(title, kind.usage)
        (field,) = (field for field in fields(kind) if field.name == name)
        described = {key: value for key, value in field.metadata.items() if value is not None}
        groups[title].add_argument(_flag(name), default=None, **_parsing(get_type_hints(kind)[name]), **described)


def word_method(arguments: Namespace) -> WordMethod:
    name = arguments.method or "auto"
    methods = _methods_by_setting()
    settings = given(arguments, methods)
    for setting in settings:
        if name not in methods[setting]:
            raise BitextkitError(
                f"{_flag(setting)} is for {_in_words(methods[setting])}. Add --method {methods[setting][0]}, "
                "or leave it out."
            )
    return WORD_METHODS[name](**settings)


def add_links(parser: ArgumentParser) -> None:
    parser.add_argument("--links", type=InputPath, metavar="FILE", help="use these links instead of aligning")


def add_gold(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--gold",
        type=InputPath,
        nargs="+",
        metavar="FILE",
        help="learn from checked links: a review file, or SRC TGT LINKS",
    )


def add_word_options(parser: ArgumentParser, more_methods: Sequence[str] = ()) -> None:
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="keep the links that score at least P (words: 0.4)"
    )
    parser.add_argument(
        "--store", type=UpdatedPath, metavar="FILE", help="use and add to an alignment memory, whose corrections win"
    )
    add_model_options(parser, more_methods)


def add_model_options(parser: ArgumentParser, more_methods: Sequence[str] = ()) -> None:
    methods = [*WORD_METHODS, *more_methods]
    parser.add_argument("--method", choices=methods, metavar="NAME", help=f"{', '.join(methods)} (default: auto)")
    add_evidence(parser)
    add_gold(parser)
    parser.add_argument(
        "--stop-words", type=InputPath, metavar="FILE", help="words to leave unlinked; positions still count them"
    )
    parser.add_argument("--save-model", type=OutputPath, metavar="FILE", help="save the word model")
    parser.add_argument(
        "--model",
        type=InputPath,
        metavar="FILE",
        help="use a saved model; it learns only from the evidence that you add",
    )
    encoder = parser.add_argument_group("an encoder, as more evidence")
    add_encoder(encoder)
    encoder.add_argument(
        "--encoder-sample", type=int, metavar="N", help="encode only N pairs, and let the fast model learn from them"
    )
    takers = [name for name, kind in WORD_METHODS.items() if "vectors" in kind.takes]
    static = parser.add_argument_group(f"static vectors, for {_in_words(takers)}").add_mutually_exclusive_group()
    static.add_argument(
        "--vectors", type=InputPath, nargs=2, metavar=("SRC", "TGT"), help="word vectors: .vec, or fastText's .bin"
    )
    static.add_argument("--train-vectors", action="store_true", default=None, help="train word vectors on the text")
    _add_method_settings(parser)


def _saved_model(arguments: Namespace) -> bk.WordModel:
    model = bk.load_model(arguments.model).with_encoder(read_encoder(arguments))
    unwanted = [name for name in given(arguments, [*_TRAINING_OPTIONS, *_methods_by_setting()]) if name != "symmetrize"]
    if arguments.method not in (None, model.method.name):
        unwanted.append("method")
    if unwanted:
        raise BitextkitError(
            f"{arguments.model} is a trained {model.method.name} model, with its own settings and stop words. "
            f"Leave out {_flag(unwanted[0])}, or train a new one."
        )
    if model.tokenized and not arguments.tokenized:
        warn(f"{arguments.model} was trained with --tokenized. If this text is tokenised too, add that option.")
    return model.symmetrized(arguments.symmetrize) if arguments.symmetrize else model


def _trained_model(arguments: Namespace, bitext: bk.Bitext, evidence: dict[str, Any]) -> bk.WordModel:
    method = word_method(arguments)
    encoder = read_encoder(arguments)
    if encoder and "encoder_sample" in method.takes and len(bitext) > _MANY_PAIRS and arguments.encoder_sample is None:
        logging.getLogger("bitextkit").info(
            f"Encoding {len(bitext):,} pairs takes long. With --encoder-sample 5000, the fast model learns from a "
            "sample instead, for a part of the gain."
        )
    stop_words = bk.read_stop_words(arguments.stop_words, encoding=arguments.encoding) if arguments.stop_words else ()
    return bk.train_words(
        bitext,
        method=method,
        stop_words=stop_words,
        encoder=encoder,
        encoder_sample=arguments.encoder_sample,
        vectors="train" if arguments.train_vectors else arguments.vectors,
        **evidence,
    )


def given_gold(arguments: Namespace, tokenized: bool) -> GoldLike | None:
    if not arguments.gold:
        return None
    *texts, links = map(str, arguments.gold)
    if not texts:
        return links
    if len(texts) > 2:
        raise BitextkitError("--gold takes a review file, or SRC TGT LINKS. Put it after the corpus.")
    return bk.read_bitext(*texts, tokenized=tokenized, encoding=arguments.encoding), links


def check_model_outputs(arguments: Namespace) -> None:
    """Fail now if the model could not be saved later, or the memory not be opened."""
    from bitextkit.words.protocol import CountingEngine

    if arguments.save_model and not issubclass(WORD_METHODS[arguments.method or "auto"].engine_class(), CountingEngine):
        raise BitextkitError(f"The method {arguments.method} learns no word model. Leave out --save-model.")
    if getattr(arguments, "store", None):
        bk.AlignmentMemory(arguments.store).close()


def word_model(arguments: Namespace, bitext: bk.Bitext | None, evidence: dict[str, Any]) -> bk.WordModel:
    """Load the --model and teach it the `evidence`, or train one on the bitext; then save it, if that is asked."""
    gold = given_gold(arguments, arguments.tokenized)
    if gold and arguments.method not in (None, Auto.name):
        raise BitextkitError(f"The method {arguments.method} learns nothing from gold links. Leave out --gold.")
    if arguments.model or bitext is None:
        model = _saved_model(arguments)
        if evidence["dictionary"] and not evidence["parallel"] and bitext is not None:
            model = model.facing(bitext.sources, bitext.targets)  # The dictionary runs the way of the text.
        if any(evidence.values()):
            model = model.learn(evidence["parallel"] or [], dictionary=evidence["dictionary"])
    else:
        model = _trained_model(arguments, bitext, evidence)
    if gold:
        model = model.with_gold(gold, encoding=arguments.encoding)
    if arguments.save_model:
        model.save(arguments.save_model)
        if model.embedder:
            logging.getLogger("bitextkit").info("The saved model gives the same links only with the same --encoder.")
    return model


def align_parts(arguments: Namespace, parts: Iterable[bk.Bitext], threshold: float | None = None) -> Iterator[bk.Links]:
    """A model that is not given is learnt from the first part."""
    if arguments.threshold is not None:
        check_probability(arguments.threshold, "threshold")
    check_model_outputs(arguments)
    evidence = read_evidence(arguments)
    parts = iter(parts)
    # A saved model is loaded before a stream's first line comes, if it can be.
    first_parts = list(islice(parts, 1)) if evidence["dictionary"] or not arguments.model else []
    model = word_model(arguments, first_parts[0] if first_parts else None, evidence)
    if arguments.threshold is not None or not isinstance(model.method, Auto):
        threshold = arguments.threshold
    aligned = model.align_stream(chain(first_parts, parts), threshold=threshold)
    if not arguments.store:
        yield from aligned
        return
    with bk.AlignmentMemory(arguments.store) as memory:
        for links in aligned:
            yield memory.align(
                links, dictionary=evidence["dictionary"], stop_words=model.stop_words, threshold=threshold or 0
            )


def align_words(arguments: Namespace, bitext: bk.Bitext, threshold: float | None = None) -> bk.Links:
    (links,) = align_parts(arguments, [bitext], threshold)
    return links


def refuse_aligning(arguments: Namespace, because: str, but: Sequence[str] = ()) -> None:
    """Refuse any of the options that `add_word_options` adds."""
    parser = ArgumentParser()
    add_word_options(parser)
    for name, default in vars(parser.parse_args([])).items():
        if name not in but and getattr(arguments, name, default) != default:
            raise BitextkitError(f"With {because} nothing is aligned. Leave out {_flag(name)}.")


def word_links(arguments: Namespace, bitext: bk.Bitext, threshold: float | None = None) -> bk.Links:
    """Read the --links, or else align. The `threshold` is this command's own for the default engine."""
    if not arguments.links:
        return align_words(arguments, bitext, threshold)
    refuse_aligning(arguments, "--links")
    return bk.read_links(arguments.links, bitext, encoding=arguments.encoding)


def sampled_corpus(arguments: Namespace) -> bk.Bitext:
    """Read the corpus for Anymalign's own table."""
    refuse_aligning(arguments, "Anymalign's own table", but=["method", *(field.name for field in fields(Anymalign))])
    return read_corpus(arguments)
