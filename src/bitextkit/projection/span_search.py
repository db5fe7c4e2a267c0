"""Choosing the run of target tokens that translates a run of source tokens."""

from collections.abc import Sequence

from bitextkit.results.links import Links
from bitextkit.results.tokens import find_spans
from bitextkit.text.normalize import is_word

LEAST_LINK = 0.1
"""Weak links are better than none for finding a span."""
_UNLINKED, _WEAK = 0.1, 0.45


class Pair:
    """One aligned sentence pair."""

    def __init__(self, links: Links, number: int) -> None:
        self.source, self.target = links.source.sentences[number], links.target.sentences[number]
        self._tokens, self._cells = (
            (links.source.pieces(number), links.target.pieces(number)),
            links.scored_cells(number),
        )
        self.source_spans, self.target_spans = map(find_spans, (self.source, self.target), self._tokens)

    def tokens_in(self, start: int, end: int) -> range:
        """Return the source tokens that some characters touch."""
        touched = [n for n, span in enumerate(self.source_spans) if max(start, span[0]) < min(end, span[1])]
        return range(touched[0], touched[-1] + 1) if touched else range(0)

    def characters(self, targets: range) -> tuple[int, int]:
        return self.target_spans[targets[0]][0], self.target_spans[targets[-1]][1]

    def _gains(self, sources: range) -> list[float]:
        """Return, for each target token, how much more it is linked into these sources than out of them."""
        inside, outside = ([0.0] * len(self.target_spans) for _ in "io")
        for i, j, score in self._cells:
            best = inside if i in sources else outside
            best[j] = max(best[j], score)
        strongest = max(inside, default=0)
        return [
            own - other - _WEAK * strongest * (not other) if own else -max(other, _UNLINKED)
            for own, other in zip(inside, outside, strict=True)
        ]

    def _best(self, sources: range, free: Sequence[bool]) -> tuple[float, range]:
        """Return the free run with the highest sum. Its ends are marks only where the source's are."""
        if len(sources) == len(self.source_spans) and all(free):
            return float(len(free)), range(len(free))
        marked = not all(is_word(self._tokens[0][n]) for n in (sources[0], sources[-1]))
        best, total, start = (0.0, range(0)), 0.0, 0
        for n, (gain, token) in enumerate(zip(self._gains(sources), self._tokens[1], strict=True)):
            edge = marked or is_word(token)
            total += gain if edge else min(gain, 0)
            if total <= 0 or not free[n]:
                total, start = 0.0, n + 1
            elif total > best[0]:
                best = total, range(start, n + 1)
        return best

    def place(self, sources: Sequence[range], within: range | None = None) -> list[range]:
        """Return each run's translation, or an empty range. Runs that are apart stay apart; the surest goes first."""
        allowed = [within is None or n in within for n in range(len(self.target_spans))]
        found = [self._best(own, allowed) if own else (0.0, range(0)) for own in sources]
        order, placed = (
            sorted(range(len(found)), key=lambda n: -found[n][0] / (len(sources[n]) + 1)),
            [range(0)] * len(found),
        )
        for n in order:
            apart = (
                other
                for other in order
                if sources[other].stop <= sources[n].start or sources[n].stop <= sources[other].start
            )
            taken, placed[n] = {token for other in apart for token in placed[other]}, found[n][1]
            if not taken.isdisjoint(placed[n]):
                placed[n] = self._best(sources[n], [free and token not in taken for token, free in enumerate(allowed)])[
                    1
                ]
        return placed

    def guess(self, source: int, within: range) -> int:
        """Return where a source token's translation may be, going by the nearest link."""
        cells = [(i, j) for i, j, _ in self._cells if j in within]
        i, j = min(cells, key=lambda cell: abs(cell[0] - source - 0.1), default=(0, within[0]))
        return min(max(j + source - i, within[0]), within[-1])
