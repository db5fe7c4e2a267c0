"""report.html: what a run read, aligned and left over. One file, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.bitext import Bitext
from bitextkit.core.document import Document, Pairing
from bitextkit.core.errors import counted
from bitextkit.core.lexicon import Lexicon

_EXAMPLES = 12
_FILES = [
    ("corpus.tsv", "The pairs that are probably right: source, target, score."),
    ("corpus.tmx", "The same pairs as a translation memory."),
    ("leftover.tsv", "All other text: source, target, score, reason, source document, target document."),
    ("links.jsonl", "Tokens, offsets and word links, a line for each line of corpus.tsv."),
    ("lexicon.tsv", "Word pairs: source, target, the share each way, count."),
    ("words.model", "The word model, for bitextkit words --model."),
]


class Leftover(NamedTuple):
    """Text that is not in the corpus."""

    source: str
    target: str
    score: float
    reason: str
    source_document: str
    target_document: str


@dataclass(frozen=True, repr=False)
class Findings:
    pairing: Pairing
    corpus: Bitext
    leftovers: Sequence[Leftover]
    lexicon: Lexicon
    unreadable: Sequence[str]
    """A message for each file that could not be read."""
    threshold: float


class _Share(float):
    pass


def _cell(value: object) -> str:
    if isinstance(value, str):
        return f'<td dir="auto">{escape(value)}</td>'
    layout = ".1%" if isinstance(value, _Share) else ".2f" if isinstance(value, float) else ","
    return f'<td class="number">{value:{layout}}</td>'


def _section(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A table with its heading, or nothing if there are no rows."""
    if rows := list(rows):
        kinds = ["" if isinstance(value, str) else ' class="number"' for value in rows[0]]
        cells = "".join(f'<th scope="col"{kind}>{heading}</th>' for kind, heading in zip(kinds, headings, strict=True))
        yield f"<h2>{title}</h2>\n<table>\n<tr>{cells}</tr>"
        yield from (f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
        yield "</table>"


def _size(document: Document) -> int:
    return sum(1 for sentence in document.sentences if sentence.strip())


def _documents(found: Findings) -> list[tuple[str, str, int, int, int, _Share, float]]:
    """Return a row for each document pair, those that gave least first."""
    rows = []
    for (source, target), kept in zip(found.pairing, found.corpus.by_document(), strict=True):
        letters = sum(map(len, [*source.sentences, *target.sentences]))
        share = _Share(min(sum(map(len, [*kept.sources, *kept.targets])) / max(letters, 1), 1))
        rows.append(
            (
                source.name,
                target.name,
                _size(source),
                _size(target),
                len(kept),
                share,
                float(kept.scores.sum() / max(len(kept), 1)),
            )
        )
    return sorted(rows, key=lambda row: row[5])


def _spread(count: int) -> list[int]:
    return list(np.linspace(0, count - 1, min(count, _EXAMPLES), dtype=int).tolist())


def report_lines(found: Findings) -> Iterator[str]:
    pairing, corpus = found.pairing, found.corpus
    alone = [
        (side, document.name, _size(document))
        for side, documents in (("source", pairing.unpaired_source), ("target", pairing.unpaired_target))
        for document in documents
    ]
    sources = sum(_size(document) for document in (*(pair.source for pair in pairing), *pairing.unpaired_source))
    targets = sum(_size(document) for document in (*(pair.target for pair in pairing), *pairing.unpaired_target))
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>bitextkit report</title>'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<style>\n{Path(__file__).with_name('report.css').read_text('utf-8')}</style>\n<h1>Alignment report</h1>"
    yield (
        f'<p class="lead">Read {sources:,} source and {targets:,} target sentences, in '
        f"{counted(len(pairing), 'document pair')} and {counted(len(alone), 'unpaired document')}. The corpus holds "
        f"{counted(len(corpus), 'pair')}, each right with a probability of at least {found.threshold:g}; "
        f"leftover.tsv holds {counted(len(found.leftovers), 'row')}.</p>"
    )
    yield from _section("Files that could not be read", ["Problem"], ([message] for message in found.unreadable))
    yield from _section("Documents left unpaired", ["Side", "Document", "Sentences"], alone)
    yield from _section("Left over", ["Reason", "Rows"], Counter(row.reason for row in found.leftovers).most_common())
    yield from _section(
        "Pairs from across the corpus", ["Source", "Target", "Score"], (corpus[n][:3] for n in _spread(len(corpus)))
    )
    leftovers = (found.leftovers[n][:4] for n in _spread(len(found.leftovers)))
    yield from _section("Some of what was left over", ["Source", "Target", "Score", "Reason"], leftovers)
    strongest = sorted(found.lexicon.entries, key=lambda entry: -entry.links * entry.forward * entry.backward)[:20]
    yield from _section(
        "The strongest word pairs", ["Source", "Target", "Links"], ((*entry[:2], entry.links) for entry in strongest)
    )
    headings = ["Source", "Target", "Source sentences", "Target sentences", "Pairs kept", "Text kept", "Mean score"]
    yield from _section("Documents, those that gave least first", headings, _documents(found))
    yield from _section("Files in this folder", ["File", "What it holds"], _FILES if corpus else _FILES[:-1])
    yield "</html>"
