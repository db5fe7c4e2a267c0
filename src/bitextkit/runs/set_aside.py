"""The leftovers that never were sentences: what the readers of the documents set aside."""

from collections.abc import Iterator

from bitextkit.results.document import Document, Pairing
from bitextkit.runs.result import Leftover


def set_aside_leftovers(pairing: Pairing) -> Iterator[Leftover]:
    nothing = Document(())
    pairs = [
        *pairing,
        *((source, nothing) for source in pairing.unpaired_source),
        *((nothing, target) for target in pairing.unpaired_target),
    ]
    for source, target in pairs:
        yield from (Leftover(text, "", 0.0, reason, source.name, target.name) for text, reason in source.set_aside)
        yield from (Leftover("", text, 0.0, reason, source.name, target.name) for text, reason in target.set_aside)
