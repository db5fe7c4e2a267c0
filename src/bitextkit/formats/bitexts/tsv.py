"""Tab-separated tables. We write no header and no quoting."""

import re
from collections.abc import Iterable, Iterator

from bitextkit.results.bitext import Bitext
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.scored_pairs import Verdicts

# Besides the tab, everything that some reader takes for the end of a line.
_BREAKS = re.compile("[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_QUOTED = re.compile('"(?:[^"]|"")*"')


def one_line(text: str) -> str:
    """Turn tabs and line breaks into blanks."""
    return text if text.isprintable() else _BREAKS.sub(" ", text)


def row(cells: Iterable[str]) -> str:
    return "\t".join(map(one_line, cells))


def quoted_by_spreadsheet(lines: list[str]) -> bool:
    """Quotation marks are text, unless all these lines use them as a spreadsheet does."""
    quoted = [cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell]
    return all(map(_QUOTED.fullmatch, quoted)) and (
        any('""' in cell[1:-1] for cell in quoted) or len(quoted) >= 2 * sum(1 for line in lines if line.strip())
    )


def split_cells(lines: list[str], quoted: bool | None = None) -> Iterator[list[str]]:
    rows = (line.split("\t") for line in lines)
    if not (quoted_by_spreadsheet(lines) if quoted is None else quoted):
        return rows
    return ([cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells] for cells in rows)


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
