"""report.html: what needs attention in a run, and what it read, aligned and left over.

One file, with no script and nothing to fetch.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from html import escape
from importlib.resources import files
from itertools import islice
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import counted
from bitextkit.results.document import Document
from bitextkit.results.places import documents_of, sizes_of, spans_of, starts_of, stops_of
from bitextkit.runs.folder import FILES
from bitextkit.runs.html import Cells, Markup, Share, folded, link, section, table
from bitextkit.runs.result import DocumentFigures, Names, Run, document_figures, sentence_count
from bitextkit.sharding.paged import rows_of
from bitextkit.views.plots.path import beads_by_kind, kinds_of, strokes

_SAMPLE_PAIRS = 8
_TOP_WORDS = 20
_TOP_SHAPES = 9
_WORST_DOCUMENTS = 10
_MOST_DOCUMENTS = 5_000
_MOST_LEFTOVERS = 5_000  # Shared out among the documents and their reasons.
_LEFTOVERS_OF_THE_WORST = 200  # For each reason.
_OPENING_LETTERS = 160
_LITTLE_KEPT = 0.7
_PATH_WIDTH = 96
_PATH_HEIGHT = 44
_LOW_SCORE = "low score"
_EXPLANATIONS = {
    "no translation found": "Nothing in the partner document matches it: it was left out, added or moved far.",
    "untranslated": "It was copied, or nearly so.",
    "wrong language": "One side is not in the language of the rest of its side.",
    "no words": "One side has only numbers or signs.",
    "code or contents": "It is a command, a path or an address, or a line of a table of contents.",
    "repeated": "An earlier pair is the same, but for case and punctuation.",
    "numbers differ": "Each side has a number that the other lacks.",
    "not a translation": "The sides stand in the same place, but their words do not match.",
    "partly translated": "One side says much more than the other.",
    "documents do not match": "The documents were paired by a guess, and share too little of their text.",
    "too long": "It is too long to be one sentence. Its punctuation may be missing.",
    _LOW_SCORE: "The two sides may not translate each other.",
    "running head": "It stands at the top or the foot of many pages.",
    "page number": "It numbers a page.",
    "table of contents": "It is an entry in a list of contents.",
    "code": "It is a listing, set apart from the text.",
    "mark of a note": "It points to a footnote.",
    "number of a list item": "It numbers a heading or an item.",
    "deleted in review": "Someone deleted its row on the review page.",
    "document has no partner": "No document on the other side belongs to this one.",
}


class _Report:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._figures = document_figures(run)
        self._worst_first = sorted(self._figures, key=lambda document: document.kept_share)[:_MOST_DOCUMENTS]
        self._guessed = [document for document in self._figures if document.guessed]
        self._unpaired = [("source", document) for document in run.pairing.unpaired_source]
        self._unpaired += [("target", document) for document in run.pairing.unpaired_target]
        # Unreadable files have a section of their own.
        unreadable = set(run.unreadable)
        self._warnings = [message for message in dict.fromkeys(run.warnings) if message not in unreadable]

        self._reasons = run.reasons
        self._untranslated = run.untranslated
        self._low_scores = [leftover.score for leftover in run.leftovers if leftover.reason == _LOW_SCORE]
        listed = [document.names for document in self._worst_first]
        listed += [_names_alone(side, document) for side, document in self._unpaired[:_MOST_DOCUMENTS]]
        with_leftovers = (names for names in listed if names in self._reasons)
        self._anchors = {names: f"leftovers-{number}" for number, names in enumerate(with_leftovers, 1)}
        self._kinds = _bead_kinds(run)
        self._paths: dict[tuple[bytes, ...], Markup] = {}

    def lines(self) -> Iterator[str]:
        run = self._run
        yield from self._coverage()
        yield from self._attention()
        unreadable = _message_rows(run, run.unreadable)
        yield from section("Files that could not be read", ["Problem"], unreadable, anchor="unreadable")
        yield from self._guessed_pairings()
        yield from section("Warnings", ["Warning"], _message_rows(run, self._warnings), anchor="warnings")
        yield from self._untranslated_documents()
        yield from self._documents()
        yield from self._unpaired_documents()
        yield from section("Files passed over as hidden, backups or lock files", ["Side", "File"], run.passed_over)
        yield from self._charts()
        yield from _samples(run)
        yield from self._leftovers()
        written = [row for row in FILES.items() if run.corpus or row[0] != "words.model"]
        yield from section("Files in this folder", ["File", "What it holds"], written)

    def _coverage(self) -> Iterator[str]:
        run = self._run
        read = []
        tiles = [(f"{len(run.corpus):,}", "pairs in the corpus")]
        sides = ("source", run.pairing.unpaired_source), ("target", run.pairing.unpaired_target)
        for side, (name, unpaired) in enumerate(sides):
            paired = sum(document.sentences[side] for document in self._figures)
            kept = sum(document.kept[side] for document in self._figures)
            read.append(paired + sum(map(sentence_count, unpaired)))
            tiles.append((f"{kept / max(read[side], 1):.1%}", f"of {name} sentences"))
        tiles += [(f"{len(run.leftovers):,}", "rows left over"), (f"{len(run.lexicon):,}", "word pairs")]
        yield (
            f"<p>Read {read[0]:,} source and {read[1]:,} target sentences, in "
            f"{counted(len(run.pairing), 'document pair')} and {counted(len(self._unpaired), 'unpaired document')}. "
            f"Each pair in the corpus is right with a probability of at least {run.threshold:g}.</p>"
        )
        yield '<div class="tiles">'
        yield from (f"<p><b>{figure}</b> {name}</p>" for figure, name in tiles)
        yield "</div>"

    def _attention(self) -> Iterator[str]:
        kept_little = sum(document.kept_share < _LITTLE_KEPT for document in self._figures if any(document.sentences))
        items = [
            ("unreadable", len(self._run.unreadable), "file", " could not be read."),
            ("guessed", len(self._guessed), "guessed pairing", ": check that the documents belong together."),
            ("warnings", len(self._warnings), "warning", "."),
            ("untranslated", len(self._untranslated), "document pair", ": largely untranslated."),
            ("documents", kept_little, "document pair", f" kept under {_LITTLE_KEPT:.0%} of the text."),
            ("unpaired", len(self._unpaired), "document", " found no partner."),
        ]
        due = [f"<li>{link(anchor, counted(count, noun))}{rest}</li>" for anchor, count, noun, rest in items if count]
        if due:
            yield from ('<section id="attention"><h2>Needs attention</h2><ul>', *due, "</ul></section>")
        else:
            yield f"<p>No warnings, and every document pair kept at least {_LITTLE_KEPT:.0%} of its text.</p>"

    def _guessed_pairings(self) -> Iterator[str]:
        def row(document: DocumentFigures) -> Cells:
            openings = map(_opening, self._run.pairing[document.number])
            return *openings, document.pairing_score, Share(document.kept_share)

        least_sure = sorted(self._guessed, key=lambda document: document.pairing_score)
        yield from section(
            "Guessed pairings",
            ["Source", "Target", "Pairing score", "Kept"],
            map(row, least_sure[:_MOST_DOCUMENTS]),
            anchor="guessed",
            note="These were paired by their text, not by their names. Documents on one subject can pass for "
            "translations. Those that share too little text are left over whole.",
        )

    def _untranslated_documents(self) -> Iterator[str]:
        worst = islice(self._untranslated.items(), _MOST_DOCUMENTS)
        rows = ((*names, Share(share), self._why(names)) for names, share in worst)
        headings = ["Source", "Target", "Untranslated pairs", "Rows left over"]
        yield from section("Largely untranslated documents", headings, rows, anchor="untranslated")

    def _why(self, names: Names) -> Markup:
        """Return the reasons for what a document left over, as links to that text."""
        if names not in self._anchors:
            return Markup("")
        reasons = self._reasons[names].most_common()
        return Markup("<br>".join(link(self._anchors[names], f"{reason}: {count:,}") for reason, count in reasons))

    def _path(self, document: DocumentFigures) -> Markup:
        """Short documents often have the same path, which is drawn once."""
        places = self._run.aligned.places[document.beads]
        kinds = self._kinds[document.beads]
        shape = spans_of(places, 0).tobytes(), spans_of(places, 1).tobytes(), kinds.tobytes()
        if shape not in self._paths:
            self._paths[shape] = _drawn_path(places, kinds)
        return self._paths[shape]

    def _document_row(self, document: DocumentFigures) -> Cells:
        names = "".join(map(_name, dict.fromkeys(document.names)))
        if document.guessed:
            names += '<a class="flag" href="#guessed">guessed pairing</a>'
        return (
            Markup(names),
            Share(document.kept_share),
            self._why(document.names),
            self._path(document),
            *document.sentences,
            document.pairs,
            document.mean_score,
        )

    def _documents(self) -> Iterator[str]:
        headings = ["Documents", "Kept", "Rows left over", "Path", "Source sentences", "Target sentences", "Pairs"]
        headings.append("Mean score")
        rows = list(map(self._document_row, self._worst_first))
        yield from section(
            "Documents, the worst first",
            headings,
            rows[:_WORST_DOCUMENTS],
            anchor="documents",
            note="Paths: source across, target up; green is likely, red doubtful, grey unpaired or junk.",
        )
        if rest := rows[_WORST_DOCUMENTS:]:
            others = len(self._figures) - _WORST_DOCUMENTS
            summary = f"The other {others:,}" if len(rest) == others else f"{len(rest):,} of the other {others:,}"
            yield from folded(summary, headings, rest)

    def _unpaired_documents(self) -> Iterator[str]:
        rows = (
            (side, document.name, sentence_count(document), self._why(_names_alone(side, document)))
            for side, document in self._unpaired
        )
        headings = ["Side", "Document", "Sentences", "Rows left over"]
        yield from section("Documents left unpaired", headings, rows, anchor="unpaired")

    def _charts(self) -> Iterator[str]:
        """Only scores that the threshold decided on are counted. Junk is dropped at any score."""
        scores = np.concatenate([self._run.corpus.scores, np.array(self._low_scores, self._run.corpus.scores.dtype)])
        tenths = np.bincount(np.clip(scores * 10, 0, 9).astype(int), minlength=10).tolist()
        score_counts = [(f"{tenth / 10:.1f}–{(tenth + 1) / 10:.1f}", count) for tenth, count in enumerate(tenths)]
        sizes = np.column_stack([sizes_of(self._run.aligned.places, side) for side in (0, 1)])
        shapes = Counter(map(tuple, rows_of(sizes))).most_common()
        shape_counts = [(f"{source}–{target}", count) for (source, target), count in shapes[:_TOP_SHAPES]]
        if rare := shapes[_TOP_SHAPES:]:
            shape_counts.append(("others", sum(count for _, count in rare)))
        yield '<div class="charts">'
        yield from _bars("Scores, without junk", "Score", score_counts[::-1], "scores")
        yield from _bars("Bead shapes", "Sentences", shape_counts, "shapes")
        yield "</div>"

    def _listed_leftovers(self) -> dict[Names, list[Cells]]:
        """Return the first rows of each reason, for each document that is listed."""
        groups = sum(len(self._reasons[names]) for names in self._anchors)
        limits = dict.fromkeys(self._anchors, max(_MOST_LEFTOVERS // max(groups, 1), 1))
        for document in self._worst_first[:_WORST_DOCUMENTS]:
            limits[document.names] = max(limits.get(document.names, 0), _LEFTOVERS_OF_THE_WORST)
        rows: dict[Names, list[Cells]] = {names: [] for names in self._anchors}
        seen = Counter[tuple[Names, str]]()
        for leftover in self._run.leftovers:
            names = leftover.source_document, leftover.target_document
            seen[names, leftover.reason] += 1
            if seen[names, leftover.reason] <= limits.get(names, 0):
                rows[names].append((leftover.source, leftover.target, leftover.score, Markup(escape(leftover.reason))))
        return rows

    def _leftovers(self) -> Iterator[str]:
        totals = self._run.left_out
        if not totals:
            return
        yield '<section id="leftovers"><h2>Text left over</h2>'
        explained = [(reason, _EXPLANATIONS.get(reason, ""), count) for reason, count in totals.items()]
        yield from table(["Reason", "What it means", "Rows"], explained)
        for names, rows in self._listed_leftovers().items():
            count = self._reasons[names].total()
            title = " and ".join(f"<bdi>{escape(name)}</bdi>" for name in dict.fromkeys(names) if name)
            summary = f"<b>{title}</b>: {counted(count, 'row')}"
            if len(rows) < count:
                summary += f"; {len(rows):,} are here, and all in leftover.tsv"
            yield from folded(summary, ["Source", "Target", "Score", "Reason"], rows, anchor=self._anchors[names])
        yield "</section>"


def _bead_kinds(run: Run) -> Ints:
    def beginnings(places: Ints) -> Ints:
        return documents_of(places).astype(np.int64) << 32 | starts_of(places, 0)

    in_corpus = np.isin(beginnings(run.aligned.places), beginnings(run.corpus.places))
    dropped = ~in_corpus & (run.aligned.scores >= run.threshold)
    return kinds_of(run.aligned.places, run.aligned.scores, dropped)


def _drawn_path(places: Ints, kinds: Ints) -> Markup:
    sizes = [stops_of(places, side).max(initial=1) for side in (0, 1)]
    scale = np.array([_PATH_WIDTH, _PATH_HEIGHT]) / sizes
    lines = "".join(
        f'<path class="{kind}" d="{strokes(beads, scale, _PATH_HEIGHT)}"/>'
        for kind, beads in beads_by_kind(places, kinds)
        if len(beads)
    )
    size = f'width="{_PATH_WIDTH}" height="{_PATH_HEIGHT}"'
    return Markup(f'<svg class="path" {size} role="img" aria-label="path">{lines}</svg>')


def _message_rows(run: Run, messages: Sequence[str]) -> Iterator[Cells]:
    """Paths are cut to start at the folders that were read, since a report is passed on to others."""
    if not messages:
        return
    documents = [*(document for pair in run.pairing for document in pair), *run.pairing.unpaired]
    folders = map(Path, {document.path.removesuffix(document.name) for document in documents})
    parents = {f"{folder.parent}{os.sep}" for folder in folders if folder.is_absolute() and folder.parent.name}
    for message in messages:
        for parent in sorted(parents, key=len, reverse=True):
            message = message.replace(parent, "")
        yield (message,)


def _names_alone(side: str, document: Document) -> Names:
    return (document.name, "") if side == "source" else ("", document.name)


def _name(name: str) -> str:
    return f'<div class="text" dir="auto">{escape(name)}</div>'


def _opening(document: Document) -> Markup:
    """Return a document's name and its first words, by which to tell what it is about."""
    text = " ".join(document.part(0, min(len(document), 10)))
    if len(text) > _OPENING_LETTERS:
        text = f"{text[:_OPENING_LETTERS]}…"
    return Markup(f'{_name(document.name)}<div class="text faint" dir="auto">{escape(text)}</div>')


def _bars(title: str, heading: str, counts: Sequence[tuple[str, int]], anchor: str) -> Iterator[str]:
    most = max([1, *(count for _, count in counts)])
    rows = ((name, count, Markup(f'<i class="bar" style="width: {count / most:.1%}"></i>')) for name, count in counts)
    return section(title, [heading, "Beads", "Share"], rows, anchor=anchor)


def _samples(run: Run) -> Iterator[str]:
    spread = np.linspace(0, len(run.corpus) - 1, min(len(run.corpus), _SAMPLE_PAIRS), dtype=int).tolist()
    beads = (run.corpus[number] for number in spread)
    pairs = ((bead.source, bead.target, bead.score) for bead in beads)
    yield from section("Pairs from across the corpus", ["Source", "Target", "Score"], pairs)
    terms = ((term.source, term.target, term.occurrences, term.inconsistency) for term in run.glossary[:_TOP_WORDS])
    headings = ["Term", "Translation", "Count", "Translated in more than one way"]
    flagged = len(run.glossary.inconsistent)
    note = f"glossary.tsv has {counted(len(run.glossary), 'term')}, with {flagged:,} translated in more than one way."
    yield from section("The top of the glossary", headings, terms, anchor="glossary", note=note)
    strongest = nlargest(
        _TOP_WORDS, run.lexicon.entries, key=lambda entry: entry.links * entry.forward * entry.backward
    )
    headings = ["Source", "Target", "Share of the source's links", "Of the target's", "Links"]
    rows = (
        (entry.source, entry.target, Share(entry.forward), Share(entry.backward), entry.links) for entry in strongest
    )
    yield from section("The top of the dictionary", headings, rows)


def report_lines(run: Run) -> Iterator[str]:
    sheets = [files("bitextkit.views") / "theme.css", files("bitextkit.runs") / "report.css"]
    styles = "".join(sheet.read_text("utf-8") for sheet in sheets)
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>bitextkit report</title>'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<style>\n{styles}</style>\n<main>\n<h1>Alignment report</h1>"
    yield from _Report(run).lines()
    yield "</main>\n</html>"
