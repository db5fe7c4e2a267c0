"""Finding which documents translate each other."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bitextkit.core.errors import BitextkitError, check_choice, check_probability
from bitextkit.core.threads import use_threads
from bitextkit.documents.by_name import Partners, by_list, by_names
from bitextkit.documents.dates import DatedDocuments, days
from bitextkit.documents.methods import WAYS
from bitextkit.lexical.evidence import Evidence
from bitextkit.results.bitext import BitextLike
from bitextkit.results.document import Document, DocumentPair, Pairing
from bitextkit.text.dictionary import Dictionary
from bitextkit.text.sentences import DocumentLike, as_document
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel

_HIGHEST_GUESS = 0.9999  # A score of 1 says that names decided.


def _unpaired(sides: Sequence[Sequence[Document]], matches: Sequence[Partners]) -> list[list[int]]:
    """Return the positions of each side's documents that have no partner yet."""
    taken = [{match.source for match in matches}, {match.target for match in matches}]
    return [[n for n in range(len(sides[side])) if n not in taken[side]] for side in (0, 1)]


def _document_pairs(sides: Sequence[Sequence[Document]], matches: Sequence[Partners]) -> list[DocumentPair]:
    return [DocumentPair(sides[0][match.source], sides[1][match.target]) for match in matches]


def _by_text(
    sides: Sequence[Sequence[Document]], known: Sequence[Partners], by: str, window: int | None, evidence: Evidence
) -> Iterator[Partners]:
    # Most folders pair by name, and need not wait for these to load.
    from bitextkit.documents.by_content import by_content
    from bitextkit.documents.by_structure import by_structure

    dated = []
    by_date = []
    for documents, positions in zip(sides, _unpaired(sides, known), strict=True):
        dates = np.zeros(len(positions), np.int64) if window is None else days([documents[n] for n in positions])
        order = np.array(positions)[np.argsort(dates, kind="stable")].tolist()
        by_date.append(order)
        dated.append(DatedDocuments([documents[n] for n in order], np.sort(dates), window or 0))
    matches = by_structure(dated) if by == "structure" else by_content(dated, evidence, _document_pairs(sides, known))
    for source, target, score in matches:
        yield Partners(by_date[0][source], by_date[1][target], round(score, 4))


def pair_documents(
    sources: Sequence[DocumentLike],
    targets: Sequence[DocumentLike],
    *,
    by: str = "auto",
    pairs: Iterable[Sequence[str]] | None = None,
    window: int | None = None,
    threshold: float = 0.5,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
) -> Pairing:
    """Pair documents `by` "names", "content" or "structure"; "auto" goes by names, and by content for the rest.

    Documents without names are named by their position. `pairs` lists the partners' names outright. By content
    or structure, partners score at least `threshold`, and with a `window` their dates differ by at most so many
    days. The other arguments are evidence for content, as in `mine`.
    """
    check_choice(by, WAYS, "way to pair documents")
    check_probability(threshold, "threshold")
    if window is not None and (window < 0 or by == "names"):
        raise BitextkitError("A window is a number of days from 0 up, for pairing by content or structure.")
    if pairs is not None and (by != "auto" or window is not None):
        raise BitextkitError("A list of pairs decides alone. Leave out --by and --window.")
    sides = [[as_document(document, name=str(n)) for n, document in enumerate(side)] for side in (sources, targets)]
    matches: list[Partners] = []
    if pairs is not None:
        matches += by_list(sides[0], sides[1], pairs)
    elif by in ("auto", "names"):
        matches += by_names(*sides)
    if by != "names" and pairs is None and all(_unpaired(sides, matches)):
        with use_threads(threads):
            evidence = Evidence() if by == "structure" else Evidence.of(dictionary, parallel, model, encoder)
            guesses = [match for match in _by_text(sides, matches, by, window, evidence) if match.score >= threshold]
        matches += [match._replace(score=min(match.score, _HIGHEST_GUESS)) for match in guesses]
    matches.sort()
    unpaired = _unpaired(sides, matches)
    source, target = ([sides[side][n] for n in unpaired[side]] for side in (0, 1))
    return Pairing(_document_pairs(sides, matches), source, target, [match.score for match in matches])
