"""hunalign's ladders: each rung counts the sentences used so far, and scores the bead after it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError
from bitextkit.formats.alignments.beads import NUMBER, score_text
from bitextkit.formats.inputs import BitextFile
from bitextkit.results.beads import Beads, NumberedBead
from bitextkit.results.bitext import Bitext

_RUNG = re.compile(rf"\s*(\d{{1,9}})\s+(\d{{1,9}})(?:\s+({NUMBER}))?\s*")
_LARGEST_STEP = 1_000_000


class _Rung(NamedTuple):
    source: int
    target: int
    score: float | None


def is_ladder(lines: list[str]) -> bool:
    return bool(lines) and all(map(_RUNG.fullmatch, lines))


def read_ladder(file: BitextFile) -> Iterator[Beads]:
    rungs: list[_Rung] = []
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        match = _RUNG.fullmatch(line)
        if not match:
            raise BitextkitError(
                f'{file.label}, line {number}: "{line[:40]}" is not a rung. Write two counts, such as "5<TAB>4".'
            )
        rung = _Rung(int(match[1]), int(match[2]), float(match[3]) if match[3] else None)
        steps = (rung.source - rungs[-1].source, rung.target - rungs[-1].target) if rungs else ()
        if not all(0 <= step <= _LARGEST_STEP for step in steps):
            raise BitextkitError(
                f"{file.label}, line {number}: a ladder's counts never fall, nor rise by over {_LARGEST_STEP:,}. "
                "Mend this rung."
            )
        rungs.append(rung)
    beads = (
        NumberedBead(tuple(range(lower.source, upper.source)), tuple(range(lower.target, upper.target)), lower.score)
        for lower, upper in pairwise(rungs)
    )
    yield Beads([bead for bead in beads if bead.source or bead.target])


def bitext_ladder_lines(bitext: Bitext) -> Iterator[str]:
    return ladder_lines(bitext.beads())


def ladder_lines(beads: Beads) -> Iterator[str]:
    lines = []
    source, target = 0, 0
    for number, bead in enumerate(beads, 1):
        lines.append(f"{source}\t{target}" + ("" if bead.score is None else f"\t{score_text(bead.score)}"))
        for start, side in ((source, bead.source), (target, bead.target)):
            if side != tuple(range(start, start + len(side))):
                raise BitextkitError(f"Bead {number} skips or crosses sentences, which a ladder cannot say. Use beads.")
        source, target = source + len(bead.source), target + len(bead.target)
    scored = any(bead.score is not None for bead in beads)
    return iter([*lines, f"{source}\t{target}" + f"\t{score_text(0)}" * scored])
