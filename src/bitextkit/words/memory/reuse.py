"""Carrying the links of a corrected pair over to a pair that is much like it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import chain, product

from bitextkit.text.normalize import is_word, matching_key
from bitextkit.text.splitting.elision import cut_elisions
from bitextkit.words.memory.store import ScoredLink, StoredPair

_BY_ELIMINATION = 0.5  # The score of a link between the only two words that are left.
_LONG_SENTENCE = 200  # In longer ones, difflib may pass over common words to stay quick.


def _new_positions(stored: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map stored positions to new ones with the same word: those in the same order first, then moved ones."""
    if stored == new:
        return {position: position for position in range(len(new))}
    stored_keys = list(map(matching_key, stored))
    new_keys = list(map(matching_key, new))
    blocks = SequenceMatcher(None, stored_keys, new_keys, autojunk=len(new) > _LONG_SENTENCE).get_matching_blocks()
    mapped = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    taken = set(mapped.values())
    free = defaultdict[str, deque[int]](deque)
    for position, key in enumerate(new_keys):
        if position not in taken:
            free[key].append(position)
    for position, key in enumerate(stored_keys):
        if position not in mapped and free[key]:
            mapped[position] = free[key].popleft()
    return mapped


def _cut(tokens: Sequence[str]) -> tuple[list[str], list[int]]:
    """Return the tokens with elided words cut off, and for each piece the position of its token."""
    pieces_of_tokens = [cut_elisions([token]) for token in tokens]
    owners = [position for position, pieces in enumerate(pieces_of_tokens) for _ in pieces]
    return list(chain.from_iterable(pieces_of_tokens)), owners


def _counterparts(stored: Sequence[str], new: Sequence[str]) -> dict[int, set[int]]:
    """Like `_new_positions`, where either sentence may hold as one token the l'eau that the other holds as two."""
    stored_pieces, stored_owners = _cut(stored)
    new_pieces, new_owners = _cut(new)
    piece_positions = _new_positions(stored_pieces, new_pieces)
    # An article alone does not stand for its noun: l'eau is not l'air.
    last_pieces = {owner: piece for piece, owner in enumerate(stored_owners)}
    new_last_pieces = {owner: piece for piece, owner in enumerate(new_owners)}
    matched_new_pieces = set(piece_positions.values())
    counterparts = defaultdict[int, set[int]](set)
    for piece, new_piece in piece_positions.items():
        position, new_position = stored_owners[piece], new_owners[new_piece]
        if last_pieces[position] in piece_positions and new_last_pieces[new_position] in matched_new_pieces:
            counterparts[position].add(new_position)
    return dict(counterparts)


def _unsettled(length: int, mapped: dict[int, set[int]], had_links: set[int], has_links: set[int]) -> set[int]:
    """Return the new positions of words that the corrected pair lacks, or whose partners the new pair all lacks."""
    left_unlinked = {new for stored in mapped.keys() - had_links for new in mapped[stored]}
    return set(range(length)) - left_unlinked - has_links


def reuse(corrected: StoredPair, new: StoredPair, threshold: float) -> tuple[list[ScoredLink], list[ScoredLink]]:
    """Return the links carried over from `corrected`, and the model's links among the words that it leaves open."""
    if (corrected.source, corrected.target) == (new.source, new.target):
        return list(corrected.links), []
    source, target = _counterparts(corrected.source, new.source), _counterparts(corrected.target, new.target)
    scores = {cell: score for i, j, score in corrected.links for cell in product(source.get(i, ()), target.get(j, ()))}
    carried = [(i, j, score) for (i, j), score in scores.items()]
    open_sources = _unsettled(len(new.source), source, {i for i, _, _ in corrected.links}, {i for i, _, _ in carried})
    open_targets = _unsettled(len(new.target), target, {j for _, j, _ in corrected.links}, {j for _, j, _ in carried})
    computed = [(i, j, score) for i, j, score in new.links if i in open_sources and j in open_targets]
    last_sources = [i for i in open_sources - {i for i, _, _ in computed} if is_word(new.source[i])]
    last_targets = [j for j in open_targets - {j for _, j, _ in computed} if is_word(new.target[j])]
    if len(last_sources) == len(last_targets) == 1 and threshold <= _BY_ELIMINATION:
        computed.append((last_sources[0], last_targets[0], _BY_ELIMINATION))
    return carried, computed
