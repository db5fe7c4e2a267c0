"""Parquet, in the layout of a Hugging Face translation set: a column `translation` with a field for each language."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, require
from bitextkit.formats.bitexts.jsonl import pairs_of_records, unwrapped
from bitextkit.formats.inputs import BitextFile
from bitextkit.results.bitext import DOCUMENT_KEYS, Bitext

_GROUP_ROWS = 20_000
_FEATURES_KEY = b"huggingface"


def _declared_languages(schema: Any) -> list[str]:
    """The fields of a translation are in alphabetical order, so only the description says which is the source."""
    try:
        description = json.loads(schema.metadata[_FEATURES_KEY])
        return list(description["info"]["features"]["translation"]["languages"])
    except (LookupError, TypeError, ValueError):
        return []


def _record_blocks(file: BitextFile) -> Iterator[list[dict[str, Any]]]:
    arrow, parquet = (require(module, "parquet") for module in ("pyarrow", "pyarrow.parquet"))
    path = Path(file.path)
    can_seek = path.is_file() and path.suffix.lower() == ".parquet"
    try:
        with path.open("rb") if can_seek else io.BytesIO(b"".join(file.byte_blocks())) as stream:
            table = parquet.ParquetFile(stream)
            languages = _declared_languages(table.schema_arrow)
            if not table.metadata.num_rows:
                yield []
            for batch in table.iter_batches(_GROUP_ROWS):
                records = map(unwrapped, batch.to_pylist())
                yield [{key: record[key] for key in languages if key in record} | record for record in records]
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise BitextkitError(
            f"{file.label} cannot be read as Parquet ({str(error).partition('. ')[0]}). Copy or export it again."
        ) from None


def read_parquet(file: BitextFile) -> Iterator[Bitext]:
    return map(file.in_unicode, pairs_of_records(_record_blocks(file), file))


def _schema(arrow: Any, languages: list[str]) -> Any:
    features = {"translation": {"languages": languages, "_type": "Translation"}}
    translation = arrow.struct([(language, arrow.string()) for language in sorted(languages)])
    columns = [("translation", translation), ("score", arrow.float64())]
    columns += [(key, arrow.string()) for key in DOCUMENT_KEYS]
    return arrow.schema(columns, {_FEATURES_KEY: json.dumps({"info": {"features": features}})})


class _Sink(io.BytesIO):
    """Hands on what has been written, so that only one group of rows is in memory."""

    def drain(self) -> memoryview:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return memoryview(written)


def parquet_bytes(bitext: Bitext) -> Iterator[memoryview]:
    arrow, parquet = (require(module, "parquet") for module in ("pyarrow", "pyarrow.parquet"))
    languages = [bitext.source_language or "source", bitext.target_language or "target"]
    if languages[0] == languages[1]:
        languages = ["source", "target"]
    schema = _schema(arrow, languages)
    rows = (
        {
            "translation": dict(zip(languages, texts, strict=True)),
            "score": round(score, 4),
            **{key: name or None for key, name in zip(DOCUMENT_KEYS, names, strict=True)},
        }
        for (*texts, score), names in zip(bitext.scored_texts(), bitext.document_names(), strict=True)
    )
    sink = _Sink()
    with parquet.ParquetWriter(sink, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(arrow.Table.from_pylist(group, schema))
            yield sink.drain()
    yield sink.drain()
