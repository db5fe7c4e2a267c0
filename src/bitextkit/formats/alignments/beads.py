"""Beads as Vecalign writes them, `[0, 1]:[2]:0.98`, but with a score where it has a cost."""

import re
from collections.abc import Iterator

from bitextkit.core.errors import BitextkitError
from bitextkit.results.beads import Beads, NumberedBead

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SIDE = r"\[\s*((?:\d{1,9}\s*(?:,\s*\d{1,9}\s*)*)?)\]"
_BEAD = re.compile(rf"{_SIDE}\s*:\s*{_SIDE}(?:\s*:\s*({NUMBER}))?")


def score_text(score: float) -> str:
    return f"{score:.4f}" if round(score, 4) == score else repr(score)


def parse_beads(lines: list[str], name: str) -> Beads:
    beads = []
    for number, line in enumerate(lines, 1):
        if match := _BEAD.fullmatch(line.strip()):
            source, target = (tuple(map(int, side.replace(",", " ").split())) for side in match.groups()[:2])
            beads.append(NumberedBead(source, target, float(match[3]) if match[3] else None))
        elif line.strip():
            raise BitextkitError(
                f'{name}, line {number}: "{line[:40]}" is not a bead such as [0, 1]:[2]. '
                'Write beads with "bitextkit sentences --presplit --to beads".'
            )
    return Beads(beads)


def bead_lines(beads: Beads) -> Iterator[str]:
    for source, target, score in beads:
        yield f"{list(source)}:{list(target)}" + ("" if score is None else f":{score_text(score)}")
