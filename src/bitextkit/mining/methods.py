"""The mining methods, by name and as settings. Each recipe's docstring says where it departs from its paper.

A `Survey` method also has a row in `published.engine.RECIPES`. That lies apart, so that `--help` loads no NumPy.
"""

from dataclasses import dataclass
from typing import ClassVar

from bitextkit.core.errors import BitextkitError, check_choice, check_probability, resolve_method

_LEXICON = ("dictionary", "parallel", "model")


@dataclass(frozen=True)
class AutoMining:
    """bitextkit's own engine."""

    name: ClassVar[str] = "auto"
    uses: ClassVar[tuple[str, ...]] = (*_LEXICON, "translation", "encoder", "vectors")


@dataclass(frozen=True)
class Margin:
    """A pair's cosine over that of its sentences' nearest neighbours (Artetxe and Schwenk 2019)."""

    neighbours: int = 4

    name: ClassVar[str] = "margin"
    uses: ClassVar[tuple[str, ...]] = ("encoder", "vectors")

    def __post_init__(self) -> None:
        if self.neighbours < 1:
            raise BitextkitError(f"The number of neighbours must be at least 1, not {self.neighbours}.")


@dataclass(frozen=True)
class Survey:
    """What the systems in Maskara and Bhattacharyya's survey share. They learn from parallel seed text."""

    candidates: int = 5
    """How many are retrieved for each sentence."""

    name: ClassVar[str]
    uses: ClassVar[tuple[str, ...]] = _LEXICON

    def __post_init__(self) -> None:
        if self.candidates < 1:
            raise BitextkitError(f"The number of candidates must be at least 1, not {self.candidates}.")


@dataclass(frozen=True)
class Munteanu(Survey):
    """An overlap filter, then maximum entropy on word links (Munteanu and Marcu 2005; Chu et al. 2014)."""

    least_overlap: float = 0.25
    """The share of each sentence's words that must have a translation in the other."""

    name: ClassVar[str] = "munteanu"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_probability(self.least_overlap, "least overlap")


class Chu(Munteanu):
    """Munteanu's classifier, with the scores of four small neural translation models (Chu et al. 2016)."""

    name = "chu"


class Smith(Survey):
    """A conditional random field over a document pair (Smith, Quirk and Toutanova 2010)."""

    name = "smith"


class STACC(Survey):
    """The weighted overlap of sets of translations (Azpeitia, Etchegoyhen and Martínez Garcia 2017)."""

    name = "stacc"


class LEXACC(Survey):
    """Five measures of translation strength, weighted (Ştefănescu and Ion 2013)."""

    name = "lexacc"


class ZNLP(Survey):
    """A gloss, BM25 and a classifier (Zhang and Zweigenbaum 2017)."""

    name = "znlp"
    uses = (*_LEXICON, "translation")


class Karimi(Survey):
    """Translate both ways, and retrieve (Karimi, Ansari and Sadeghi Bigham 2017)."""

    name = "karimi"
    uses = (*_LEXICON, "translation", "back_translation")


class Mahata(Survey):
    """Translate, keep similar lengths, and take the cosine (Mahata, Das and Bandyopadhyay 2017)."""

    name = "mahata"
    uses = (*_LEXICON, "translation")


@dataclass(frozen=True)
class Bouamor(Survey):
    """Averaged bilingual word vectors, then an SVM or BLEU (Bouamor and Sajjad 2018)."""

    candidates: int = 10
    judge: str = "svm"
    """Or "bleu"."""

    name: ClassVar[str] = "bouamor"
    uses: ClassVar[tuple[str, ...]] = (*_LEXICON, "translation")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(self.judge, ("svm", "bleu"), "judge")


class Gregoire(Survey):
    """A siamese bidirectional GRU (Grégoire and Langlais 2017)."""

    name = "gregoire"
    uses = ("parallel",)


class Leong(Survey):
    """An orthogonal denoising autoencoder, then maximum entropy (Leong, Wong and Chao 2018)."""

    name = "leong"


MiningMethod = AutoMining | Margin | Survey
_SURVEY = (Munteanu, Smith, STACC, LEXACC, ZNLP, Karimi, Mahata, Bouamor, Gregoire, Leong, Chu)
MINING_METHODS: dict[str, type[MiningMethod]] = {method.name: method for method in (AutoMining, Margin, *_SURVEY)}


def mining_method(method: str | MiningMethod) -> MiningMethod:
    return resolve_method(method, MINING_METHODS, "mining method")
