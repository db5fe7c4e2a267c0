"""fast_align's input: `source ||| target`."""

from collections.abc import Iterator

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.formats.bitexts.tsv import one_line
from bitextkit.formats.inputs import BitextFile
from bitextkit.results.bitext import Bitext

SEPARATOR = "|||"


def is_joint(lines: list[str]) -> bool:
    return sum((SEPARATOR in line) - ("\t" in line) for line in lines) >= 0


def read_joint(file: BitextFile) -> Iterator[Bitext]:
    lines_before = 0
    for lines in file.line_blocks():
        yield Bitext.from_lines(*_sides(lines, file.label, lines_before))
        lines_before += len(lines)


def _sides(lines: list[str], name: str, lines_before: int) -> tuple[list[str], list[str]]:
    sources, targets = [], []
    ambiguous = []
    undivided = []
    for number, line in enumerate(lines, lines_before + 1):
        source, separator, target = line.partition(SEPARATOR)
        if SEPARATOR in target or target.startswith("|"):
            ambiguous.append(number)
        elif not separator and line.strip():
            undivided.append(number)
        sources.append(source.removesuffix(" "))
        targets.append(target.removeprefix(" "))
    for numbers, fault in (
        (ambiguous, f"is ambiguous: it has more than one {SEPARATOR}"),
        (undivided, f"has no {SEPARATOR}"),
    ):
        if numbers:
            others = f" (also: {listed(numbers[1:])})" if numbers[1:] else ""
            raise BitextkitError(
                f"{name}, line {numbers[0]} {fault}{others}. Each line needs exactly one, between source and "
                "target. Or give the two sides as two files."
            )
    return sources, targets


def joint_lines(bitext: Bitext) -> Iterator[str]:
    for number, (source, target) in enumerate(zip(bitext.sources, bitext.targets, strict=True), 1):
        if SEPARATOR in source or SEPARATOR in target:
            raise BitextkitError(f"Pair {number} has {SEPARATOR} in its text, so it could not be read back. Write TSV.")
        yield one_line(f"{source} {SEPARATOR} {target}")
