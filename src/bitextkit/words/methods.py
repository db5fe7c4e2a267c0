"""The word alignment methods, by name and as settings."""

from dataclasses import dataclass
from typing import ClassVar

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


@dataclass(frozen=True)
class Auto:
    """bitextkit's own engine."""

    name: ClassVar[str] = "auto"


@dataclass(frozen=True)
class Classic:
    """What the classic models share."""

    iterations: int = 5
    """Rounds of EM for the model, and for each model that it is started from."""
    symmetrize: str = "grow-diag-final-and"
    """How the directions are joined. "forward" gives a target token at most one link, "reverse" a source token."""

    name: ClassVar[str]
    stages: ClassVar[tuple[str, ...]]

    def __post_init__(self) -> None:
        check_choice(self.symmetrize, SYMMETRIZATIONS, "way to symmetrize")
        if self.iterations < 1:
            raise BitextkitError(f"The number of iterations must be at least 1, not {self.iterations}.")


class IBM1(Classic):
    """Word translation alone (Brown et al. 1993)."""

    name, stages = "ibm1", ("ibm1",)


class IBM2(Classic):
    """Model 1 with alignment probabilities (Brown et al. 1993)."""

    name, stages = "ibm2", ("ibm1", "ibm2")


class IBM3(Classic):
    """Fertility, distortion and NULL insertion, searched by hill climbing (Brown et al. 1993)."""

    name, stages = "ibm3", ("ibm1", "ibm2", "ibm3")


class HMM(Classic):
    """Each link depends on the one before (Vogel, Ney and Tillmann 1996)."""

    name, stages = "hmm", ("ibm1", "hmm")


class FastAlign(Classic):
    """Model 2 with one parameter for the diagonal, and a sparse prior (Dyer, Chahuneau and Smith 2013)."""

    name, stages = "fast-align", ("fast-align",)


@dataclass(frozen=True)
class SimAlign:
    """What the methods of SimAlign (Jalili Sabet et al. 2020) share. They link by the similarity of vectors."""

    layer: int | str | None = None
    """Of the encoder: a number, "all" for all layers side by side, or None for the model's best."""
    level: str = "subword"
    """With "subword", two words are linked if any of their subwords are linked; "word" averages the subwords first."""
    distortion: float = 0.0
    """From 0 to 1: how much the diagonal is preferred."""
    null: float = 1.0
    """The share of links to keep. Those go whose words are least decided, among the pairs of one shard."""
    mapping: str | None = None
    """For static vectors without a dictionary: "unsupervised" (the default), "identical" or "none"."""
    lowercase: bool = False
    letters_only: bool = False
    """Whether to drop punctuation, digits and special characters."""
    bpe: int = 0
    """The number of byte-pair merges to learn from the text, or 0 to leave words whole."""

    name: ClassVar[str]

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
class Anymalign:
    """Words that occur in the same lines of many small subcorpora (Lardilleux and Lepage 2009)."""

    samples: int | None = None
    """The number of subcorpora. With no limit given, it is five for each line and at least 50,000."""
    seconds: float | None = None
    seed: int = 0

    name: ClassVar[str] = "anymalign"

    def __post_init__(self) -> None:
        if any(limit is not None and not limit > 0 for limit in (self.samples, self.seconds)) or self.seed < 0:
            raise BitextkitError("The number of samples and of seconds must be over 0, and the seed at least 0.")


WordMethod = Auto | Classic | SimAlign | Anymalign
WORD_METHODS: dict[str, type[WordMethod]] = {
    kind.name: kind for kind in (Auto, IBM1, IBM2, IBM3, HMM, FastAlign, Argmax, Itermax, Match, Anymalign)
}


def word_method(method: str | WordMethod) -> WordMethod:
    return resolve_method(method, WORD_METHODS, "word alignment method")
