"""The NAACL 2003 format: a link a line, as `pair source target [S|P] [confidence]`, counted from 1."""

import re
from collections.abc import Iterator, Sequence

from bitextkit.core.errors import BitextkitError
from bitextkit.formats.alignments.beads import NUMBER
from bitextkit.results.links import Links

LINE = re.compile(rf"\s*(\d{{1,7}})\s+(\d{{1,9}})\s+(\d{{1,9}})((?:\s+(?:[SPsp]|{NUMBER})){{0,2}})\s*")


def parse_naacl(lines: Sequence[str], name: str) -> Iterator[tuple[int, int, int, bool]]:
    """Yield (pair number, source, target, whether sure), with positions from 0. Links to NULL are left out."""
    for number, line in enumerate(lines, 1):
        if match := LINE.fullmatch(line):
            *numbers, remarks = match.groups()
            pair, source, target = map(int, numbers)
            if source and target:
                yield pair, source - 1, target - 1, "P" not in remarks.upper()
        elif line.strip():
            raise BitextkitError(
                f'{name}, line {number}: "{line[:40]}" is not a link such as "12 3 4 S". Mend this line.'
            )


def naacl_lines(links: Links, first: int = 0) -> Iterator[str]:
    for pair in range(len(links)):
        for source, target, score in links.scored_cells(pair):
            yield f"{first + pair + 1} {source + 1} {target + 1} S {score:.4f}"
