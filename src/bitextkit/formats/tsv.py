"""Tab-separated tables, with no header and no quoting."""

import re
from collections.abc import Iterable, Iterator

from bitextkit.core.bitext import Bitext
from bitextkit.core.errors import BitextkitError
from bitextkit.core.lexicon import Lexicon
from bitextkit.formats.beads import NUMBER

# Besides the tab, everything that some reader takes for the end of a line.
_BREAKS = re.compile("[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_SCORE = re.compile(NUMBER)


def one_line(text: str) -> str:
    """Turn tabs and line breaks into blanks."""
    return text if text.isprintable() else _BREAKS.sub(" ", text)


def row(cells: Iterable[str]) -> str:
    return "\t".join(map(one_line, cells))


def parse_tsv(lines: list[str], name: str) -> tuple[list[str], list[str], list[float]]:
    """Return the sources, targets and scores. The third column is optional."""
    sources, targets, scores = [], [], []
    for number, line in enumerate(lines, 1):
        cells = line.split("\t")
        while len(cells) > 2 and not cells[-1].strip():
            cells.pop()
        if not line.strip():
            cells = ["", ""]
        if len(cells) != 2 and not (len(cells) == 3 and _SCORE.fullmatch(cells[2].strip())):
            found = "no tab" if len(cells) == 1 else f"{len(cells)} columns"
            raise BitextkitError(
                f"{name}, line {number} has {found}. Write source<TAB>target (a score may follow) "
                'or "source ||| target", or give the two sides as two files.'
            )
        sources.append(cells[0])
        targets.append(cells[1])
        scores.append(float(cells[2]) if len(cells) == 3 else 1.0)
    return sources, targets, scores


def bitext_lines(bitext: Bitext) -> Iterator[str]:
    for source, target, score in zip(bitext.sources, bitext.targets, bitext.scores.tolist(), strict=True):
        yield f"{one_line(source)}\t{one_line(target)}\t{score:.4f}"


def lexicon_lines(lexicon: Lexicon) -> Iterator[str]:
    for source, target, forward, backward, links in lexicon.entries:
        yield f"{one_line(source)}\t{one_line(target)}\t{forward:.4g}\t{backward:.4g}\t{links}"
