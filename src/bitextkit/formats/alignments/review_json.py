"""Review files: the JSON that a review page holds and saves."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.review_rows import bitext_rows, empty_review
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.bitext import Bitext
from bitextkit.results.review import CONFIRMED, DELETED, Review, Row, Sentence

_KIND, _VERSION = "bitextkit review", 1
IN_PAGE = '<script id="review" type="application/json">'
_NAMES_ITSELF = re.compile(rf'"format"\s*:\s*"{_KIND}"')
_LINK = re.compile(r"(\d{1,9})([-?])(\d{1,9})")


def is_review(lines: Sequence[str]) -> bool:
    opening = next(filter(str.strip, lines), "").lstrip()[:15].lower()
    return opening.startswith(("{", "<!doctype html>")) and any(map(_NAMES_ITSELF.search, lines))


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
        found = orjson.loads(text.partition(IN_PAGE)[2].partition("</script>")[0] if text.lstrip()[0] == "<" else text)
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


def bitext_review_lines(bitext: Bitext) -> Iterator[str]:
    return review_lines(empty_review(bitext), bitext_rows(bitext))
