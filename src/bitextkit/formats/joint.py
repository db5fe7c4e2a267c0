"""fast_align's input: `source ||| target`."""

from bitextkit.core.errors import BitextkitError, listed

SEPARATOR = "|||"


def parse_joint(lines: list[str], name: str) -> tuple[list[str], list[str]]:
    sources, targets, ambiguous, undivided = [], [], [], []
    for number, line in enumerate(lines, 1):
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
