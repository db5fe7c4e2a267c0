"""From a classic method's settings to its recipe."""

from collections.abc import Sequence

from bitextkit.sentences.knowledge import as_units
from bitextkit.sentences.methods import Bleualign, GaleChurch, Gargantua, Hunalign, Moore, Vecalign
from bitextkit.sentences.recipes.bleualign import bleualign
from bitextkit.sentences.recipes.gale_church import gale_church
from bitextkit.sentences.recipes.grid import Lattice
from bitextkit.sentences.recipes.hunalign import hunalign
from bitextkit.sentences.recipes.moore import gargantua, moore
from bitextkit.sentences.recipes.vecalign import vecalign
from bitextkit.sentences.sides import Sides
from bitextkit.sentences.spans import Spans
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.words.word_pairs import WordPairs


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
                lattice, known, words.ids.expanded(as_units(words.words, sides[1])) if translation else None
            )
    return Spans(path.spans, path.posteriors).take(path.two_sided)
