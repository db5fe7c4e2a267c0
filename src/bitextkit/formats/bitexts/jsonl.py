"""JSON Lines: one object for each sentence, bead or pair."""

from collections.abc import Iterator
from itertools import islice

import orjson

from bitextkit.core.errors import BitextkitError
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText, find_spans

_MOST_KEYS = 500


def json_line(**fields: object) -> str:
    # JSON allows these three raw, but many line readers break at them.
    text = orjson.dumps(fields).decode()
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def _cells(line: str) -> dict[str, str]:
    record = orjson.loads(line)
    record = record["translation"] if isinstance(record.get("translation"), dict) else record
    return {
        key: "" if value is None else str(value) for key, value in record.items() if not isinstance(value, list | dict)
    }


def jsonl_rows(
    lines: list[str], name: str, first: int = 0, keys: list[str] | None = None
) -> tuple[list[str], list[list[str]]]:
    """Return the keys, and each line's values for them. Hugging Face's {"translation": {...}} is unwrapped.

    `first` lines came before these, and had the `keys`.
    """
    records = []
    for number, line in enumerate(lines, first + 1):
        try:
            records.append(_cells(line) if line.strip() else {})
        except (ValueError, AttributeError):
            raise BitextkitError(
                f'{name}, line {number} is not a JSON object. Write {{"source": "...", "target": "..."}}.'
            ) from None
    keys = keys or list(islice(dict.fromkeys(key for record in records for key in record), _MOST_KEYS))
    return keys, [[record.get(key, "") for key in keys] + [""] * (2 - len(keys)) for record in records]


def document_lines(document: Document) -> Iterator[str]:
    for number, sentence in enumerate(document):
        yield json_line(text=sentence, span=document.spans[number] if document.spans else None)


def token_lines(text: TokenizedText) -> Iterator[str]:
    for number, sentence in enumerate(text.sentences):
        pieces = text.pieces(number)
        yield json_line(text=sentence, tokens=pieces, spans=find_spans(sentence, pieces))


def bitext_lines(bitext: Bitext) -> Iterator[str]:
    for bead in bitext:
        pair = bitext.documents[bead.document] if bitext.documents else None
        yield json_line(
            source=bead.source,
            target=bead.target,
            score=round(bead.score, 4),
            source_indices=list(bead.source_indices),
            target_indices=list(bead.target_indices),
            source_document=pair and pair.source.name,
            target_document=pair and pair.target.name,
        )


def lexicon_lines(lexicon: Lexicon) -> Iterator[str]:
    return (json_line(**entry._asdict()) for entry in lexicon.entries)


def link_lines(links: Links) -> Iterator[str]:
    for pair, (source, target) in enumerate(zip(links.source.sentences, links.target.sentences, strict=True)):
        source_tokens, target_tokens = links.source.pieces(pair), links.target.pieces(pair)
        yield json_line(
            source=source,
            target=target,
            source_tokens=source_tokens,
            target_tokens=target_tokens,
            source_spans=find_spans(source, source_tokens),
            target_spans=find_spans(target, target_tokens),
            links=links.scored_cells(pair),
        )
