"""Segments with their inline codes, numbered so that a code and its translation's have the same number.

views/review/assets/exports.js does the same for TMX.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from bitextkit.formats.io.xml import escaped
from bitextkit.formats.units.kinds import xliff_1_type, xliff_2_type
from bitextkit.formats.units.unit import Variant
from bitextkit.results.annotations.inline_codes import BREAK, END, PLACEHOLDER, START, InlineCode, partners_of
from bitextkit.text.scripts import joiner


class _Tag(NamedTuple):
    code: InlineCode
    number: int
    partner: InlineCode | None
    """Its start or end, if that is in the segment."""


def _likenesses(code: InlineCode, is_paired: bool) -> list[Hashable | None]:
    """Return what a code may share with its translation's, the most telling first. Links may differ in address."""
    shape = PLACEHOLDER if code.role == BREAK else code.role, is_paired
    return [
        (shape, code.key) if code.key else None,
        (shape, code.kind, code.markup),
        (shape, code.kind) if code.kind and not code.key else None,
    ]


def _tags(codes: Sequence[InlineCode], source: Sequence[_Tag], new_numbers: Iterator[int]) -> list[_Tag]:
    """Give each code the number of its like in the `source`, or else a new one."""
    partners = partners_of(codes)
    leading = [position for position in range(len(codes)) if partners.get(position, position) >= position]
    wanted = [_likenesses(codes[position], position in partners) for position in leading]
    free = {
        tag.number: _likenesses(tag.code, bool(tag.partner))
        for tag in source
        if tag.code.role != END or not tag.partner
    }
    numbers: dict[int, int] = {}
    for level, likenesses in enumerate(zip(*wanted, strict=True)):
        queues = defaultdict[Hashable, deque[int]](deque)
        for number, offered in free.items():
            queues[offered[level]].append(number)
        for position, likeness in zip(leading, likenesses, strict=True):
            if likeness and position not in numbers and queues[likeness]:
                numbers[position] = queues[likeness].popleft()
                del free[numbers[position]]
    numbers |= {position: next(new_numbers) for position in leading if position not in numbers}
    tags = []
    for position, code in enumerate(codes):
        partner = partners.get(position)
        number = numbers[position if partner is None else min(position, partner)]
        tags.append(_Tag(code, number, None if partner is None else codes[partner]))
    return tags


def _matched(variants: Sequence[Variant]) -> list[list[_Tag]]:
    source_codes, *others = (codes for _, _, _, codes, _ in variants)
    new_numbers = count(1)
    source = _tags(source_codes, [], new_numbers)
    return [source, *(_tags(codes, source, new_numbers) for codes in others)]


def _stands_for_blank(code: InlineCode, text: str) -> bool:
    """Whether a reader will put back the blank after a break."""
    before, blank, after = text[: code.offset], text[code.offset : code.offset + 1], text[code.offset + 1 :]
    between_words = bool(before[-1:].strip() and after[:1].strip())
    return code.role == BREAK and between_words and blank == " " == joiner(before, after)


def _segment(text: str, tags: Iterable[_Tag], element_of: Callable[[_Tag], str]) -> str:
    pieces = []
    written = 0
    for tag in tags:
        pieces += [escaped(text[written : tag.code.offset]), element_of(tag)]
        written = max(written, tag.code.offset + (tag.code.role == BREAK and _stands_for_blank(tag.code, text)))
    return "".join(pieces) + escaped(text[written:])


def _plain(variants: Sequence[Variant]) -> list[str] | None:
    segments = []
    for text, _, _, codes, _ in variants:
        if codes:
            return None
        segments.append(escaped(text))
    return segments


def _segments(
    variants: Sequence[Variant], sides: Sequence[Sequence[_Tag]], element_of: Callable[[_Tag], str]
) -> list[str]:
    return [_segment(text, tags, element_of) for (text, *_), tags in zip(variants, sides, strict=True)]


def _tmx_element(tag: _Tag) -> str:
    code, number, partner = tag
    markup = escaped(code.markup)
    kind = f' type="{escaped(code.kind, quote=True)}"' if code.kind else ""
    if code.role not in (START, END):
        return f'<ph x="{number}"{kind}>{markup}</ph>'
    if not partner:
        return f'<it pos="{"begin" if code.role == START else "end"}" x="{number}"{kind}>{markup}</it>'
    if code.role == START:
        return f'<bpt i="{number}" x="{number}"{kind}>{markup}</bpt>'
    return f'<ept i="{number}">{markup}</ept>'


def tmx_segments(variants: Sequence[Variant]) -> list[str]:
    return _plain(variants) or _segments(variants, _matched(variants), _tmx_element)


def _are_nested(tags: Sequence[_Tag]) -> bool:
    unclosed = []
    for tag in tags:
        if tag.partner and tag.code.role == START:
            unclosed.append(tag.number)
        elif tag.partner and unclosed.pop() != tag.number:
            return False
    return True


def xliff_1_segments(variants: Sequence[Variant]) -> list[str]:
    """Codes hold their markup. Those that came without any are `g` and `x`."""
    if plain := _plain(variants):
        return plain
    sides = _matched(variants)
    nested = all(map(_are_nested, sides))
    with_markup = {tag.number for tags in sides for tag in tags if tag.code.markup}

    def element_of(tag: _Tag) -> str:
        code, number, partner = tag
        markup = escaped(code.markup)
        named = f'id="{number}"{xliff_1_type(code.kind, code.role in (START, END))}'
        if code.role not in (START, END):
            return f"<ph {named}>{markup}</ph>" if number in with_markup else f"<x {named}/>"
        if not partner:
            return f'<it {named} pos="{"open" if code.role == START else "close"}">{markup}</it>'
        if nested and number not in with_markup:
            return f"<g {named}>" if code.role == START else "</g>"
        return f"<bpt {named}>{markup}</bpt>" if code.role == START else f'<ept id="{number}">{markup}</ept>'

    return _segments(variants, sides, element_of)


def xliff_2_segments(variants: Sequence[Variant]) -> tuple[list[str], str]:
    """Return the segments, and the element that holds their codes' markup."""
    if plain := _plain(variants):
        return plain, ""
    sides = _matched(variants)
    nested = all(map(_are_nested, sides))
    data_ids: dict[str, str] = {}

    def reference(name: str, code: InlineCode) -> str:
        if not code.markup:
            return ""
        data_id = data_ids.setdefault(code.markup, f"d{len(data_ids) + 1}")
        return f' {name}="{data_id}"'

    def element_of(tag: _Tag) -> str:
        code, number, partner = tag
        kind = xliff_2_type(code.kind)
        if partner and nested and code.role == END:
            return "</pc>"
        if partner and nested:
            return f'<pc id="{number}"{kind}{reference("dataRefStart", code)}{reference("dataRefEnd", partner)}>'
        described = kind + reference("dataRef", code)
        if code.role not in (START, END):
            return f'<ph id="{number}"{described}/>'
        if not partner:
            return f'<{"sc" if code.role == START else "ec"} id="{number}" isolated="yes"{described}/>'
        return f'<sc id="{number}"{described}/>' if code.role == START else f'<ec startRef="{number}"{described}/>'

    segments = _segments(variants, sides, element_of)
    data = "".join(f'<data id="{data_id}">{escaped(markup)}</data>' for markup, data_id in data_ids.items())
    return segments, f"<originalData>{data}</originalData>" if data else ""
