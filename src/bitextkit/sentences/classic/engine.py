"""From a classic method's settings to its recipe."""

from collections.abc import Sequence

from bitextkit.sentences.classic.bleualign import bleualign
from bitextkit.sentences.classic.gale_church import gale_church
from bitextkit.sentences.classic.hunalign import hunalign
from bitextkit.sentences.classic.moore import gargantua, moore
from bitextkit.sentences.classic.scoring import Lattice
from bitextkit.sentences.classic.vecalign import vecalign
from bitextkit.sentences.inputs.prior import terms_in
from bitextkit.sentences.inputs.side import Sides
from bitextkit.sentences.lattice.spans import Spans
from bitextkit.sentences.methods import Bleualign, GaleChurch, Gargantua, Hunalign, Moore, Vecalign
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.words.counts import WordPairs


def align_classic(
    method: GaleChurch | Moore | Hunalign | Gargantua | Bleualign | Vecalign,
    sides: Sides,
    known: WordPairs,
    translation: Sequence[str],
) -> Spans:
    """Return the two-sided beads. A bead's score is its posterior under the method's own scores."""
    lattice = Lattice(sides)
    match method:
        case Moore():
            return moore(lattice, known, method.threshold)
        case GaleChurch():
            path = gale_church(lattice, method.variance)
        case Hunalign():
            path = hunalign(lattice, known)
        case Gargantua():
            path = gargantua(lattice, known)
        case Vecalign():
            path = vecalign(lattice, method.longest_bead, method.gap_percentile)
        case Bleualign():
            words = encode(tokenize_all(translation))
            path = bleualign(
                lattice, known, words.ids.expanded(terms_in(words.words, sides[1])) if translation else None
            )
    return Spans(path.spans, path.posteriors).take(path.two_sided)
