"""From a classic method's settings to its recipe."""

from collections.abc import Sequence

from bitextkit.core.arrays import Ragged
from bitextkit.sentences.classic.bleualign import bleualign
from bitextkit.sentences.classic.gale_church import gale_church
from bitextkit.sentences.classic.hunalign import hunalign
from bitextkit.sentences.classic.moore import gargantua, moore
from bitextkit.sentences.classic.scoring import Lattice
from bitextkit.sentences.classic.vecalign import vecalign
from bitextkit.sentences.inputs.prior import terms_in
from bitextkit.sentences.inputs.side import TARGET, Sides
from bitextkit.sentences.lattice.path import Spans
from bitextkit.sentences.methods import Bleualign, GaleChurch, Gargantua, Hunalign, Moore, Vecalign
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.words.counts import WordPairs


def _in_target_terms(translation: Sequence[str], sides: Sides) -> Ragged:
    text = encode(tokenize_all(translation))
    return text.ids.expanded(terms_in(text.words, sides[TARGET]))


def align_classic(
    method: GaleChurch | Moore | Hunalign | Gargantua | Bleualign | Vecalign,
    sides: Sides,
    dictionary: WordPairs,
    translation: Sequence[str],
) -> Spans:
    """Return the two-sided beads. A bead's score is its posterior under the method's own scores."""
    lattice = Lattice(sides)
    match method:
        case Moore():
            return moore(lattice, dictionary, method.threshold)
        case GaleChurch():
            path = gale_church(lattice, method.variance)
        case Hunalign():
            path = hunalign(lattice, dictionary)
        case Gargantua():
            path = gargantua(lattice, dictionary)
        case Vecalign():
            path = vecalign(lattice, method.longest_bead, method.gap_percentile)
        case Bleualign():
            path = bleualign(lattice, dictionary, _in_target_terms(translation, sides) if translation else None)
    return path.spans(path.posteriors).take(path.two_sided)
