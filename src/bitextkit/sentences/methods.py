"""The sentence alignment methods, by name and as settings."""

from dataclasses import dataclass
from typing import ClassVar

from bitextkit.core.errors import BitextkitError, check_probability, resolve_method


@dataclass(frozen=True)
class AutoSentences:
    """The default: a conditional random field over beads, with a lexicon that it learns from the text."""

    name: ClassVar[str] = "auto"
    uses: ClassVar[tuple[str, ...]] = (
        "dictionary",
        "parallel",
        "model",
        "translation",
        "reordered",
        "encoder",
        "vectors",
    )


@dataclass(frozen=True)
class GaleChurch:
    """Lengths in characters (Gale and Church 1993)."""

    variance: float = 6.8

    name: ClassVar[str] = "gale-church"
    uses: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        if not self.variance > 0:
            raise BitextkitError(f"The variance must be above 0, not {self.variance}.")


@dataclass(frozen=True)
class Moore:
    """Lengths, then Model 1; only 1-1 beads whose probability reaches `threshold` (Moore 2002).

    Each stretch between two such beads becomes one unpaired bead on each side.
    """

    threshold: float = 0.5

    name: ClassVar[str] = "moore"
    uses: ClassVar[tuple[str, ...]] = ("dictionary", "parallel", "model")

    def __post_init__(self) -> None:
        check_probability(self.threshold, "threshold")


@dataclass(frozen=True)
class Hunalign:
    """Lengths and a dictionary, which it learns if none is given (Varga et al. 2005)."""

    name: ClassVar[str] = "hunalign"
    uses: ClassVar[tuple[str, ...]] = ("dictionary", "parallel", "model")


@dataclass(frozen=True)
class Gargantua:
    """Moore's model, with 1-n and n-1 beads (Braune and Fraser 2010)."""

    name: ClassVar[str] = "gargantua"
    uses: ClassVar[tuple[str, ...]] = ("dictionary", "parallel", "model")


@dataclass(frozen=True)
class Bleualign:
    """BLEU against a translation of the source, which it builds if none is given (Sennrich and Volk 2010)."""

    name: ClassVar[str] = "bleualign"
    uses: ClassVar[tuple[str, ...]] = ("dictionary", "parallel", "model", "translation")


@dataclass(frozen=True)
class Vecalign:
    """The cosine of sentence vectors (Thompson and Koehn 2019)."""

    longest_bead: int = 6
    """The most sentences in a bead, on both sides together."""
    gap_percentile: float = 0.01
    """An unpaired sentence costs as much as a random pair that beats all but this share of random pairs."""

    name: ClassVar[str] = "vecalign"
    uses: ClassVar[tuple[str, ...]] = ("encoder", "vectors")

    def __post_init__(self) -> None:
        check_probability(self.gap_percentile, "gap percentile")
        if not 2 <= self.longest_bead <= 6:
            raise BitextkitError(f"The longest bead must have 2 to 6 sentences, not {self.longest_bead}.")


SentenceMethod = AutoSentences | GaleChurch | Moore | Hunalign | Gargantua | Bleualign | Vecalign
SENTENCE_METHODS: dict[str, type[SentenceMethod]] = {
    kind.name: kind for kind in (AutoSentences, GaleChurch, Moore, Hunalign, Gargantua, Bleualign, Vecalign)
}


def sentence_method(method: str | SentenceMethod) -> SentenceMethod:
    return resolve_method(method, SENTENCE_METHODS, "sentence alignment method")
