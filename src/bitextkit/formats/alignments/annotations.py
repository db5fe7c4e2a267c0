"""Reading labelled text: spans as JSON Lines, and CoNLL columns."""

from itertools import chain, groupby
from typing import Any

import orjson

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_line_blocks, read_lines

_NAMES = (("source", "src", "text"), ("target", "tgt"))


def read_spans(path: PathLike, encoding: str | None = None) -> list[tuple[str, str, dict[str, Any]]]:
    """Return each line's source, target and whole object. A blank line is an empty pair.

    Zawgyi stays as it is, since the spans count its characters.
    """
    rows = []
    for number, line in enumerate(
        "\n".join(chain.from_iterable(read_line_blocks(path, encoding))).rstrip().split("\n"), 1
    ):
        try:
            record = orjson.loads(line) if line.strip() else {"source": "", "target": ""}
            source, target = (
                next(record[name] for name in names if isinstance(record.get(name), str)) for names in _NAMES
            )
            right = isinstance(record.get("spans", []), list)
        except (ValueError, AttributeError, RuntimeError, StopIteration):
            right = False
        if not right:
            raise BitextkitError(
                f'{label(path)}, line {number} is not a JSON object with "source", "target" and a list of "spans".'
            )
        rows.append((source, target, record))
    return rows


def read_conll(path: PathLike, encoding: str | None = None) -> tuple[list[str], list[list[str]]]:
    """Return the sentences and their labels. A line has a token first and its label last."""
    rows = [
        (number, line.replace("\t", " ").strip(" ").split(" "))
        for number, line in enumerate(read_lines(path, encoding), 1)
    ]
    sentences, labels = [], []
    for is_token, group in groupby(rows, lambda row: row[1][0] not in ("", "-DOCSTART-")):
        if is_token:
            numbers, cells = zip(*group, strict=True)
            if (short := min(cells, key=len)) and len(short) < 2:
                raise BitextkitError(
                    f"{label(path)}, line {numbers[cells.index(short)]} has no label. Write a token and its label on "
                    "each line, or give the labels with --bio."
                )
            sentences.append(" ".join(row[0] for row in cells))
            labels.append([row[-1] for row in cells])
    return sentences, labels
