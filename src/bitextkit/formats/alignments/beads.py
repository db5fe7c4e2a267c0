"""Beads as Vecalign writes them, `[0, 1]:[2]:0.98`, but with a score where it has a cost."""

import math
import re
from collections.abc import Iterator

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.formats.inputs import BitextFile
from bitextkit.results.beads import Beads, NumberedBead
from bitextkit.results.bitext import Bitext

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SIDE = r"\[\s*((?:\d{1,9}\s*(?:,\s*\d{1,9}\s*)*)?)\]"
_BEAD = re.compile(rf"{_SIDE}\s*:\s*{_SIDE}(?:\s*:\s*({NUMBER}))?")
# Vecalign writes six decimals, and we never do.
_COST = re.compile(r"\d+\.\d{6}")


def score_of(text: str | None) -> float:
    """A pair whose file gives no number has the score 1."""
    return float(text) if text and re.fullmatch(NUMBER, text.strip()) else 1.0


def score_text(score: float) -> str:
    text = f"{score:.4f}" if round(score, 4) == score else repr(score)
    return f"{text}0" if _COST.fullmatch(text) else text


def _with_cost_as_score(bead: NumberedBead) -> NumberedBead:
    return bead._replace(score=math.exp(-(bead.score or 0)) if bead.source and bead.target else 0.0)


def read_bead_file(file: BitextFile) -> Iterator[Beads]:
    beads = []
    all_costs = True
    for number, line in enumerate(file.lines(), 1):
        if match := _BEAD.fullmatch(line.strip()):
            *sides, score = match.groups("")
            source, target = (tuple(map(int, side.replace(",", " ").split())) for side in sides)
            beads.append(NumberedBead(source, target, float(score) if score else None))
            all_costs &= bool(_COST.fullmatch(score))
        elif line.strip():
            raise BitextkitError(
                f'{file.label}, line {number}: "{line[:40]}" is not a bead such as [0, 1]:[2]. '
                'Write beads with "bitextkit sentences --presplit --to beads".'
            )
    if beads and all_costs:
        warn(f"{file.label} has Vecalign's costs, of which the lowest is best. Each became the score exp(-cost).")
        beads = list(map(_with_cost_as_score, beads))
    yield Beads(beads)


def bitext_bead_lines(bitext: Bitext) -> Iterator[str]:
    return bead_lines(bitext.beads())


def bead_lines(beads: Beads) -> Iterator[str]:
    for source, target, score in beads:
        yield f"{list(source)}:{list(target)}" + ("" if score is None else f":{score_text(score)}")
