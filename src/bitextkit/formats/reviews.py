"""Review files: the JSON that a review page holds and saves."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import orjson

from bitextkit.core.beads import Beads, check_numbers
from bitextkit.core.bitext import Bitext, runs_of_sentences
from bitextkit.core.document import DocumentPair
from bitextkit.core.errors import BitextkitError
from bitextkit.core.result import PathLike
from bitextkit.core.review import CONFIRMED, DELETED, Review, Row, Sentence
from bitextkit.formats.files import label, read_lines
from bitextkit.text.sentences import join_sentences, split_sentences

_KIND, _VERSION = "bitextkit review", 1
IN_PAGE = '<script id="review" type="application/json">'
_OPENS_AS_REVIEW = re.compile(rf'\s*\{{\s*"format"\s*:\s*"{_KIND}"|<!doctype html>.*{IN_PAGE}', re.DOTALL | re.I)
_LINK = re.compile(r"(\d{1,9})([-?])(\d{1,9})")


def is_review(lines: Sequence[str]) -> bool:
    return bool(_OPENS_AS_REVIEW.match("".join(line[:2000] for line in lines[:20])))


def _typed(value: Any, *kinds: type | None) -> Any:
    if (None if value is None else type(value)) not in kinds:
        raise ValueError(f"{value!r:.40} does not belong there")
    return value


def _sentence(fields: dict[str, Any]) -> Sentence:
    tokens = _typed(fields.get("tokens"), str, None)
    return Sentence(
        _typed(fields["number"], int, None),
        _typed(fields["text"], str),
        tokens if tokens is None else list(filter(None, tokens.split(" "))),
        _typed(fields.get("original"), str, None),
    )


def _row(fields: dict[str, Any], documents: int) -> Row:
    source, target = (list(map(_sentence, fields[side])) for side in ("source", "target"))
    links = [(int(i), int(j), mark == "-") for i, mark, j in _LINK.findall(fields.get("links", ""))]
    height, width = (sum(len(sentence.tokens or ()) for sentence in side) for side in (source, target))
    if any(i >= height or j >= width for i, j, _ in links):
        raise ValueError("a link lies outside its sentences")
    if _typed(fields["document"], int) not in range(documents) or fields.get("state", "") not in (
        CONFIRMED,
        DELETED,
        "",
    ):
        raise ValueError("its document or state is unknown")
    score = _typed(fields["score"], int, float, None)
    return Row(source, target, score, fields["document"], fields.get("state", ""), links, "links_checked" in fields)


def parse_review(lines: Sequence[str], name: str) -> Review:
    """The lines are those of a review file, or of a page that holds one."""
    if not is_review(lines):
        raise BitextkitError(f"{name} is not a review file. Save one from the review page, or give links with --links.")
    text, rows = "\n".join(lines), list[Row]()
    try:
        found = orjson.loads(text.partition(IN_PAGE)[2].partition("</script>")[0] if text[0] == "<" else text)
        if found["version"] > _VERSION:
            raise BitextkitError(
                f"{name} has format version {found['version']}, and this release reads up to {_VERSION}. "
                "Upgrade bitextkit."
            )
        documents = [(_typed(source, str), _typed(target, str)) for source, target in found["documents"]]
        source_language, target_language = (_typed(code, str, None) for code in found["languages"])
        for fields in found["rows"]:
            rows.append(_row(fields, len(documents)))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        place = name if isinstance(error, orjson.JSONDecodeError) else f"{name}, row {len(rows) + 1}"
        raise BitextkitError(f"{place} is damaged or cut short ({error}). Save it again from the page.") from None
    return Review(rows, documents, (source_language, target_language), bool(found.get("tokenized")))


def read_review(path: PathLike, *, encoding: str | None = None) -> Review:
    """Read what a review page has saved."""
    return parse_review(read_lines(path, encoding), label(path))


def _sentence_fields(sentence: Sentence) -> dict[str, Any]:
    fields: dict[str, Any] = {"number": sentence.number, "text": sentence.text}
    if sentence.tokens is not None:
        fields["tokens"] = " ".join(sentence.tokens)
    if sentence.original is not None:
        fields["original"] = sentence.original
    return fields


def links_text(links: Iterable[tuple[int, int, bool]]) -> str:
    return " ".join([f"{i}{'-' if sure else '?'}{j}" for i, j, sure in links])


def _row_fields(row: Row) -> dict[str, Any]:
    source, target = (list(map(_sentence_fields, side)) for side in row.sides)
    optional = {"state": row.state, "links": links_text(row.links), "links_checked": row.links_checked}
    return {"document": row.document, "source": source, "target": target, "score": row.score} | {
        name: value for name, value in optional.items() if value
    }


def review_lines(review: Review, rows: Iterable[Row] | None = None) -> Iterator[str]:
    """A row a line. Other `rows` may stand in for the review's own."""
    about = {"languages": review.languages, "tokenized": review.tokenized, "documents": review.documents}
    yield orjson.dumps({"format": _KIND, "version": _VERSION, **about}).decode()[:-1] + ',"rows":['
    for number, row in enumerate(review.rows if rows is None else rows):
        yield "," * (number > 0) + orjson.dumps(_row_fields(row)).decode()
    yield "]}"


def side_text(sentences: Sequence[Sentence]) -> str:
    return join_sentences([sentence.text for sentence in sentences])


def review_to_bitext(review: Review) -> Bitext:
    """Return a pair for each row, as it has been edited."""
    sides = [side_text(row.source) for row in review], [side_text(row.target) for row in review]
    bitext = Bitext.from_lines(*sides, tokenized=review.tokenized)
    bitext.scores[:] = [row.probability for row in review]
    return replace(bitext, source_language=review.languages[0], target_language=review.languages[1])


def bitext_rows(bitext: Bitext) -> Iterator[Row]:
    """Sentences have their documents' numbers. Without documents, each side is split and counted through."""
    counts = [0, 0]
    runs = [runs_of_sentences(bitext.documents, bitext.places, side) for side in (0, 1)]
    for source, target, score, *places, document in bitext:
        sides = []
        for side, (text, numbers) in enumerate(zip((source, target), places, strict=True)):
            if bitext.documents:
                texts = next(runs[side])
                original = join_sentences(texts)
                own = list(map(Sentence, numbers, texts))
                sides.append(own if original == text else _edited(own, text))
            else:
                texts = split_sentences(text).sentences
                if (" ".join if bitext.tokenized else join_sentences)(texts) != text:
                    texts = [text]  # Joining must give the text back.
                sides.append([Sentence(counts[side] + n, own) for n, own in enumerate(texts)])
                counts[side] += len(texts)
        yield Row(sides[0], sides[1], round(score, 4) if math.isfinite(score) else 0.0, document)


def _edited(sentences: Sequence[Sentence], text: str) -> list[Sentence]:
    """Give the whole edited text to the first sentence."""
    own = sentences or [Sentence(None, "")]
    return [Sentence(number, "" if n else text, None, original) for n, (number, original, *_) in enumerate(own)]


def empty_review(bitext: Bitext) -> Review:
    names = [(source.name, target.name) for source, target in bitext.documents] or [("", "")]
    return Review([], names, (bitext.source_language, bitext.target_language), bitext.tokenized)


def bitext_review_lines(bitext: Bitext) -> Iterator[str]:
    return review_lines(empty_review(bitext), bitext_rows(bitext))


def bitext_to_review(bitext: Bitext) -> Review:
    return replace(empty_review(bitext), rows=list(bitext_rows(bitext)))


def beads_to_review(beads: Beads, pair: DocumentPair) -> Review:
    """A sentence that no bead names gets a row of its own, before the row of the next sentence."""
    check_numbers(beads, pair)
    left = [
        sorted(set(range(len(pair[side]))) - {n for bead in beads for n in bead.numbers(side)})[::-1] for side in (0, 1)
    ]
    numbered = list[tuple[Sequence[int], Sequence[int], float | None]]()
    for source, target, score in [*beads, ((len(pair.source),), (len(pair.target),), None)]:
        for side, numbers in enumerate((source, target)):
            while left[side] and left[side][-1] < min(numbers, default=0):
                alone = (left[side].pop(),)
                numbered.append(((), alone, 0) if side else (alone, (), 0))
        numbered.append((source, target, float(bool(source and target)) if score is None else score))
    rows = [
        Row([Sentence(n, pair.source[n]) for n in source], [Sentence(n, pair.target[n]) for n in target], score)
        for source, target, score in numbered[:-1]
    ]
    return Review(rows, [(pair.source.name, pair.target.name)], (pair.source.language, pair.target.language))
