"""CoNLL columns: a token and its BIO label on each line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, groupby
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label as file_name, read_lines
from bitextkit.results.tokens import TokenizedText

OUTSIDE = "O"
_PREFIXES = ("B-", "I-", "E-", "S-", "L-", "U-")
_METADATA = re.compile(r"#\s*\w[\w .:-]*=")
_NO_TOKEN = re.compile(r"\d+[-.]\d+")  # CoNLL-U's rows for a contraction, whose parts follow, or for an elided word.
_CONLLU_COLUMNS = 10
_LAST = -1


class _ConllRow(NamedTuple):
    line: int
    text: str
    cells: list[str]


def is_label(text: str) -> bool:
    """BIO, BIOES and BILOU count."""
    return text == OUTSIDE or text.startswith(_PREFIXES)


def _cells(text: str) -> list[str]:
    """Only between tabs may a cell hold blanks."""
    text = text.strip(" \t")
    return [cell.strip(" ") for cell in text.split("\t")] if "\t" in text else list(filter(None, text.split(" ")))


def _is_comment(row: _ConllRow) -> bool:
    """A hashtag, or # itself, is a token if it has a label."""
    if not row.cells[0].startswith("#"):
        return False
    return bool(_METADATA.match(row.text)) or not any(map(is_label, row.cells[1:]))


def _sentences(lines: Iterable[str]) -> Iterator[list[_ConllRow]]:
    rows = (_ConllRow(number, text, _cells(text)) for number, text in enumerate(lines, 1))
    for has_text, group in groupby(rows, lambda row: bool(row.text.strip()) and row.cells[0] != "-DOCSTART-"):
        if has_text and (sentence := list(dropwhile(_is_comment, group))):
            yield sentence


def _numbered_tokens(sentences: Sequence[list[_ConllRow]]) -> list[list[_ConllRow]] | None:
    """Return the rows of tokens, if each starts with its number in the sentence."""
    tokens = []
    for sentence in sentences:
        rows = [row for row in sentence if not _NO_TOKEN.fullmatch(row.cells[0])]
        numbers = [row.cells[0] for row in rows]
        if not rows or not any(numbers == list(map(str, range(first, first + len(rows)))) for first in (0, 1)):
            return None
        tokens.append(rows)
    return tokens if any(len(row.cells) > 2 for rows in tokens for row in rows) else None


def _label_column(rows: Sequence[_ConllRow], token_column: int, name: str) -> int:
    """Return the column that mostly holds labels. Without running numbers the last wins, as in CoNLL-2003."""
    numbered = token_column > 0
    if not numbered and 2 * sum(is_label(row.cells[_LAST]) for row in rows) > len(rows):
        return _LAST
    counts = Counter(column for row in rows for column, cell in enumerate(row.cells) if is_label(cell))
    columns = sorted(column for column, count in counts.items() if column > token_column and 2 * count > len(rows))
    if len(columns) > 1:
        raise BitextkitError(
            f"{name} has BIO labels in columns {listed([column + 1 for column in columns])}. Keep just one of them."
        )
    if not columns and numbered and len(rows[0].cells) == _CONLLU_COLUMNS:
        raise BitextkitError(
            f"{name} is CoNLL-U, and none of its columns holds BIO labels such as O and B-PER. Put them in a column "
            "of their own."
        )
    return columns[0] if columns else _LAST


def _check_rows(rows: Sequence[_ConllRow], token_column: int, label_column: int, name: str) -> None:
    widths = Counter(len(row.cells) for row in rows if "\t" not in row.text.strip())
    usual_width = min(widths, key=lambda width: (-widths[width], width), default=0)
    for row in rows:
        if len(row.cells) <= max(token_column + 1, label_column):
            raise BitextkitError(
                f"{name}, line {row.line} has no label. Write a token and its label on each line, with tabs or blanks "
                "between, or give the labels with --bio."
            )
        if not row.cells[token_column]:
            raise BitextkitError(f"{name}, line {row.line} has no token. Mend or delete this line.")
        if not is_label(row.cells[label_column]):
            raise BitextkitError(
                f'{name}, line {row.line}: "{row.cells[label_column]}" is not a BIO label. Write O, B-PER or I-PER.'
            )
    for row in rows:
        if len(row.cells) > usual_width and "\t" not in row.text.strip():
            raise BitextkitError(
                f"{name}, line {row.line} has {len(row.cells)} columns, but most lines have {usual_width}. If its "
                "token has a blank in it, put tabs between the columns."
            )


def _labels_of_words(label: str, count: int) -> list[str]:
    """Spread a token's label over its words."""
    if label == OUTSIDE or count == 1:
        return [label] * count
    prefix, _, kind = label.partition("-")
    first = "B" if prefix in ("B", "S", "U") else "I"
    last = "I" if prefix in ("B", "I") else "E"
    return [f"{place}-{kind}" for place in (first, *["I"] * (count - 2), last)]


def read_conll(path: PathLike, encoding: str | None = None) -> tuple[list[str], list[list[str]]]:
    """Return the sentences, and a label for each of their words.

    The token comes first, or after a running number. Comments before a sentence are passed over.
    """
    sentences = list(_sentences(read_lines(path, encoding)))
    numbered = _numbered_tokens(sentences)
    sentences = numbered or sentences
    token_column = 1 if numbered else 0
    rows = [row for sentence in sentences for row in sentence]
    label_column = _label_column(rows, token_column, file_name(path))
    _check_rows(rows, token_column, label_column, file_name(path))
    texts = []
    labels = []
    for sentence in sentences:
        words: list[str] = []
        word_labels: list[str] = []
        for row in sentence:
            token_words = list(filter(None, row.cells[token_column].split(" ")))
            words += token_words
            word_labels += _labels_of_words(row.cells[label_column], len(token_words))
        texts.append(" ".join(words))
        labels.append(word_labels)
    return texts, labels


def conll_lines(text: TokenizedText, labels: Iterable[Sequence[str]]) -> Iterator[str]:
    for number, sentence_labels in enumerate(labels):
        yield from map("\t".join, zip(text.pieces(number), sentence_labels, strict=True))
        yield ""
