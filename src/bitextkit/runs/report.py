"""report.html: what a run read, aligned and left over. One file, with no script and nothing to fetch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from html import escape
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import counted
from bitextkit.runs.result import DocumentFigures, Leftover, Run, document_figures, sentence_count
from bitextkit.sharding.paged import rows_of
from bitextkit.views.plots.path import kinds_of, strokes

_EXAMPLES, _WORST, _TOP_WORDS, _MOST_LISTED, _MOST_DOCUMENTS = 8, 10, 20, 1_000, 5_000
_PATH_SIZE = np.array([96, 44])
_FILES = [
    ("corpus.tsv", "The pairs that are probably right: source, target, score."),
    ("corpus.tmx", "The same pairs as a translation memory."),
    ("leftover.tsv", "All other text: source, target, score, reason, source document, target document."),
    ("alignment.json", "Every bead in its place, for bitextkit review."),
    ("links.jsonl", "Tokens, offsets and word links, a line for each line of corpus.tsv."),
    ("lexicon.tsv", "Word pairs: source, target, the share each way, count."),
    ("words.model", "The word model, for bitextkit words --model."),
]


class _Markup(NamedTuple):
    """A cell that we wrote. Every other is text."""

    html: str


class _Share(float):
    pass


def _cell(value: object) -> str:
    if isinstance(value, _Markup):
        return value.html
    if isinstance(value, str):
        return f'<td class="text" dir="auto">{escape(value)}</td>'
    layout = ".1%" if isinstance(value, _Share) else ".2f" if isinstance(value, float) else ","
    return f'<td class="number">{value:{layout}}</td>'


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    kinds = ["" if isinstance(value, str | _Markup) else ' class="number"' for value in rows[0]]
    cells = "".join(f'<th scope="col"{kind}>{heading}</th>' for kind, heading in zip(kinds, headings, strict=True))
    yield f'<table class="list">\n<tr>{cells}</tr>'
    yield from (f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    yield "</table>"


def _section(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A table with its heading, or nothing if there are no rows."""
    if rows := list(rows):
        yield from (f"<section><h2>{title}</h2>", *_table(headings, rows), "</section>")


def _folded(summary: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    yield from (f"<details><summary>{summary}</summary>", *_table(headings, rows), "</details>")


def _bars(title: str, heading: str, counts: Sequence[tuple[str, int]]) -> Iterator[str]:
    most = max([1, *(count for _, count in counts)])
    bar = '<td class="bar"><i style="width: {:.1%}"></i></td>'.format
    return _section(title, [heading, "Beads", "Share"], ((*row, _Markup(bar(row[1] / most))) for row in counts))


def _coverage(found: Run, documents: Sequence[DocumentFigures]) -> Iterator[str]:
    pairing, unpaired = found.pairing, (found.pairing.unpaired_source, found.pairing.unpaired_target)
    read = [sum(own.sentences[side] for own in documents) + sum(map(sentence_count, unpaired[side])) for side in (0, 1)]
    yield (
        f"<p>Read {read[0]:,} source and {read[1]:,} target sentences, in {counted(len(pairing), 'document pair')} "
        f"and {counted(len(pairing.unpaired), 'unpaired document')}. Each pair in the corpus is right with a "
        f"probability of at least {found.threshold:g}.</p>\n<h2>Coverage</h2>"
    )
    tiles = [(f"{len(found.corpus):,}", "pairs in the corpus")]
    for side, name in enumerate(("source", "target")):
        tiles.append((f"{sum(own.kept[side] for own in documents) / max(read[side], 1):.1%}", f"of {name} sentences"))
    tiles += [(f"{len(found.leftovers):,}", "rows left over"), (f"{len(found.lexicon):,}", "word pairs")]
    yield f'<div class="tiles">{"".join(f"<p><b>{figure}</b> {name}</p>" for figure, name in tiles)}</div>'


def _charts(found: Run) -> Iterator[str]:
    sizes = found.aligned.places[:, 2::2] - found.aligned.places[:, 1::2]
    tenths = np.bincount(np.clip(found.aligned.scores[sizes.all(axis=1)] * 10, 0, 9).astype(int), minlength=10).tolist()
    shapes = Counter(map(tuple, rows_of(sizes))).most_common()
    others = [("others", sum(count for _, count in shapes[9:]))] * (len(shapes) > 9)
    yield '<div class="charts">'
    yield from _bars("Scores", "Score", [(f"{n / 10:.1f}–{(n + 1) / 10:.1f}", tenths[n]) for n in range(9, -1, -1)])
    yield from _bars("Bead shapes", "Sentences", [(f"{a}–{b}", count) for (a, b), count in shapes[:9]] + others)
    yield "</div>"


def _document_row(found: Run, own: DocumentFigures) -> tuple[object, ...]:
    bounds, (width, height) = found.aligned.places[own.beads, 1:], _PATH_SIZE
    scale = _PATH_SIZE / bounds[:, 1::2].max(axis=0, initial=1)
    lines = "".join(
        f'<path class="{kind}" d="{strokes(beads, scale, height)}"/>'
        for kind, beads in kinds_of(bounds, found.aligned.scores[own.beads])
        if len(beads)
    )
    path = f'<td><svg class="path" width="{width}" height="{height}" role="img" aria-label="path">{lines}</svg></td>'
    return *own.names, _Markup(path), *own.sentences, own.pairs, _Share(own.kept_share), own.mean_score


def _documents(found: Run, documents: Sequence[DocumentFigures]) -> Iterator[str]:
    headings = ["Source", "Target", "Path", "Source sentences", "Target sentences", "Pairs", "Kept", "Mean score"]
    rows = [_document_row(found, own) for own in sorted(documents, key=lambda own: own.kept_share)[:_MOST_DOCUMENTS]]
    yield from _section("Documents, the worst first", headings, rows[:_WORST])
    if rest := rows[_WORST:]:
        yield from _folded(f"{len(rest):,} of the other {len(documents) - _WORST:,}", headings, rest)
    yield '<p class="faint">Paths: source across, target up; green is likely, red doubtful, grey unpaired.</p>'


def _leftovers(leftovers: Iterable[Leftover]) -> Iterator[str]:
    counts, shown = Counter[str](), defaultdict[str, list[tuple[object, ...]]](list)
    for source, target, score, reason, *names in leftovers:
        counts[reason] += 1
        if counts[reason] <= _MOST_LISTED:
            shown[reason].append((names[0] or names[1], source, target, score))
    yield "<h2>Text left over</h2>" * bool(counts)
    for reason, count in counts.most_common():
        more = f"; the first {_MOST_LISTED:,} are here, and all in leftover.tsv" * (count > _MOST_LISTED)
        summary = f"<b>{reason}</b>: {counted(count, 'row')}{more}"
        yield from _folded(summary, ["Document", "Source", "Target", "Score"], shown[reason])


def report_lines(found: Run) -> Iterator[str]:
    pairing, corpus, documents = found.pairing, found.corpus, document_figures(found)
    sheets = [files("bitextkit.views") / "theme.css", files("bitextkit.runs") / "report.css"]
    styles = "".join(sheet.read_text("utf-8") for sheet in sheets)
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>bitextkit report</title>'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<style>\n{styles}</style>\n<main>\n<h1>Alignment report</h1>"
    yield from _coverage(found, documents)
    yield from _charts(found)
    yield from _documents(found, documents)
    yield from _section("Files that could not be read", ["Problem"], ([message] for message in found.unreadable))
    yield from _section("Files passed over as hidden, backups or lock files", ["Side", "File"], found.passed_over)
    sides = ("source", pairing.unpaired_source), ("target", pairing.unpaired_target)
    alone = ((side, document.name, sentence_count(document)) for side, own in sides for document in own)
    yield from _section("Documents left unpaired", ["Side", "Document", "Sentences"], alone)
    yield from _leftovers(found.leftovers)
    spread = np.linspace(0, len(corpus) - 1, min(len(corpus), _EXAMPLES), dtype=int).tolist()
    yield from _section("Pairs from across the corpus", ["Source", "Target", "Score"], (corpus[n][:3] for n in spread))
    strongest = nlargest(_TOP_WORDS, found.lexicon.entries, key=lambda own: own.links * own.forward * own.backward)
    headings = ["Source", "Target", "Share of the source's links", "Of the target's", "Links"]
    rows = ((*own[:2], _Share(own.forward), _Share(own.backward), own.links) for own in strongest)
    yield from _section("The top of the dictionary", headings, rows)
    yield from _section("Files in this folder", ["File", "What it holds"], _FILES if corpus else _FILES[:-1])
    yield "</main>\n</html>"
