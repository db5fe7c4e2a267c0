"""A dictionary from word links."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError
from bitextkit.core.index import PairIndex
from bitextkit.core.lexicon import Entry, Lexicon
from bitextkit.core.links import Links
from bitextkit.core.tokens import TokenizedText
from bitextkit.text.keys import is_word, matching_key
from bitextkit.text.vocabulary import look_up, number, positions
from bitextkit.words.model import train_words


def _headwords(text: TokenizedText) -> tuple[Sequence[str], Ints]:
    """Return the headwords in order, and each form's. A headword is a word's commonest spelling, in lower case."""
    word_of_form = number(map(matching_key, text.forms), {})
    spellings = {}
    for form in np.argsort(np.bincount(text.ids.values, minlength=len(text.forms)), kind="stable").tolist():
        spellings[int(word_of_form[form])] = text.forms[form]
    headwords = [unicodedata.normalize("NFC", spellings[word].lower()) for word in range(len(spellings))]
    ordered = sorted(filter(is_word, set(headwords)))
    ranks = positions(ordered)
    return ordered, look_up(headwords, ranks)[word_of_form]


def build_lexicon(bitext: BitextLike, links: Links | None = None) -> Lexicon:
    """Count the linked words of a bitext, punctuation apart. Without `links`, align it first."""
    bitext = as_bitext(bitext)
    links = train_words(bitext).align_all(bitext) if links is None else links
    if len(links) != len(bitext):
        raise BitextkitError(
            f"The bitext has {len(bitext):,} pairs but the links have {len(links):,}. Align this bitext."
        )
    headwords, linked = [], []
    for column, text in enumerate((links.source, links.target)):
        words, word_of_form = _headwords(text)
        headwords.append(words)
        linked.append(word_of_form[text.ids.values[text.ids.offsets[links.cells.rows] + links.cells.values[:, column]]])
    both_words, index = (linked[0] >= 0) & (linked[1] >= 0), PairIndex()
    counts = np.bincount(index.add(linked[0][both_words], linked[1][both_words]))
    sources, targets = index.first, index.second
    forward, backward = (counts / np.bincount(side, counts)[side] for side in (sources, targets))
    order = np.lexsort((targets, -backward, -counts, sources))
    columns = (column[order].tolist() for column in (sources, targets, forward, backward, counts))
    rows = zip(*columns, strict=True)
    return Lexicon([Entry(headwords[0][source], headwords[1][target], *scores) for source, target, *scores in rows])
