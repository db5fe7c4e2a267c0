"""Reading phrase tables, in Moses's format or Anymalign's.

    Moses:      s ||| t ||| p(s|t) lex(s|t) p(t|s) lex(t|s) ||| links ||| c(t) c(s) c(s,t)
    Anymalign:  a phrase for each language, their lexical weights or -, their probabilities, the count; between tabs

A block of lines is cut into runs between blanks, and each distinct run is converted once.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged, offsets_of
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_line_blocks
from bitextkit.results.moses_escapes import SEPARATOR, escape_bars, is_escaped, unescape, unescape_bars
from bitextkit.results.phrase_table import SOURCE, PhraseTable
from bitextkit.text.normalize import matching_key
from bitextkit.text.whitespace import number_runs

_LINK = re.compile(r"(\d{1,4})-(\d{1,4})")
_NO_WEIGHTS = re.compile(r"\t-(?=\t[^\t]*\t[^\t]*$)")
_MOST_COUNT = 2**32 - 1
_MOSES_FIELDS = 5
_ANYMALIGN_FIGURES = 3  # The columns after the phrases.

LineCheck = Callable[[Bools, str], None]
"""Takes which lines are right, and what is wrong with the others."""


class _EntryBlock(NamedTuple):
    texts: Sequence[Ragged]
    cells: Ragged
    """For each entry, a row of two positions for each link."""
    counts: Floats
    totals: Floats
    probabilities: Floats
    weights: Floats


def _number(run: str) -> float:
    try:
        return float(run)
    except ValueError:
        return np.nan


def _link(run: str) -> tuple[int, int]:
    match = _LINK.fullmatch(run)
    return (int(match[1]), int(match[2])) if match else (-1, -1)


def _present(rows: Ragged) -> Ints:
    return np.flatnonzero(np.bincount(rows.values))


def _converted(runs: Sequence[str], rows: Ragged, convert: Callable[[str], object]) -> Ragged:
    present = _present(rows)
    places = np.zeros(len(runs), np.int32)
    places[present] = np.arange(len(present))
    values = np.array([convert(runs[run]) for run in present.tolist()])
    return Ragged(values[places[rows.values]], rows.offsets)


def _numbers(runs: Sequence[str], rows: Ragged, count: int, missing: float = np.nan) -> Floats:
    """Return the first `count` numbers of each row."""
    values = np.append(_converted(runs, rows, _number).values, missing)
    columns = np.arange(count)
    return values[np.where(columns < rows.lengths[:, None], rows.offsets[:-1, None] + columns, -1)]


def _fields(lines: Sequence[str], count: int) -> tuple[list[str], list[Ragged]]:
    """Return the distinct runs, and the first `count` fields of the lines, as rows of runs."""
    runs, rows = number_runs(lines)
    is_separator = rows.values == (runs.index(SEPARATOR) if SEPARATOR in runs else -1)
    separators_before = offsets_of(is_separator)
    field_of_run = separators_before[:-1] - separators_before[rows.offsets[:-1]].repeat(rows.lengths)
    field_of_run[is_separator] = -1
    return runs, [rows.where(field_of_run == field) for field in range(count)]


def _parse_moses(lines: Sequence[str], check: LineCheck) -> tuple[list[str], _EntryBlock]:
    runs, (source, target, scores, links, counts) = _fields(lines, _MOSES_FIELDS)
    backward, backward_weight, forward, forward_weight = _numbers(runs, scores, 4).T
    target_totals, source_totals, joint = np.where(counts.lengths[:, None] < 2, 0, _numbers(runs, counts, 3)).T
    joint = np.where(counts.lengths == 2, target_totals * backward, joint)  # Older tables leave it out.
    cells = Ragged(_converted(runs, links, _link).values.reshape(-1, 2).astype(np.int16), links.offsets)
    sizes = np.stack([source.lengths, target.lengths], axis=1)[cells.rows]
    misfits = ((cells.values < 0) | (cells.values >= sizes)).sum(axis=1) > 0
    check(cells.where(misfits).lengths == 0, "a link does not fit")
    return runs, _EntryBlock(
        texts=[source, target],
        cells=cells,
        counts=joint,
        totals=np.stack([source_totals, target_totals], axis=1),
        probabilities=np.stack([forward, backward], axis=1),
        weights=np.stack([forward_weight, backward_weight], axis=1),
    )


def _parse_anymalign(lines: Sequence[str], check: LineCheck, languages: int) -> tuple[list[str], _EntryBlock]:
    lines = [line.rstrip() for line in lines]
    columns = languages + _ANYMALIGN_FIGURES
    check(np.array([line.count("\t") + 1 for line in lines]) == columns, "the number of columns differs")
    lines = [escape_bars(_NO_WEIGHTS.sub("\t", line)).replace("\t", f" {SEPARATOR} ") for line in lines]
    runs, (*texts, weight_field, probability_field, count_field) = _fields(lines, columns)
    probabilities = _numbers(runs, probability_field, languages)
    counts = _numbers(runs, count_field, 1)
    return runs, _EntryBlock(
        texts=texts,
        cells=Ragged(np.empty((0, 2), np.int16), np.zeros(len(lines) + 1, np.int64)),
        counts=counts.ravel(),
        totals=(counts / np.maximum(probabilities, 1e-6)).clip(max=_MOST_COUNT),
        probabilities=probabilities,
        weights=_numbers(runs, weight_field, languages, missing=1),
    )


def _check_lines(path: PathLike, line_numbers: Sequence[int], right: Bools, fault: str) -> None:
    if not right.all():
        raise BitextkitError(
            f"{label(path)}, line {line_numbers[int(right.argmin())]}: {fault}. A phrase table has "
            '"source ||| target ||| four probabilities", or Anymalign\'s columns.'
        )


def _entry_blocks(path: PathLike, encoding: str | None) -> Iterator[tuple[list[str], _EntryBlock]]:
    first_line = 1
    languages = None  # Of an Anymalign table; under 2 for Moses's.
    for all_lines in read_line_blocks(path, encoding):
        line_numbers = [number for number, line in enumerate(all_lines, first_line) if line.strip()]
        lines = [all_lines[number - first_line] for number in line_numbers]
        first_line += len(all_lines)
        if not lines:
            continue
        if languages is None:
            languages = lines[0].rstrip().count("\t") + 1 - _ANYMALIGN_FIGURES
        check = partial(_check_lines, path, line_numbers)
        runs, block = _parse_anymalign(lines, check, languages) if languages > 1 else _parse_moses(lines, check)
        check(np.all([text.lengths > 0 for text in block.texts], axis=0), "a phrase is missing")
        scores = np.hstack([block.probabilities, block.weights])
        check(np.all((scores >= 0) & (scores < 1.001), axis=1), "the scores are not probabilities")
        counts = np.column_stack([block.totals, block.counts])
        check(np.all((counts >= 0) & (counts <= _MOST_COUNT), axis=1), "a count is wrong")
        yield list(map(unescape_bars, runs)), block


def _made_of(wanted: Collection[str], runs: Sequence[str], phrases: Ragged) -> Ints:
    """Return the phrases whose words all have `wanted` keys, with Moses's escapes or without."""

    def is_unwanted(run: str) -> bool:
        return matching_key(run) not in wanted and ("&" not in run or matching_key(unescape(run)) not in wanted)

    unwanted = _converted(runs, phrases, is_unwanted)
    return np.flatnonzero(unwanted.where(unwanted.values).lengths == 0)


def _compacted(runs: Sequence[str], block: _EntryBlock, rows: Ints, word_ids: dict[str, int]) -> _EntryBlock:
    """Return some entries in a table's own types, with their words numbered in `word_ids`."""
    texts = [
        _converted(runs, text.take(rows), lambda run: word_ids.setdefault(run, len(word_ids))) for text in block.texts
    ]
    return _EntryBlock(
        texts=[Ragged(text.values.astype(np.int32), text.offsets) for text in texts],
        cells=block.cells.take(rows),
        counts=block.counts[rows].round().astype(np.uint32),
        totals=block.totals[rows].round().astype(np.uint32),
        probabilities=block.probabilities[rows].clip(0, 1).astype(np.float32),
        weights=block.weights[rows].clip(0, 1).astype(np.float32),
    )


def read_phrases(path: PathLike, *, words: Collection[str] | None = None, encoding: str | None = None) -> PhraseTable:
    """Read a table in Moses's format or Anymalign's. Given `words`, keep only the source phrases made of those.

    The escapes of Moses's tokeniser, such as `&apos;`, are undone, and come back when the table is written.
    """
    wanted = None if words is None else set(map(matching_key, words))
    word_ids: dict[str, int] = {}
    blocks = []
    telling_words: dict[int, set[str]] = {}  # By language, those that could show whether it is escaped.
    for runs, block in _entry_blocks(path, encoding):
        for language, text in enumerate(block.texts):
            present = map(runs.__getitem__, _present(text).tolist())
            telling_words.setdefault(language, set()).update(filterfalse(str.isalnum, present))
        rows = np.arange(len(block.counts)) if wanted is None else _made_of(wanted, runs, block.texts[SOURCE])
        blocks.append(_compacted(runs, block, rows, word_ids))
    if not blocks:
        raise BitextkitError(f'{label(path)} holds no phrases. Make a table with "bitextkit phrases".')
    texts, cells, *columns = zip(*blocks, strict=True)
    languages = list(map(Ragged.join, zip(*texts, strict=True)))
    vocabularies = [list(word_ids)] * len(languages)
    table = PhraseTable.from_rows(vocabularies, languages, Ragged.join(cells), *map(np.concatenate, columns))
    sides = [side.unescaped() if is_escaped(telling_words[n]) else side for n, side in enumerate(table.sides)]
    return replace(table, sides=sides)
