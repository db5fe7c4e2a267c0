"""Choosing the run of target tokens that translates a run of source tokens.

Projection through word links goes back to Yarowsky, Ngai and Wicentowski (2001). Here each target token has a gain,
from its best link into the source run (in) and its best link out of it (out):

    in - out                      if it has both
    in - 0.45 * the highest in    if it is linked only into the run, so that a weak link does not stretch the span
    -max(out, 0.1)                if it is not linked into the run

The translation is the run with the highest sum (Kadane's algorithm).
"""

from collections.abc import Sequence
from typing import NamedTuple

from bitextkit.results.links import Links
from bitextkit.results.tokens import find_spans
from bitextkit.text.normalize import is_word

LEAST_LINK = 0.1
"""Weak links are better than none for finding a span."""
NOWHERE = range(0)
_UNLINKED_COST = 0.1
_WEAK_SHARE = 0.45


class _ScoredRun(NamedTuple):
    gain: float
    tokens: range


_NO_RUN = _ScoredRun(0.0, NOWHERE)


def overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


class AlignedPair:
    """One sentence pair and its links. Runs of tokens are ranges."""

    def __init__(self, links: Links, number: int) -> None:
        self.source, self.target = links.source.sentences[number], links.target.sentences[number]
        self._source_tokens, self._target_tokens = links.source.pieces(number), links.target.pieces(number)
        self.source_spans = find_spans(self.source, self._source_tokens)
        self.target_spans = find_spans(self.target, self._target_tokens)
        self._links = links.scored_cells(number)

    def tokens_in(self, start: int, end: int) -> range:
        """Return the source tokens that some characters touch."""
        touched = [
            token
            for token, (token_start, token_end) in enumerate(self.source_spans)
            if token_start < end and start < token_end
        ]
        return range(touched[0], touched[-1] + 1) if touched and start < end else NOWHERE

    def characters(self, targets: range) -> tuple[int, int]:
        start, _ = self.target_spans[targets[0]]
        _, end = self.target_spans[targets[-1]]
        return start, end

    def _gains(self, sources: range) -> list[float]:
        inside = [0.0] * len(self.target_spans)
        outside = [0.0] * len(self.target_spans)
        for source, target, score in self._links:
            best = inside if source in sources else outside
            best[target] = max(best[target], score)
        weak = _WEAK_SHARE * max(inside, default=0)
        return [
            inward - (outward or weak) if inward else -max(outward, _UNLINKED_COST)
            for inward, outward in zip(inside, outside, strict=True)
        ]

    def _best_run(self, sources: range, free: Sequence[bool]) -> _ScoredRun:
        """Return the run of free tokens with the highest gain. Its ends are punctuation only if the source's are."""
        if len(sources) == len(self.source_spans) and all(free):
            return _ScoredRun(len(free), range(len(free)))
        marks_may_end = not all(is_word(self._source_tokens[end]) for end in (sources[0], sources[-1]))
        best_tokens = NOWHERE
        total = best_total = 0.0
        start = 0
        for position, (gain, token) in enumerate(zip(self._gains(sources), self._target_tokens, strict=True)):
            total += gain if marks_may_end or is_word(token) else min(gain, 0)
            if total <= 0 or not free[position]:
                total = 0.0
                start = position + 1
            elif total > best_total:
                best_total = total
                best_tokens = range(start, position + 1)
        return _ScoredRun(best_total, best_tokens)

    def place(self, sources: Sequence[range], within: range | None = None) -> list[range]:
        """Return each run's translation, or `NOWHERE`. Runs that are apart stay apart; the surest goes first."""
        allowed = [within is None or token in within for token in range(len(self.target_spans))]
        first_choices = [self._best_run(run, allowed) if run else _NO_RUN for run in sources]
        surest_first = sorted(range(len(sources)), key=lambda n: -first_choices[n].gain / (len(sources[n]) + 1))
        placed = [NOWHERE] * len(sources)
        for n in surest_first:
            apart = (other for other, run in enumerate(sources) if placed[other] and not overlap(run, sources[n]))
            taken = {token for other in apart for token in placed[other]}
            placed[n] = first_choices[n].tokens
            if not taken.isdisjoint(placed[n]):
                free = [is_allowed and token not in taken for token, is_allowed in enumerate(allowed)]
                placed[n] = self._best_run(sources[n], free).tokens
        return placed

    def guess(self, token: int, within: range) -> int:
        """Return where a source token's translation may be, going by the nearest link, or the later of two."""
        links = [(source, target) for source, target, _ in self._links if target in within]
        source, target = min(links, key=lambda link: abs(link[0] - token - 0.1), default=(0, within[0]))
        return min(max(target + token - source, within[0]), within[-1])
