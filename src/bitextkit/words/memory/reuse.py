"""Carrying the links of a stored pair over to a pair that is much like it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from difflib import SequenceMatcher

from bitextkit.text.normalize import is_word, matching_key
from bitextkit.words.memory.store import ScoredLink, StoredPair

_BY_ELIMINATION = 0.5  # The score of a link between the only two words that are left.


def _positions(stored: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map stored positions to new ones with the same word: those in the same order first, then moved ones."""
    if stored == new:
        return {position: position for position in range(len(new))}
    old_keys, new_keys = list(map(matching_key, stored)), list(map(matching_key, new))
    blocks = SequenceMatcher(None, old_keys, new_keys, autojunk=len(new) > 200).get_matching_blocks()
    mapped = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
    taken, free = set(mapped.values()), defaultdict[str, deque[int]](deque)
    for position, key in enumerate(new_keys):
        if position not in taken:
            free[key].append(position)
    for position, key in enumerate(old_keys):
        if position not in mapped and free[key]:
            mapped[position] = free[key].popleft()
    return mapped


def reuse(stored: StoredPair, new: StoredPair) -> tuple[list[ScoredLink], list[ScoredLink]]:
    """Return the links carried over from `stored`, and those for the remaining words.

    A word remains if `stored` lacks it, or all its partners. It gets the links that the model gave
    `new`, though none to a word that a user has settled.
    """
    source, target = _positions(stored.source, new.source), _positions(stored.target, new.target)
    carried = [(source[i], target[j], score) for i, j, score in stored.links if i in source and j in target]
    remaining = []
    for side, mapped in enumerate((source, target)):
        had_links, has_links = {link[side] for link in stored.links}, {link[side] for link in carried}
        settled = {place for position, place in mapped.items() if position not in had_links} | has_links
        remaining.append(set(range(len(new[side]))) - settled)  # type: ignore[arg-type]
    needed = 2 if stored.corrected else 1
    added = [link for link in new.links if (link[0] in remaining[0]) + (link[1] in remaining[1]) >= needed]
    left = [
        [position for position in remaining[side] - {link[side] for link in added} if is_word(words[position])]
        for side, words in enumerate((new.source, new.target))
    ]
    if len(left[0]) == len(left[1]) == 1:
        added.append((left[0][0], left[1][0], _BY_ELIMINATION))
    return carried, added
