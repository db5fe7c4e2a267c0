"""Links whose positions count other tokens of the same text, as where l'eau is one token and not two."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.core.errors import warn
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.normalize import is_word
from bitextkit.text.splitting.elision import are_elided

PairTokens = Sequence[Sequence[str]]
"""The source's tokens and the target's."""

# A link between two final marks can hardly be read another way. One between two words may be.
_ENOUGH_VOTES = 5
_VOTES_OF_A_MARK = 5


def _covering(old: Sequence[str], new: Sequence[str]) -> list[range]:
    """Return, for each old token, the new ones that share letters with it. Both spell one text."""
    new_ends = list(accumulate(map(len, new)))
    old_spans = pairwise(accumulate(map(len, old), initial=0))
    return [range(bisect_right(new_ends, start), bisect_left(new_ends, end) + 1) for start, end in old_spans]


def recounted(
    links: Iterable[tuple[int, int, bool]], old: PairTokens, new: PairTokens
) -> list[tuple[int, int, bool]] | None:
    """Return (source, target, sure) links counted in `new` tokens, or None if these spell another text."""
    if list(map("".join, old)) != list(map("".join, new)):
        return None
    sources, targets = map(_covering, old, new)
    sure_links: dict[tuple[int, int], bool] = {}
    for old_i, old_j, sure in links:
        if old_i >= len(sources) or old_j >= len(targets):
            return None
        for cell in product(sources[old_i], targets[old_j]):
            sure_links[cell] = sure or sure_links.get(cell, False)
    return [(i, j, sure) for (i, j), sure in sorted(sure_links.items())]


class Counting(NamedTuple):
    """What bare positions show about whether they count l'eau as one token."""

    at_stake: int
    """Links that mean other words if they do."""
    past_the_end: int
    """Links that then lie outside their pair."""
    votes: int
    """For links that then reach just to the end of their pair."""

    @classmethod
    def of(cls, cells: Ragged, sides: Sequence[TokenizedText], source_came_tokenized: bool = False) -> Counting:
        """The `sides` have their elided words cut off. Links that do not fit them are left to their reader."""
        elided = list(map(are_elided, sides))
        if source_came_tokenized:
            elided[0][:] = False
        if not any(marks.any() for marks in elided):
            return cls(0, 0, 0)
        sizes = np.stack([side.ids.lengths for side in sides], axis=1)[cells.rows]
        cells = cells.where(np.logical_and(*(cells.values[:, :2] < sizes).T))
        pairs = cells.rows
        is_at_stake, is_past_the_end, ends_shorter_side = (np.zeros(len(pairs), bool) for _ in range(3))
        are_words = []
        for side, is_elided, positions in zip(sides, elided, cells.values.T, strict=False):
            starts = side.ids.offsets[pairs]
            elided_before = np.concatenate([[0], np.cumsum(is_elided)])
            is_at_stake |= elided_before[starts + positions + 1] > elided_before[starts]
            joined = side.ids.where(~is_elided)
            last = joined.lengths[pairs] - 1
            is_past_the_end |= positions > last
            ends_shorter_side |= (positions == last) & (joined.lengths < side.ids.lengths)[pairs]
            forms = joined.values.take(joined.offsets[pairs] + np.minimum(positions, last), mode="clip")
            are_words.append(np.array(list(map(is_word, side.forms)), bool)[forms])
        links_words = are_words[0] & are_words[1]
        links_marks = ~are_words[0] & ~are_words[1]
        votes = (links_words + _VOTES_OF_A_MARK * links_marks)[ends_shorter_side]
        return cls(int(is_at_stake.sum()), int(is_past_the_end.sum()), int(votes.sum()))

    @classmethod
    def total(cls, parts: Iterable[Counting]) -> Counting:
        return cls(*map(sum, zip(*parts, strict=True)))

    def joins_elisions(self, name: str, otherwise: bool = False) -> bool:
        """Decide for the file `name`, and warn unless it plainly counts as the commands do."""
        if self.past_the_end or not self.at_stake:
            return False
        if self.votes >= _ENOUGH_VOTES:
            warn(
                f"The links of {name} count a word such as l'eau as one token, and are read so. For links of the "
                "article and the noun apart, align the text again, and train a new model if you use one."
            )
            return True
        warn(
            f"The links of {name} do not show whether they count a word such as l'eau as one token or two. They are "
            f"read as {'one' if otherwise else 'two'}. If that is wrong, give the tokenised text, with --tokenized."
        )
        return otherwise
