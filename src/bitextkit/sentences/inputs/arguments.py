"""Checking what a caller gives to align or mine sentences."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Protocol

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import BitextkitError
from bitextkit.results.document import DocumentPair
from bitextkit.text.sentences import DocumentLike, as_document
from bitextkit.vectors.protocol import EncoderLike


class _UsesEvidence(Protocol):
    name: ClassVar[str]
    uses: ClassVar[tuple[str, ...]]


def as_pairs(
    source: Iterable[tuple[DocumentLike, DocumentLike]] | DocumentLike, target: DocumentLike | None
) -> list[DocumentPair]:
    pairs = list(source) if target is None else [(source, target)]
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise BitextkitError("Give two documents, or one list of document pairs such as pair_documents returns.")
    return [DocumentPair(as_document(pair[0]), as_document(pair[1])) for pair in pairs]  # type: ignore[arg-type]


def check_evidence(method: _UsesEvidence, **given: object) -> None:
    """Refuse the arguments that the method would pass over."""
    for name, value in given.items():
        if value and name not in method.uses:
            raise BitextkitError(
                f'The method {method.name} has no use for "{name}". Leave that out, or use the default method.'
            )


def given_vectors(pairs: Sequence[DocumentPair], encoder: EncoderLike | None) -> list[Floats]:
    """Return the vectors that each side's documents carry, a row for each line; or nothing if there are none."""
    by_document = [[pair[side].vectors for pair in pairs if len(pair[side])] for side in (0, 1)]
    given = [[np.asarray(vectors, np.float32) for vectors in side if vectors is not None] for side in by_document]
    widths = sorted({vectors.shape[1] for side in given for vectors in side})
    if not widths:
        return []
    if encoder is not None or list(map(len, given)) != list(map(len, by_document)):
        raise BitextkitError("Give either an encoder, or vectors for every document of both sides.")
    if len(widths) > 1:
        raise BitextkitError(
            f"Some vectors have {widths[0]:,} numbers and some {widths[-1]:,}. Use one encoder for all, and check "
            "that each raw file has a vector for each line."
        )
    no_vectors = np.empty((0, widths[0]), np.float32)
    return [side[0] if len(side) == 1 else np.concatenate([no_vectors, *side]) for side in given]
