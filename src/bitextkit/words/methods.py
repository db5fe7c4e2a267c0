"""The word alignment methods, by name and as settings.

A method is a dataclass that names its engine (see protocol.py) and is listed in `WORD_METHODS`. Its fields become
options of every command that aligns words. This module loads no NumPy, so that `--help` is quick.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, ClassVar

from bitextkit.core.errors import BitextkitError, check_choice, check_probability, resolve_method

SYMMETRIZATIONS = (
    "forward",
    "reverse",
    "intersection",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
)
LEVELS = ("subword", "word")
ASSOCIATIONS = ("dice", "mi", "llr", "k-vec")
"""These make a lexicon, but no links."""
MAPPINGS = ("unsupervised", "identical", "none")


def option(default: object, help: str, metavar: str | None = None, choices: Sequence[str] | None = None) -> Any:
    """Return a dataclass field, with what `--help` says of it."""
    return field(default=default, metadata={"help": help, "metavar": metavar, "choices": choices})


@dataclass(frozen=True)
class WordMethod:
    """The settings of a way to align words."""

    name: ClassVar[str]
    engine: ClassVar[str]
    """The class that does the work, as "module:Class". It is imported when it is needed."""
    takes: ClassVar[tuple[str, ...]] = ()
    """Which of "encoder", "encoder_sample" and "vectors" it can use. The others are refused."""
    usage: ClassVar[str | None] = None
    """What `--help` says above its options."""

    @classmethod
    def engine_class(cls) -> Any:
        return resolve_name(cls.engine)


@dataclass(frozen=True)
class Auto(WordMethod):
    """bitextkit's own engine."""

    name = "auto"
    engine = "bitextkit.words.second_pass.engine:TwoPassEngine"
    takes = ("encoder", "encoder_sample")


@dataclass(frozen=True)
class Classic(WordMethod):
    """What the classic models share."""

    iterations: int = option(5, "rounds of EM for each model (default: 5)", "N")
    """Rounds of EM for the model, and for each model that it is started from."""
    symmetrize: str = option(
        "grow-diag-final-and", f"{', '.join(SYMMETRIZATIONS)} (default: the last)", "HOW", SYMMETRIZATIONS
    )
    """How the directions are joined. "forward" gives a target token at most one link, "reverse" a source token."""

    engine = "bitextkit.words.classic.engine:ClassicEngine"
    stages: ClassVar[tuple[str, ...]]

    def __post_init__(self) -> None:
        check_choice(self.symmetrize, SYMMETRIZATIONS, "way to symmetrize")
        if self.iterations < 1:
            raise BitextkitError(f"The number of iterations must be at least 1, not {self.iterations}.")


class IBM1(Classic):
    """Word translation alone (Brown et al. 1993)."""

    name = "ibm1"
    stages = ("ibm1",)


class IBM2(Classic):
    """Model 1 with alignment probabilities (Brown et al. 1993)."""

    name = "ibm2"
    stages = ("ibm1", "ibm2")


class IBM3(Classic):
    """Fertility, distortion and NULL insertion, searched by hill climbing (Brown et al. 1993)."""

    name = "ibm3"
    stages = ("ibm1", "ibm2", "ibm3")


class HMM(Classic):
    """Each link depends on the one before (Vogel, Ney and Tillmann 1996)."""

    name = "hmm"
    stages = ("ibm1", "hmm")


class FastAlign(Classic):
    """Model 2 with one parameter for the diagonal, and a sparse prior (Dyer, Chahuneau and Smith 2013)."""

    name = "fast-align"
    stages = ("fast-align",)


@dataclass(frozen=True)
class SimAlign(WordMethod):
    """What the methods of SimAlign (Jalili Sabet et al. 2020) share. They link by the similarity of vectors."""

    layer: int | str | None = option(None, 'of the encoder, or "all" (default: its best)', "N")
    """Of the encoder: a number, "all" for all layers side by side, or None for the model's best."""
    level: str = option("subword", "what is matched (default: subword)", choices=LEVELS)
    """With "subword", two words are linked if any of their subwords are linked; "word" averages the subwords first."""
    distortion: float = option(0.0, "0 to 1: prefer the diagonal (default: 0)", "K")
    """From 0 to 1: how much the diagonal is preferred."""
    null: float = option(1.0, "keep this share of links, the most decided (default: 1)", "P")
    """The share of links to keep. Those go whose words are least decided, among the pairs of one shard."""
    mapping: str | None = option(
        None, "how word vectors come to share a space, without --dictionary (default: the first)", choices=MAPPINGS
    )
    """For static vectors without a dictionary: "unsupervised" (the default), "identical" or "none"."""
    lowercase: bool = option(False, "put the words in lower case")
    letters_only: bool = option(False, "drop punctuation, digits and special characters")
    """Whether to drop punctuation, digits and special characters."""
    bpe: int = option(0, "learn N byte-pair merges, and cut words by them", "N")
    """The number of byte-pair merges to learn from the text, or 0 to leave words whole."""

    engine = "bitextkit.words.simalign.engine:SimAligner"
    takes = ("encoder", "vectors")
    usage = "They need an encoder or static vectors."

    def __post_init__(self) -> None:
        check_choice(self.level, LEVELS, "level")
        check_choice(self.mapping or MAPPINGS[0], MAPPINGS, "mapping")
        check_probability(self.distortion, "distortion")
        check_probability(self.null, "share of links to keep")


class Argmax(SimAlign):
    """Words that are each other's most similar."""

    name = "argmax"


class Itermax(SimAlign):
    """Argmax, then argmax again for the words left over."""

    name = "itermax"


class Match(SimAlign):
    """The best one-to-one matching."""

    name = "match"


@dataclass(frozen=True)
class Anymalign(WordMethod):
    """Words that occur in the same lines of many small subcorpora (Lardilleux and Lepage 2009)."""

    samples: int | None = option(None, "draw N subcorpora (default: five for each line)", "N")
    """The number of subcorpora. With no limit given, it is five for each line and at least 50,000."""
    seconds: float | None = option(None, "sample for so long", "N")
    seed: int = option(0, "give runs that will be merged different ones (default: 0)", "N")

    name = "anymalign"
    engine = "bitextkit.words.anymalign.engine:SampledEngine"
    usage = "Ctrl-C ends the sampling, and gives the result so far."

    def __post_init__(self) -> None:
        if any(limit is not None and not limit > 0 for limit in (self.samples, self.seconds)) or self.seed < 0:
            raise BitextkitError("The number of samples and of seconds must be over 0, and the seed at least 0.")


WORD_METHODS: dict[str, type[WordMethod]] = {
    kind.name: kind for kind in (Auto, IBM1, IBM2, IBM3, HMM, FastAlign, Argmax, Itermax, Match, Anymalign)
}


def word_method(method: str | WordMethod) -> WordMethod:
    return resolve_method(method, WORD_METHODS, "word alignment method")
