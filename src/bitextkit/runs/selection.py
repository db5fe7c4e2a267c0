"""Which beads go into the corpus, and a reason for everything that does not."""

from collections.abc import Iterator

import numpy as np

from bitextkit.core.bitext import Bitext
from bitextkit.core.document import Pairing
from bitextkit.text.sentences import join_sentences
from bitextkit.text.tokens import tokenize
from bitextkit.views.findings import Leftover
from bitextkit.words.cells import MAX_TOKENS

_LONGEST_NAME = 30  # Longer text that is the same on both sides was not translated.


def _reason(source: str, target: str, score: float, threshold: float) -> str:
    if not source.strip() or not target.strip():
        return "no translation found"
    if source == target and sum(map(str.isalpha, source)) > _LONGEST_NAME:
        return "same text on both sides"
    if any(len(text) > MAX_TOKENS and len(tokenize(text)) > MAX_TOKENS for text in (source, target)):
        return "too long"
    return "low score" if score < threshold else ""


def _unpaired(pairing: Pairing) -> Iterator[Leftover]:
    reason = "document has no partner"
    for document in pairing.unpaired_source:
        yield from (Leftover(text, "", 0.0, reason, document.name, "") for text in document if text.strip())
    for document in pairing.unpaired_target:
        yield from (Leftover("", text, 0.0, reason, "", document.name) for text in document if text.strip())


def with_the_rest(mined: Bitext) -> Bitext:
    """Add a one-sided bead for each sentence that was not mined, and put the beads in the source's order."""
    rows = mined.places.tolist()
    used = [{(row[0], row[1 + 2 * side]) for row in rows} for side in (0, 1)]
    for number, (source, target) in enumerate(mined.documents):
        rows += [(number, n, n + 1, 0, 0) for n in range(len(source)) if (number, n) not in used[0]]
        rows += [(number, len(source), len(source), n, n + 1) for n in range(len(target)) if (number, n) not in used[1]]
    places, scores = np.array(rows, np.int32).reshape(-1, 5), np.pad(mined.scores, (0, len(rows) - len(mined)))
    order = np.lexsort(places.T[::-1])
    return Bitext.of_documents(mined.documents, places[order], scores[order], join_sentences)


def select(pairing: Pairing, aligned: Bitext, threshold: float) -> tuple[Bitext, list[Leftover]]:
    """Return the pairs that are probably right, and all other text."""
    rows = list(zip(aligned.sources, aligned.targets, aligned.scores.tolist(), strict=True))
    reasons = [_reason(*row, threshold) for row in rows]
    leftovers = [
        Leftover(*row, reason, pairing[number].source.name, pairing[number].target.name)
        for row, reason, number in zip(rows, reasons, aligned.places[:, 0].tolist(), strict=True)
        if reason and (row[0].strip() or row[1].strip())
    ]
    return aligned.select(np.array([not reason for reason in reasons], bool)), [*leftovers, *_unpaired(pairing)]
