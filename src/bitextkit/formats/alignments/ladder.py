"""hunalign's ladders: each rung counts the sentences used so far, and scores the bead after it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bitextkit.core.errors import BitextkitError
from bitextkit.formats.alignments.beads import NUMBER, score_text
from bitextkit.results.beads import Beads, NumberedBead

RUNG = re.compile(rf"\s*(\d{{1,9}})\s+(\d{{1,9}})(?:\s+({NUMBER}))?\s*")
_LARGEST_STEP = 1_000_000


def parse_ladder(lines: list[str], name: str) -> Beads:
    rungs: list[tuple[int, int, float | None]] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        match = RUNG.fullmatch(line)
        if not match:
            raise BitextkitError(
                f'{name}, line {number}: "{line[:40]}" is not a rung. Write two counts, such as "5<TAB>4".'
            )
        source, target = int(match[1]), int(match[2])
        if rungs and not all(
            0 <= now - before <= _LARGEST_STEP for now, before in zip((source, target), rungs[-1][:2], strict=True)
        ):
            raise BitextkitError(
                f"{name}, line {number}: a ladder's counts never fall, nor rise by over {_LARGEST_STEP:,}. "
                "Mend this rung."
            )
        rungs.append((source, target, float(match[3]) if match[3] else None))
    steps = pairwise(rungs)
    return Beads(
        [
            NumberedBead(tuple(range(a, c)), tuple(range(b, d)), score)
            for (a, b, score), (c, d, _) in steps
            if (a, b) != (c, d)
        ]
    )


def ladder_lines(beads: Beads) -> Iterator[str]:
    lines, source, target = [], 0, 0
    for number, bead in enumerate(beads, 1):
        lines.append(f"{source}\t{target}" + ("" if bead.score is None else f"\t{score_text(bead.score)}"))
        for start, side in ((source, bead.source), (target, bead.target)):
            if side != tuple(range(start, start + len(side))):
                raise BitextkitError(f"Bead {number} skips or crosses sentences, which a ladder cannot say. Use beads.")
        source, target = source + len(bead.source), target + len(bead.target)
    scored = any(bead.score is not None for bead in beads)
    return iter([*lines, f"{source}\t{target}" + f"\t{score_text(0)}" * scored])
