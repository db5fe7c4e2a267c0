"""Finding which documents translate each other."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bitextkit.core.errors import BitextkitError, check_choice, check_probability
from bitextkit.core.threads import use_threads
from bitextkit.documents.by_name import Match, by_list, by_names
from bitextkit.documents.dates import days
from bitextkit.documents.methods import WAYS
from bitextkit.documents.shelves import Shelf
from bitextkit.results.bitext import BitextLike, as_bitext
from bitextkit.results.document import Document, DocumentPair, Pairing
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.sentences import DocumentLike, as_document
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.model import WordModel


def _rest(sides: Sequence[Sequence[Document]], matches: Sequence[Match]) -> list[list[int]]:
    taken = [{match[side] for match in matches} for side in (0, 1)]
    return [[n for n in range(len(documents)) if n not in own] for documents, own in zip(sides, taken, strict=True)]


def _by_text(
    sides: Sequence[Sequence[Document]], known: Sequence[Match], by: str, window: int | None, dictionary: Dictionary,
    parallel: BitextLike | None, model: WordModel | None, encoder: EncoderLike | None,
) -> Iterator[Match]:  # fmt: skip
    # Most folders pair by name, and need not wait for these to load.
    from bitextkit.documents.by_content import by_content
    from bitextkit.documents.by_structure import by_structure
    from bitextkit.mining.prior import Given

    shelves, orders = [], []
    for documents, numbers in zip(sides, _rest(sides, known), strict=True):
        dates = np.zeros(len(numbers), np.int64) if window is None else days([documents[n] for n in numbers])
        orders.append(np.array(numbers)[np.argsort(dates, kind="stable")].tolist())
        shelves.append(Shelf([documents[n] for n in orders[-1]], np.sort(dates), window or 0))
    both, given = (
        (shelves[0], shelves[1]),
        Given(entries_of(dictionary), as_bitext(parallel) if parallel else None, model),
    )
    paired = [DocumentPair(sides[0][i], sides[1][j]) for i, j, _ in known]
    for source, target, score in by_structure(both) if by == "structure" else by_content(both, given, encoder, paired):
        yield orders[0][source], orders[1][target], round(score, 4)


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
    matches = (
        []
        if by in ("content", "structure")
        else list(by_names(*sides) if pairs is None else by_list(sides[0], sides[1], pairs))
    )
    if by != "names" and pairs is None and all(_rest(sides, matches)):
        with use_threads(threads):
            found = _by_text(sides, matches, by, window, dictionary, parallel, model, encoder)
            matches += [match for match in found if match[2] >= threshold]
    matches.sort()
    source, target = ([side[n] for n in numbers] for side, numbers in zip(sides, _rest(sides, matches), strict=True))
    return Pairing(
        [DocumentPair(sides[0][i], sides[1][j]) for i, j, _ in matches], source, target, [match[2] for match in matches]
    )
