"""Carrying the links of a corrected pair over to a pair that is much like it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from difflib import SequenceMatcher

from bitextkit.text.normalize import is_word, matching_key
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


def _unsettled(length: int, mapped: dict[int, int], had_links: set[int], has_links: set[int]) -> set[int]:
    """Return the new positions of words that the corrected pair lacks, or whose partners the new pair all lacks."""
    left_unlinked = {new for stored, new in mapped.items() if stored not in had_links}
    return set(range(length)) - left_unlinked - has_links


def reuse(corrected: StoredPair, new: StoredPair, threshold: float) -> tuple[list[ScoredLink], list[ScoredLink]]:
    """Return the links carried over from `corrected`, and the model's links among the words that it leaves open."""
    if (corrected.source, corrected.target) == (new.source, new.target):
        return list(corrected.links), []
    source, target = _new_positions(corrected.source, new.source), _new_positions(corrected.target, new.target)
    carried = [(source[i], target[j], score) for i, j, score in corrected.links if i in source and j in target]
    open_sources = _unsettled(len(new.source), source, {i for i, _, _ in corrected.links}, {i for i, _, _ in carried})
    open_targets = _unsettled(len(new.target), target, {j for _, j, _ in corrected.links}, {j for _, j, _ in carried})
    computed = [(i, j, score) for i, j, score in new.links if i in open_sources and j in open_targets]
    last_sources = [i for i in open_sources - {i for i, _, _ in computed} if is_word(new.source[i])]
    last_targets = [j for j in open_targets - {j for _, j, _ in computed} if is_word(new.target[j])]
    if len(last_sources) == len(last_targets) == 1 and threshold <= _BY_ELIMINATION:
        computed.append((last_sources[0], last_targets[0], _BY_ELIMINATION))
    return carried, computed
