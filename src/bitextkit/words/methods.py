"""The word alignment methods, by name and as settings."""

from dataclasses import dataclass
from typing import ClassVar

from bitextkit.core.errors import BitextkitError, check_choice

SYMMETRIZATIONS = (
    "forward",
    "reverse",
    "intersection",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
)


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


WordMethod = Auto | Classic
WORD_METHODS: dict[str, type[WordMethod]] = {kind.name: kind for kind in (Auto, IBM1, IBM2, IBM3, HMM, FastAlign)}


def word_method(method: str | WordMethod) -> WordMethod:
    if not isinstance(method, str):
        return method
    check_choice(method, WORD_METHODS, "word alignment method")
    return WORD_METHODS[method]()
