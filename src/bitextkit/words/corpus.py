"""From a bitext to the numbers that the word engines work on."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from bitextkit.core.arrays import Bools, Ints
from bitextkit.core.bitext import Bitext
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.tokens import TokenizedText
from bitextkit.text.keys import is_word, matching_key
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import EncodedText, encode, number
from bitextkit.words.cells import MAX_TOKENS
from bitextkit.words.word_pairs import WordPairs

Tokenized = tuple[TokenizedText, TokenizedText]

_LONGEST_ENTRY = 4
# Training on a bitext and then aligning it should tokenise, and warn, only once.
_tokenized: WeakKeyDictionary[Bitext, Tokenized] = WeakKeyDictionary()


def tokenize_sides(sources: Sequence[str], targets: Sequence[str], tokenized: bool) -> Tokenized:
    """Tokenise, and refuse pairs past the limit."""
    source, target = map(partial(tokenize_all, tokenized=tokenized), (sources, targets))
    longer = np.maximum(source.ids.lengths, target.ids.lengths) * _whole_pairs((source, target))
    if longer.max(initial=0) > MAX_TOKENS:
        first = int(np.argmax(longer > MAX_TOKENS))
        raise BitextkitError(
            f"Line {first + 1} has {longer[first]:,} tokens on one side; the limit is {MAX_TOKENS:,}. "
            'Cut the text into sentence pairs first, with "bitextkit sentences".'
        )
    return source, target


def tokenize_bitext(bitext: Bitext) -> Tokenized:
    if bitext not in _tokenized:
        _tokenized[bitext] = sides = tokenize_sides(bitext.sources, bitext.targets, bitext.tokenized)
        empty = (np.flatnonzero(~_whole_pairs(sides)) + 1).tolist()
        if empty and not bitext.documents:  # One-sided beads of aligned documents are no surprise.
            one = len(empty) == 1
            warn(
                f"{len(empty):,} of {len(bitext):,} pairs {'has' if one else 'have'} an empty side "
                f"({'line' if one else 'lines'} {listed(empty)}), and so no links."
            )
    return _tokenized[bitext]


def _whole_pairs(sides: Tokenized) -> Bools:
    return np.minimum(sides[0].ids.lengths, sides[1].ids.lengths) > 0


def alignable(sides: Tokenized, stop_words: Collection[str]) -> list[tuple[EncodedText, Ints | None]]:
    """Return each side without stop words, and empty where the other side then is.

    With it comes each remaining token's place among all of the side's tokens, unless all remain.
    """
    texts = [encode(side) for side in sides]
    if not stop_words and _whole_pairs(sides).all():
        return [(text, None) for text in texts]
    wanted = [np.array([word not in stop_words for word in text.words], bool).take(text.ids.values) for text in texts]
    whole = np.minimum(texts[0].ids.where(wanted[0]).lengths, texts[1].ids.where(wanted[1]).lengths) > 0
    masks = [mask & whole.repeat(text.ids.lengths) for text, mask in zip(texts, wanted, strict=True)]
    return [
        (EncodedText(text.words, text.ids.where(mask)).compacted(), np.flatnonzero(mask))
        for text, mask in zip(texts, masks, strict=True)
    ]


def number_dictionary(entries: Sequence[tuple[str, str]], ids: Sequence[dict[str, int]]) -> WordPairs:
    """Return the word pairs of a dictionary, adding their words to `ids`.

    An entry of several words pairs each with each, at a share of the count. Longer ones are definitions,
    not translations, and are passed over.
    """
    if not entries:
        return WordPairs.none()
    sides = [_entry_words([entry[side] for entry in entries]) for side in (0, 1)]
    rows = [
        (pair, 1 / max(len(source), len(target)))
        for source, target in zip(*sides, strict=True)
        if max(len(source), len(target)) <= _LONGEST_ENTRY
        for pair in product(source, target)
    ]
    source_words, target_words = (number([pair[side] for pair, _ in rows], ids[side]) for side in (0, 1))
    return WordPairs.merged(WordPairs(source_words, target_words, np.array([share for _, share in rows])))


def _entry_words(phrases: Sequence[str]) -> Iterable[list[str]]:
    text = tokenize_all(phrases)
    return ([matching_key(piece) for piece in text.pieces(n) if is_word(piece)] for n in range(len(text)))
