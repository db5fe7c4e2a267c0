"""Which of a term's renderings are really different translations.

Links that miss a word, and inflection, make one translation look like several. So a rendering counts only if neither
it nor a commoner one holds all the other's stems.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bitextkit.text.normalize import romanized

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3
_LEAST_SHARE = 0.05  # Of the commonest translation's count.
_MOST_COMPARED = 20


class Rendering(NamedTuple):
    pair: int
    occurrences: int
    is_credible: bool
    """Whether its links are too many, or too sure, to be mistakes."""
    content_words: Sequence[str]


class _Letters(NamedTuple):
    joined: str
    stems: list[str]

    @classmethod
    def of(cls, words: Sequence[str]) -> "_Letters":
        parts = [part for word in words for part in romanized(word).split("-")]
        return cls("".join(parts), [part[: max(_SHORTEST_STEM, len(part) - _LONGEST_ENDING)] for part in parts])

    def holds(self, other: "_Letters") -> bool:
        return all(stem in self.joined for stem in other.stems)


def distinct_translations(renderings: Sequence[Rendering]) -> list[Rendering]:
    """The renderings come by falling count. The first is kept, and other inflections of one are counted with it."""
    letters = {rendering.pair: _Letters.of(rendering.content_words) for rendering in renderings}
    distinct = [renderings[0]._replace(is_credible=True)]
    for rendering in renderings[1:]:
        for place, kept in enumerate(distinct):
            is_part = letters[kept.pair].holds(letters[rendering.pair])
            is_whole = letters[rendering.pair].holds(letters[kept.pair])
            if not is_part and not is_whole:
                continue
            is_credible = kept.is_credible or rendering.is_credible
            if is_part and is_whole:
                kept = kept._replace(occurrences=kept.occurrences + rendering.occurrences)
            elif is_whole and rendering.occurrences >= max(kept.occurrences / 2, 2):
                kept = rendering  # Links miss words more often than they add them.
            distinct[place] = kept._replace(is_credible=is_credible)
            break
        else:
            if rendering.occurrences >= _LEAST_SHARE * renderings[0].occurrences and len(distinct) < _MOST_COMPARED:
                distinct.append(rendering)
    credible = [rendering for rendering in distinct if rendering.is_credible]
    return sorted(credible, key=lambda rendering: -rendering.occurrences)
