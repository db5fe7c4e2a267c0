"""Tab-separated tables. We write no header and no quoting."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bitextkit.core.paths import PathLike
from bitextkit.formats.bitexts.columns import Table
from bitextkit.formats.inputs import BitextFile
from bitextkit.results.bitext import Bitext
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.scored_pairs import Verdicts
from bitextkit.sharding.paged import rows_of

# Besides the tab, everything that some reader takes for the end of a line.
_BREAKS = re.compile("[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_QUOTED = re.compile('"(?:[^"]|"")*"')
_OUR_LINE = re.compile(r"[^\t]*\t[^\t]*\t-?\d+\.\d{4}")


def one_line(text: str) -> str:
    """Turn tabs and line breaks into blanks."""
    return text if text.isprintable() else _BREAKS.sub(" ", text)


def row(cells: Iterable[str]) -> str:
    return "\t".join(map(one_line, cells))


def quoted_by_spreadsheet(lines: list[str]) -> bool:
    """Quotation marks are text, unless all these lines use them as a spreadsheet does.

    One doubles the marks within a cell, and quotes either every text, or just those with a comma.
    """
    quoted = [cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell]
    if not quoted or not all(map(_QUOTED.fullmatch, quoted)):
        return False
    if any('""' in cell[1:-1] for cell in quoted):
        return True
    filled = [line for line in lines if line.strip()]
    if all(map(_OUR_LINE.fullmatch, filled)):
        return False
    commas_quoted = sum(cell.count(",") for cell in quoted) == sum(line.count(",") for line in filled)
    return len(quoted) >= 2 * len(filled) or (commas_quoted and all("," in cell for cell in quoted))


def split_cells(lines: list[str], quoted: bool | None = None) -> Iterator[list[str]]:
    rows = (line.split("\t") for line in lines)
    if not (quoted_by_spreadsheet(lines) if quoted is None else quoted):
        return rows
    return ([cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells] for cells in rows)


def read_tsv(file: BitextFile) -> Iterator[Bitext]:
    table = Table(file, by_line=True)
    quoted = quoted_by_spreadsheet(file.first_lines())
    for lines in file.line_blocks():
        yield table.read(list(split_cells(lines, quoted)))


def side_files(bitext: Bitext, _paths: Sequence[PathLike]) -> list[Iterator[str]]:
    return [map(one_line, bitext.sources), map(one_line, bitext.targets)]


def score_lines(verdicts: Verdicts) -> Iterator[str]:
    return (f"{score:.4f}" for score in rows_of(verdicts.scores))


def bitext_lines(bitext: Bitext) -> Iterator[str]:
    for source, target, score in bitext.scored_texts():
        yield f"{one_line(source)}\t{one_line(target)}\t{score:.4f}"


def verdict_lines(verdicts: Verdicts) -> Iterator[str]:
    return (
        row([source, target, f"{score:.4f}", reason, str(line)]) for source, target, score, reason, line in verdicts
    )


def lexicon_lines(lexicon: Lexicon, full: bool = False) -> Iterator[str]:
    for source, target, forward, backward, links, confidence, *examples in lexicon.entries:
        line = f"{one_line(source)}\t{one_line(target)}\t{forward:.4g}\t{backward:.4g}\t{links}"
        yield f"{line}\t{confidence:.4g}\t{row(map(str, examples))}" if full else line
