"""Telling the user of a command without leftovers what its output does not hold."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bitextkit.core.errors import listed, warn

if TYPE_CHECKING:
    from bitextkit.results.document import Document


def report_set_aside(documents: Iterable["Document"]) -> None:
    affected = [document for document in documents if document.set_aside]
    reasons = Counter(reason for document in affected for _, reason in document.set_aside)
    if reasons:
        counts = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
        names = listed([document.path for document in affected], most=3)
        warn(f'Set aside from {names}: {counts}. "bitextkit run" lists this text in leftover.tsv.')
