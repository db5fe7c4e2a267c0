"""JSON Lines: one object for each sentence, bead or pair."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import orjson

from bitextkit.core.arrays import Floats, Ints, Ragged, byte_rows
from bitextkit.core.errors import BitextkitError
from bitextkit.core.threads import parallel_map
from bitextkit.formats.bitexts.columns import SHARED_DOCUMENT_KEYS, Table
from bitextkit.formats.headings import SIDES, read_header
from bitextkit.formats.inputs import BitextFile
from bitextkit.results.bitext import DOCUMENT_KEYS, Bitext
from bitextkit.results.document import Document
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText, find_spans

_MOST_KEYS = 500
_NESTED = (list, dict)
_KEPT_BESIDE_TEXTS = ("score", *DOCUMENT_KEYS, *SHARED_DOCUMENT_KEYS)
_PAIRS_AT_ONCE = 4_000
_LINK_FIELDS = (
    b'"source":%b,"target":%b,"source_tokens":[%b],"target_tokens":[%b],"source_spans":[%b],"target_spans":[%b],'
    b'"links":[%b]'
)
_NAME_FIELDS = b"".join(b',"%b":%%b' % key.encode() for key in DOCUMENT_KEYS)


def _without_line_breaks(json: bytes) -> bytes:
    """JSON allows these three raw, but many line readers break at them."""
    if json.isascii():
        return json
    return (
        json.replace(b"\xe2\x80\xa8", b"\\u2028").replace(b"\xe2\x80\xa9", b"\\u2029").replace(b"\xc2\x85", b"\\u0085")
    )


def json_line(**fields: object) -> str:
    return _without_line_breaks(orjson.dumps(fields)).decode()


def _cell(value: Any) -> str | None:
    """A list of strings is a text in tokens or sentences. Other lists and objects are no cells."""
    if isinstance(value, list):
        is_text = value and isinstance(value[0], str) and all(isinstance(item, str) for item in value)
        return " ".join(value) if is_text else None
    return None if isinstance(value, dict) else "" if value is None else str(value)


def unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """Hugging Face keeps the texts in {"translation": {...}}."""
    if isinstance(record.get("translation"), dict):
        return record["translation"] | {key: record[key] for key in _KEPT_BESIDE_TEXTS if key in record}
    return record


def _records(lines: list[str], name: str, lines_before: int) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, lines_before + 1):
        try:
            yield unwrapped(orjson.loads(line)) if line.strip() else {}
        except (ValueError, AttributeError):
            raise BitextkitError(
                f'{name}, line {number} is not a JSON object. Write {{"source": "...", "target": "..."}}.'
            ) from None


class _Columns:
    """Gives each key a column. Keys that say the same, such as "src" and "Source", share one if no line has both."""

    def __init__(self, records: list[dict[str, Any]], file: BitextFile) -> None:
        self._file = file
        self.keys: list[str] = []
        self._numbers: dict[str, int | None] = {}
        # Nearly all lines have the same keys with the same kinds of value.
        shapes = {(*record, *map(type, record.values())): record for record in records}
        plain = {
            key: None for record in shapes.values() for key, value in record.items() if not isinstance(value, _NESTED)
        }
        nested = {key: None for record in shapes.values() for key in record if key not in plain}
        # Beside two texts, lists are their tokens or tags.
        lists = (
            key
            for key in nested
            if (len(plain) < 2 or self._meaning(key))
            and any(key in record and _cell(record[key]) is not None for record in records)
        )
        for key in islice(chain(plain, lists), _MOST_KEYS):
            twin = self._twin(key)
            if twin is None or any(key in record and self.keys[twin] in record for record in records):
                twin = len(self.keys)
                self.keys.append(key)
            self._numbers[key] = twin

    def _meaning(self, key: str) -> object:
        (heading,) = read_header([key], self._file.languages)
        return (heading.role, heading.language) if heading.role in SIDES or heading.sure else None

    def _twin(self, key: str) -> int | None:
        meaning = self._meaning(key)
        twins = (number for number, other in enumerate(self.keys) if self._meaning(other) == meaning)
        return next(twins, None) if meaning else None

    def row(self, record: dict[str, Any]) -> list[str]:
        cells = [""] * max(2, len(self.keys))
        for key, value in record.items():
            if key not in self._numbers:
                self._numbers[key] = self._twin(key)
            if (number := self._numbers[key]) is not None and not cells[number]:
                cells[number] = value if isinstance(value, str) else _cell(value) or ""
        return cells


def pairs_of_records(blocks: Iterable[list[dict[str, Any]]], file: BitextFile) -> Iterator[Bitext]:
    """The keys of the first block are read as a table's headings."""
    table = Table(file, by_line=True)
    columns = None
    lines_before = 0
    for records in blocks:
        columns = columns or _Columns(records, file)
        bitext = table.read(list(map(columns.row, records)), columns.keys)
        for number, record in enumerate(records):
            if record and not (bitext.sources[number] and bitext.targets[number]):
                _check_keys(record, table.side_headings, columns, f"{file.label}, line {lines_before + number + 1}")
        yield bitext
        lines_before += len(records)


def _record_blocks(file: BitextFile) -> Iterator[list[dict[str, Any]]]:
    lines_before = 0
    for lines in file.line_blocks():
        yield list(_records(lines, file.label, lines_before))
        lines_before += len(lines)


def read_jsonl(file: BitextFile) -> Iterator[Bitext]:
    return pairs_of_records(_record_blocks(file), file)


def bitext_of_records(records: Sequence[object], file: BitextFile) -> Bitext:
    """Read dicts as if they were the lines of the `file`."""
    block = []
    for number, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise BitextkitError(f"Item {number} is not a dict. Give a path, or a table whose rows are all dicts.")
        block.append(unwrapped({str(key): value for key, value in record.items()}))
    return next(pairs_of_records([block], file))


def _check_keys(record: dict[str, Any], side_keys: list[str], columns: _Columns, place: str) -> None:
    """A side may be empty, but a line's text must not be lost because it stands under another key or in an object."""
    marked = columns.row({key: "x" for key, value in record.items() if _cell(value) is not None or value == []})
    present = [key for key in side_keys if key in columns.keys and marked[columns.keys.index(key)]]
    if not present or any(key in record and key not in present for key in side_keys):
        names = [f'"{key}"' for key in side_keys if key] if len(columns.keys) > 1 else ['"source"', '"target"']
        raise BitextkitError(
            f"{place} has no text under {' and '.join(names)}. Give every line the same two keys, each with a string."
        )


def document_lines(document: Document) -> Iterator[str]:
    for number, sentence in enumerate(document):
        yield json_line(text=sentence, span=document.spans[number] if document.spans else None)


def token_lines(text: TokenizedText) -> Iterator[str]:
    for number, sentence in enumerate(text.sentences):
        pieces = text.pieces(number)
        yield json_line(text=sentence, tokens=pieces, spans=find_spans(sentence, pieces))


def bitext_lines(bitext: Bitext) -> Iterator[str]:
    for bead in bitext:
        yield json_line(
            source=bead.source,
            target=bead.target,
            score=round(bead.score, 4),
            source_indices=list(bead.source_indices),
            target_indices=list(bead.target_indices),
            source_document=bead.source_document or None,
            target_document=bead.target_document or None,
        )


def lexicon_lines(lexicon: Lexicon) -> Iterator[str]:
    return (json_line(**entry._asdict()) for entry in lexicon.entries)


def _strings(texts: Iterable[str]) -> list[bytes]:
    """Return each text as JSON."""
    return _without_line_breaks(b"\n".join(map(orjson.dumps, texts))).splitlines()


def _list_contents(pieces: Ragged, spellings: Ragged) -> list[bytes]:
    """Spell out each row of pieces, but for the comma that it starts with."""
    text = pieces.expanded(spellings)
    content = text.values.tobytes()
    return [content[start + 1 : stop] for start, stop in pairwise(text.offsets.tolist())]


def _number_rows(columns: Sequence[tuple[Ints, Iterable[bytes]]], offsets: Ints) -> list[bytes]:
    """Spell out lists of lists of numbers. Each column has positions in its spellings."""
    patterns = [b",[%b", *[b",%b"] * (len(columns) - 2), b",%b]"]
    spellings: list[bytes] = []
    pieces = np.empty((offsets[-1], len(columns)), np.int32)
    for column, (positions, numbers) in enumerate(columns):
        pieces[:, column] = positions + len(spellings)
        spellings += map(patterns[column].__mod__, numbers)
    return _list_contents(Ragged(pieces.ravel(), offsets * len(columns)), byte_rows(spellings))


def _integers(values: Ints) -> tuple[Ints, Iterable[bytes]]:
    return values, map(orjson.dumps, range(values.max(initial=0) + 1))


def _fractions(values: Floats) -> tuple[Ints, Iterable[bytes]]:
    distinct, positions = np.unique(values, return_inverse=True)
    return positions, map(orjson.dumps, distinct.tolist())


def _link_block(links: Links, forms: Sequence[Ragged], names: Sequence[tuple[str, str]] | None, start: int) -> bytes:
    stop = start + _PAIRS_AT_ONCE
    sides = links.source, links.target
    columns = [_strings(side.sentences[start:stop]) for side in sides]
    columns += map(_list_contents, (side.ids.section(start, stop) for side in sides), forms)
    for spans in (side.spans(start, stop) for side in sides):
        columns.append(_number_rows(list(map(_integers, spans.values.T)), spans.offsets))
    cells = links.cells.section(start, stop)
    scores = Ragged(links.scores, links.cells.offsets).section(start, stop).values
    columns.append(_number_rows([*map(_integers, cells.values.T), _fractions(scores)], cells.offsets))
    if names is not None:
        columns += map(_strings, zip(*names[start:stop], strict=True))
    pattern = b"{%b}\n" % (_LINK_FIELDS if names is None else _LINK_FIELDS + _NAME_FIELDS)
    return b"".join(map(pattern.__mod__, zip(*columns, strict=True)))


def link_lines(links: Links, document_names: Iterator[tuple[str, str]] | None = None) -> Iterator[memoryview]:
    """Each pair takes the next of the `document_names`, if there are any. Each distinct token is spelt only once."""
    names = None if document_names is None else list(islice(document_names, len(links)))
    forms = [byte_rows([b"," + form for form in _strings(side.forms)]) for side in (links.source, links.target)]
    blocks = parallel_map(partial(_link_block, links, forms, names), range(0, len(links), _PAIRS_AT_ONCE))
    return map(memoryview, blocks)
