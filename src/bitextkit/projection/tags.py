"""Projecting inline tags. Each element is placed within its parent, so they stay well nested."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.projection.markup import Element, parse_markup
from bitextkit.projection.span_search import NOWHERE, AlignedPair, overlap
from bitextkit.projection.spans import check_lines
from bitextkit.results.links import Links


class _Region(NamedTuple):
    """What an element holds: its source tokens, its target tokens, and the target's characters."""

    sources: range
    targets: range
    start: int
    end: int


class _Replacement(NamedTuple):
    """Markup that takes the place of some of the target's characters."""

    start: int
    end: int
    markup: str


_Placed = dict[range, tuple[Element, range]]
"""For runs of target tokens, the element around them and its source tokens."""


def _tags_only(element: Element) -> str:
    return element.opening + "".join(map(_tags_only, element.children)) + element.closing


class _Tagger:
    def __init__(self, pair: AlignedPair) -> None:
        self._pair = pair
        self.guessed = False

    def _nearest_free_token(self, source: int, region: _Region, placed: _Placed) -> range:
        self.guessed = True
        guess = self._pair.guess(source, region.targets)
        free = (token for token in region.targets if not any(token in taken for taken in placed))
        nearest = min(free, key=lambda token: abs(token - guess), default=guess)
        return range(nearest, nearest + 1)

    def _place_around_words(self, elements: Sequence[Element], sources: Sequence[range], region: _Region) -> _Placed:
        translations = self._pair.place(sources, region.targets)
        with_words = [n for n, tokens in enumerate(sources) if tokens]
        placed: _Placed = {}
        for n in sorted(with_words, key=lambda n: not translations[n]):  # Guesses take what the others leave.
            targets = region.targets if sources[n] == region.sources else translations[n]
            targets = targets or self._nearest_free_token(sources[n].start, region, placed)
            shared = next((taken for taken in placed if overlap(taken, targets)), None)
            if shared:  # Two elements share a word, so one goes inside the other.
                host, host_sources = placed[shared]
                placed[shared] = replace(host, children=[*host.children, elements[n]]), host_sources
            else:
                placed[targets] = elements[n], sources[n]
        return placed

    def _token_after(self, element: Element, region: _Region) -> int:
        """Return the target token that an element without words goes before."""
        following = self._pair.tokens_in(element.start, len(self._pair.source))
        if not following or following.start >= region.sources.stop or not region.targets:
            return region.targets.stop
        if following.start <= region.sources.start:
            return region.targets.start
        return self._pair.guess(following.start, region.targets)

    def _place_between_words(
        self, elements: Sequence[Element], region: _Region, placed: _Placed
    ) -> Iterator[_Replacement]:
        token = region.targets.start
        for element in elements:
            wanted = self._token_after(element, region)
            outside_elements = next((taken.start for taken in placed if wanted in taken), wanted)
            token = max(token, outside_elements)  # Lone tags keep their order, since they may open and close something.
            if token == region.targets.start:
                offset = region.start
            elif token == region.targets.stop:
                offset = region.end
            else:
                offset, _ = self._pair.target_spans[token]
            yield _Replacement(offset, offset, _tags_only(element))

    def tagged(self, elements: Sequence[Element], region: _Region) -> str:
        """Return a region of the target, with these elements."""
        pair = self._pair
        sources = [pair.tokens_in(element.start, element.end) if region.targets else NOWHERE for element in elements]
        placed = self._place_around_words(elements, sources, region)
        without_words = [element for element, tokens in zip(elements, sources, strict=True) if not tokens]
        replacements = list(self._place_between_words(without_words, region, placed))
        for targets, (element, element_sources) in placed.items():
            start, end = pair.characters(targets)
            content = self.tagged(element.children, _Region(element_sources, targets, start, end))
            replacements.append(_Replacement(start, end, element.opening + content + element.closing))
        text = ""
        done = region.start
        for start, end, markup in sorted(replacements, key=lambda piece: (piece.start, piece.end)):
            text += escape(pair.target[done:start], quote=False) + markup
            done = end
        return text + escape(pair.target[done : region.end], quote=False)


def project_tags(links: Links, tagged: Sequence[str]) -> Iterator[str]:
    """Yield each target with the tags of its `tagged` source. The links are those of the sources after `strip_tags`.

    A target is plain text, so its &, < and > are escaped. No tag is lost or falls inside a word.
    """
    check_lines(links, tagged, "tagged text")
    guessed = []
    for number, line in enumerate(tagged):
        text, elements = parse_markup(line, number + 1)
        pair = AlignedPair(links, number)
        if text != pair.source:
            raise BitextkitError(
                f"Line {number + 1}: the links are for another text. Align the sources after strip_tags."
            )
        tagger = _Tagger(pair)
        whole = _Region(range(len(pair.source_spans)), range(len(pair.target_spans)), 0, len(pair.target))
        yield tagger.tagged(elements, whole)
        if tagger.guessed:
            guessed.append(number + 1)
    if guessed:
        warn(f"Some tagged words have no link, so their tags were placed by position. Check line {listed(guessed)}.")
