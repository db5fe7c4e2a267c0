"""Projecting inline tags. Each element is placed within its parent, so they stay well nested."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.projection.markup import Element, parse
from bitextkit.projection.span_search import Pair
from bitextkit.projection.spans import check_lines
from bitextkit.results.links import Links


def _flat(element: Element) -> str:
    return element.opening + "".join(map(_flat, element.children)) + element.closing


class _Tagger:
    def __init__(self, pair: Pair) -> None:
        self._pair, self.guessed = pair, False

    def _point(self, offset: int, sources: range, targets: range) -> int:
        """Return the target token that a lone tag goes before."""
        following = self._pair.tokens_in(offset, len(self._pair.source))
        if not following or following.start >= sources.stop or not targets:
            return targets.stop
        return targets.start if following.start <= sources.start else self._pair.guess(following.start, targets)

    def tagged(self, elements: Sequence[Element], sources: range, targets: range, start: int, end: int) -> str:
        """Return the target's characters from `start` to `end`, which hold the tokens `targets`, with these tags."""
        pair = self._pair
        inner = [pair.tokens_in(element.start, element.end) if targets else range(0) for element in elements]
        placed, points, last = dict[range, tuple[Element, range]](), list[tuple[int, str]](), targets.start
        found = pair.place(inner, targets)
        for n in sorted((n for n, own in enumerate(inner) if own), key=lambda n: not found[n]):
            own = targets if inner[n] == sources else found[n]
            if not own:
                self.guessed, guess = True, pair.guess(inner[n].start, targets)
                free = (token for token in targets if not any(token in taken for taken in placed))
                own = range(token := min(free, key=lambda token: abs(token - guess), default=guess), token + 1)
            if host := next(
                (taken for taken in placed if max(taken.start, own.start) < min(taken.stop, own.stop)), None
            ):
                # Two elements share a word, so one goes inside the other.
                placed[host] = (
                    replace(placed[host][0], children=[*placed[host][0].children, elements[n]]),
                    placed[host][1],
                )
            else:
                placed[own] = elements[n], inner[n]
        for element in (element for element, own in zip(elements, inner, strict=True) if not own):
            token = self._point(element.start, sources, targets)
            # Lone tags keep their order, since they may open and close something.
            last = max(last, next((taken.start for taken in placed if token in taken), token))
            points.append(
                (
                    start if last == targets.start else end if last == targets.stop else pair.target_spans[last][0],
                    _flat(element),
                )
            )
        pieces, text = [(offset, offset, tag) for offset, tag in points], ""
        for own, (element, covered) in placed.items():
            bounds = pair.characters(own)
            pieces.append(
                (*bounds, element.opening + self.tagged(element.children, covered, own, *bounds) + element.closing)
            )
        for first, stop, markup in sorted(pieces, key=lambda piece: piece[:2]):
            text, start = text + escape(pair.target[start:first], quote=False) + markup, stop
        return text + escape(pair.target[start:end], quote=False)


def project_tags(links: Links, tagged: Sequence[str]) -> Iterator[str]:
    """Yield each target with the tags of its `tagged` source. The links are those of the sources after `strip_tags`.

    A target is plain text, so its &, < and > are escaped. No tag is lost or falls inside a word.
    """
    check_lines(links, tagged, "tagged text")
    guessed = []
    for number, line in enumerate(tagged):
        (text, elements), pair = parse(line, number + 1), Pair(links, number)
        if text != pair.source:
            raise BitextkitError(
                f"Line {number + 1}: the links are for another text. Align the sources after strip_tags."
            )
        tagger = _Tagger(pair)
        yield tagger.tagged(elements, range(len(pair.source_spans)), range(len(pair.target_spans)), 0, len(pair.target))
        guessed += [number + 1] * tagger.guessed
    if guessed:
        warn(f"Some tagged words have no link, so their tags were placed by position. Check line {listed(guessed)}.")
