"""Review files: the JSON that a review page holds and saves. docs/review.md describes the fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import orjson

from bitextkit.core.errors import BitextkitError, check_version
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.review_rows import bitext_rows, empty_review
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.annotations.details import NO_DETAILS, Details
from bitextkit.results.annotations.inline_codes import ROLES, Formatted, InlineCode
from bitextkit.results.bitext import Bitext
from bitextkit.results.review import CONFIRMED, DELETED, Review, Row, Sentence

_KIND = "bitextkit review"
_VERSION = 2
IN_PAGE = '<script id="review" type="application/json">'
_NAMES_ITSELF = re.compile(rf'"format"\s*:\s*"{_KIND}"')
_LINK = re.compile(r"(\d{1,9})([-?])(\d{1,9})")
_MOST_MENDED_IN_A_RUN = 10
_USUAL_FIELDS = frozenset(["number", "text", "tokens", "paragraph"])


def is_review(lines: Sequence[str]) -> bool:
    opening = next(filter(str.strip, lines), "").lstrip()[:15].lower()
    return opening.startswith(("{", "<!doctype html>")) and any(map(_NAMES_ITSELF.search, lines))


def _typed(value: Any, *kinds: type | None) -> Any:
    if (None if value is None else type(value)) not in kinds:
        raise ValueError(f"{value!r:.40} does not belong there")
    return value


def _time(value: Any) -> tuple[float, float]:
    start, end = (_typed(seconds, int, float) for seconds in value)
    return start, end


def _formatting(text: str, rows: list[Any]) -> Formatted:
    codes = [InlineCode(_typed(offset, int), *(_typed(field, str) for field in fields)) for offset, *fields in rows]
    offsets = [0, *(code.offset for code in codes), len(text)]
    if offsets != sorted(offsets) or any(code.role not in ROLES for code in codes):
        raise ValueError("an inline code does not fit its sentence")
    return Formatted(text, codes)


def _details(fields: dict[str, Any] | None) -> Details:
    if fields is None:
        return NO_DETAILS
    details = Details.from_fields(fields)
    if not all(isinstance(text, str) for pairs in details for pair in pairs for text in pair):
        raise ValueError("the details of a unit are not all text")
    return details


def _sentence(fields: dict[str, Any]) -> Sentence:
    number = _typed(fields["number"], int, None)
    text = _typed(fields["text"], str)
    spaced_tokens = _typed(fields.get("tokens"), str, None)
    tokens = None if spaced_tokens is None else list(filter(None, spaced_tokens.split(" ")))
    if fields.keys() <= _USUAL_FIELDS:
        return Sentence(number, text, tokens, None, bool(fields.get("paragraph")))
    return Sentence(
        number,
        text,
        tokens,
        original=_typed(fields.get("original"), str, None),
        opens_paragraph=bool(fields.get("paragraph")),
        time=_time(fields["time"]) if "time" in fields else None,
        label=_typed(fields.get("label", ""), str),
        translation=_typed(fields.get("translation", ""), str),
        traces=_typed(fields.get("traces"), dict, None),
        formatting=_formatting(text, fields["codes"]) if fields.get("codes") else None,
        unit=_details(fields.get("unit")),
        variant=_details(fields.get("variant")),
    )


@lru_cache(1 << 16)  # The same few links are in every row.
def _link(field: str) -> tuple[int, int, bool]:
    match = _LINK.fullmatch(field)
    if not match:
        raise ValueError(f"{field!r:.40} is not a link")
    return int(match[1]), int(match[3]), match[2] == "-"


def _row(fields: dict[str, Any], documents: int) -> Row:
    source = list(map(_sentence, fields["source"]))
    target = list(map(_sentence, fields["target"]))
    links = list(map(_link, fields.get("links", "").split()))
    height = sum([len(sentence.tokens or ()) for sentence in source])
    width = sum([len(sentence.tokens or ()) for sentence in target])
    for i, j, _ in links:
        if i >= height or j >= width:
            raise ValueError("a link lies outside its sentences")
    document = _typed(fields["document"], int)
    state = fields.get("state", "")
    if not 0 <= document < documents or state not in (CONFIRMED, DELETED, ""):
        raise ValueError("its document or state is unknown")
    score = _typed(fields["score"], int, float, None)
    links_checked = bool(fields.get("links_checked"))
    mended = bool(fields.get("mended"))
    recheck = bool(fields.get("recheck"))
    traces = _typed(fields["traces"], dict) if "traces" in fields else None
    return Row(source, target, score, document, state, links, links_checked, mended, recheck, traces)


def _from_version_1(rows: Iterable[Row]) -> Iterator[Row]:
    """Version 1 does not tell mended rows from those that a gap moved. Only a gap changes many in a run."""
    for changed, group in groupby(rows, lambda row: row.score is None and not row.state):
        run = list(group)
        by_a_gap = changed and len(run) > _MOST_MENDED_IN_A_RUN
        yield from (row._replace(mended=True) if row.score is None and not by_a_gap else row for row in run)


def parse_review(lines: Sequence[str], name: str) -> Review:
    """The lines are those of a review file, or of a page that holds one."""
    if not is_review(lines):
        raise BitextkitError(f"{name} is not a review file. Save one from the review page, or give links with --links.")
    text = "\n".join(lines)
    if text.lstrip().startswith("<"):
        text = text.partition(IN_PAGE)[2].partition("</script>")[0]
    rows: list[Row] = []
    try:
        content = orjson.loads(text)
        check_version(name, content["version"], _VERSION)
        documents = [(_typed(source, str), _typed(target, str)) for source, target in content["documents"]]
        source_language, target_language = (_typed(code, str, None) for code in content["languages"])
        sittings = [_typed(sitting, str) for sitting in content.get("sittings", ())]
        for fields in content["rows"]:
            rows.append(_row(fields, len(documents)))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        place = name if isinstance(error, orjson.JSONDecodeError) else f"{name}, row {len(rows) + 1}"
        raise BitextkitError(f"{place} is damaged or cut short ({error}). Save it again from the page.") from None
    aligned = bool(content.get("aligned"))
    if content["version"] == 1:
        rows = list(_from_version_1(rows))
        aligned = any(map(any, documents))
    return Review(
        rows, documents, (source_language, target_language), bool(content.get("tokenized")), aligned, sittings
    )


def read_review(path: PathLike, *, encoding: str | None = None) -> Review:
    """Read what a review page has saved."""
    return parse_review(read_lines(path, encoding), label(path))


def _sentence_fields(sentence: Sentence) -> dict[str, Any]:
    fields: dict[str, Any] = {"number": sentence.number, "text": sentence.text}
    if sentence.tokens is not None:
        fields["tokens"] = " ".join(sentence.tokens)
    if sentence.original is not None:
        fields["original"] = sentence.original
    if sentence.opens_paragraph:
        fields["paragraph"] = True
    if sentence.time:
        fields["time"] = sentence.time
    if sentence.label:
        fields["label"] = sentence.label
    if sentence.translation:
        fields["translation"] = sentence.translation
    if sentence.traces:
        fields["traces"] = sentence.traces
    if sentence.formatting and (codes := sentence.formatted.codes):
        fields["codes"] = list(map(tuple, codes))
    if sentence.unit != NO_DETAILS:
        fields["unit"] = sentence.unit.fields()
    if sentence.variant != NO_DETAILS:
        fields["variant"] = sentence.variant.fields()
    return fields


def links_text(links: Iterable[tuple[int, int, bool]]) -> str:
    return " ".join([f"{i}{'-' if sure else '?'}{j}" for i, j, sure in links])


def _row_fields(row: Row) -> dict[str, Any]:
    fields = {
        "document": row.document,
        "source": list(map(_sentence_fields, row.source)),
        "target": list(map(_sentence_fields, row.target)),
        "score": row.score,
    }
    if row.state:
        fields["state"] = row.state
    if row.links:
        fields["links"] = links_text(row.links)
    if row.links_checked:
        fields["links_checked"] = True
    if row.mended:
        fields["mended"] = True
    if row.recheck:
        fields["recheck"] = True
    if row.traces:
        fields["traces"] = row.traces
    return fields


def review_lines(review: Review, rows: Iterable[Row] | None = None) -> Iterator[str]:
    """Yield an opening line, a line for each row, and a closing line. Other `rows` may stand in for the review's."""
    about = {
        "format": _KIND,
        "version": _VERSION,
        "languages": review.languages,
        "tokenized": review.tokenized,
        "documents": review.documents,
        "aligned": review.aligned,
        "sittings": review.sittings,
    }
    yield orjson.dumps(about).decode().removesuffix("}") + ',"rows":['
    for number, row in enumerate(review.rows if rows is None else rows):
        yield ("," if number else "") + orjson.dumps(_row_fields(row)).decode()
    yield "]}"


def bitext_review_lines(bitext: Bitext) -> Iterator[str]:
    return review_lines(empty_review(bitext), bitext_rows(bitext))
