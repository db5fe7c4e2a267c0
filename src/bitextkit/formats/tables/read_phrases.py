"""Reading phrase tables, in Moses's format or Anymalign's, and writing Anymalign's."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ragged, offsets_of
from bitextkit.core.errors import BitextkitError
from bitextkit.core.pair_index import group_by
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_line_blocks
from bitextkit.formats.tables.moses_lexicon import ESCAPED_BAR, SEPARATOR
from bitextkit.results.phrase_table import Phrases, PhraseTable
from bitextkit.text.normalize import matching_key
from bitextkit.text.whitespace import number_runs

_LINK = re.compile(r"(\d{1,4})-(\d{1,4})")
_NO_WEIGHTS = re.compile(r"\t-(?=\t[^\t]*\t[^\t]*$)")
_MOST_COUNT = 2**32 - 1
Check = Callable[[Any, str], None]
"""Takes which lines are right, and what is wrong with the others."""


class _Part(NamedTuple):
    texts: Sequence[Ragged]
    counts: Floats
    totals: Floats
    probabilities: Floats
    weights: Floats
    links: Ragged
    """For each entry, a row of two positions for each link."""


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _converted(runs: Sequence[str], rows: Ragged, convert: Callable[[str], object]) -> Ragged:
    """Convert each distinct run once."""
    present = np.flatnonzero(np.bincount(rows.values, minlength=len(runs)))
    places = np.zeros(len(runs), np.int32)
    places[present] = np.arange(len(present))
    return Ragged(np.array([convert(runs[n]) for n in present.tolist()])[places[rows.values]], rows.offsets)


def _columns(runs: Sequence[str], rows: Ragged, count: int, missing: float) -> Floats:
    """Return the first few numbers of each row."""
    values = np.append(_converted(runs, rows, _number).values, missing)
    return values[np.where(np.arange(count) < rows.lengths[:, None], rows.offsets[:-1, None] + np.arange(count), -1)]


def _fields(lines: Sequence[str], count: int) -> tuple[list[str], list[Ragged]]:
    runs, rows = number_runs(lines)
    separates = rows.values == (runs.index(SEPARATOR) if SEPARATOR in runs else -1)
    before = offsets_of(separates)
    fields = np.where(separates, -1, before[:-1] - before[rows.offsets[:-1]].repeat(rows.lengths))
    return runs, [rows.where(fields == n) for n in range(count)]


def _moses(lines: Sequence[str], check: Check) -> tuple[list[str], _Part]:
    runs, (source, target, scores, links, counts) = _fields(lines, 5)
    shares, totals = _columns(runs, scores, 4, np.nan), _columns(runs, counts, 3, np.nan)
    totals = np.where(counts.lengths[:, None] < 2, 0, totals)
    totals[:, 2] = np.where(
        counts.lengths == 2, totals[:, 0] * shares[:, 0], totals[:, 2]
    )  # Older tables leave it out.
    cells = _converted(
        runs, links, lambda run: tuple(map(int, found.groups())) if (found := _LINK.fullmatch(run)) else (-1, -1)
    )
    cells = Ragged(cells.values.reshape(-1, 2).astype(np.int16), cells.offsets)
    sizes = np.stack([source.lengths, target.lengths], axis=1)[cells.rows]
    check(
        cells.where(((cells.values < 0) | (cells.values >= sizes)).sum(axis=1) > 0).lengths == 0, "a link does not fit"
    )
    return runs, _Part([source, target], totals[:, 2], totals[:, 1::-1], shares[:, 2::-2], shares[:, :0:-2], cells)


def _anymalign(lines: Sequence[str], check: Check, languages: int) -> tuple[list[str], _Part]:
    check(np.array([line.count("\t") for line in lines]) == languages + 2, "the number of columns differs")
    lines = [_NO_WEIGHTS.sub("\t", line) for line in lines]
    lines = [line.replace("|", ESCAPED_BAR).replace("\t", f" {SEPARATOR} ") for line in lines]
    runs, (*texts, weights, probabilities, counts) = _fields(lines, languages + 3)
    shares, count = _columns(runs, probabilities, languages, np.nan), _columns(runs, counts, 1, np.nan)
    totals = (count / np.maximum(shares, 1e-6)).clip(max=_MOST_COUNT)
    links = Ragged(np.empty((0, 2), np.int16), np.zeros(len(lines) + 1, np.int64))
    return runs, _Part(texts, count[:, 0], totals, shares, _columns(runs, weights, languages, 1), links)


def _parts(path: PathLike, encoding: str | None) -> Iterator[tuple[list[str], _Part]]:
    before, languages = 0, None

    def check(right: Any, fault: str) -> None:
        if not right.all():
            raise BitextkitError(
                f"{label(path)}, line {numbers[right.argmin()]}: {fault}. A phrase table has "
                '"source ||| target ||| four probabilities", or Anymalign\'s columns.'
            )

    for lines in read_line_blocks(path, encoding):
        numbers = [number for number, line in enumerate(lines, before + 1) if line.strip()]
        lines, before = [lines[number - before - 1] for number in numbers], before + len(lines)
        if not lines:
            continue
        if languages is None:
            languages = lines[0].count("\t") - 2
        runs, part = _anymalign(lines, check, languages) if languages > 1 else _moses(lines, check)
        check(np.all([text.lengths > 0 for text in part.texts], axis=0), "a phrase is missing")
        shares, counts = np.hstack([part.probabilities, part.weights]), np.column_stack([part.totals, part.counts])
        check(((shares >= 0) & (shares < 1.001)).all(axis=1), "the scores are not probabilities")
        check(((counts >= 0) & (counts <= _MOST_COUNT)).all(axis=1), "a count is wrong")
        yield runs, part


def read_phrases(path: PathLike, *, words: Collection[str] | None = None, encoding: str | None = None) -> PhraseTable:
    """Read a table in Moses's format or Anymalign's. Given `words`, keep only the source phrases made of those."""
    ids, parts = dict[str, int](), list[_Part]()
    wanted = None if words is None else set(map(matching_key, words))
    for runs, part in _parts(path, encoding):
        runs, rows = [run.replace(ESCAPED_BAR, "|") for run in runs], np.arange(len(part.counts))
        if wanted is not None:
            unknown = _converted(runs, part.texts[0], lambda run: matching_key(run) not in wanted)
            rows = np.flatnonzero(unknown.where(unknown.values).lengths == 0)
        texts = [_converted(runs, text.take(rows), lambda run: ids.setdefault(run, len(ids))) for text in part.texts]
        counts, totals = (column[rows].round().astype(np.uint32) for column in (part.counts, part.totals))
        shares, weights = (column[rows].clip(0, 1).astype(np.float32) for column in (part.probabilities, part.weights))
        texts = [Ragged(text.values.astype(np.int32), text.offsets) for text in texts]
        parts.append(_Part(texts, counts, totals, shares, weights, part.links.take(rows)))
    if not parts:
        raise BitextkitError(f'{label(path)} holds no phrases. Make a table with "bitextkit phrases".')
    texts = list(map(Ragged.join, zip(*(part.texts for part in parts), strict=True)))
    columns = map(np.concatenate, list(zip(*parts, strict=True))[1:5])
    return table_of([list(ids)] * len(texts), texts, Ragged.join([part.links for part in parts]), *columns)


def table_of(words: Sequence[Sequence[str]], texts: Sequence[Ragged], cells: Ragged, *columns: Array) -> PhraseTable:
    """Each entry has a row of each text, and of `cells` with two positions for each link."""
    sides = list(map(Phrases.of, words, texts))
    source, target = (sides[n].starts[cells.rows] + cells.values[:, n] for n in (0, 1))
    counts, totals, probabilities, weights = columns
    links = group_by(source, len(sides[0].tokens)).mapped(target.astype(np.int32))
    return PhraseTable(sides, counts, totals, probabilities, weights, links)
