"""Subtitles as sentences with times, and files of times alone."""

import math
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise, starmap

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.documents.subtitles.cues import Cue, read_cues
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.document import Document
from bitextkit.text.scripts import joiner

_LONG_PAUSE = 2.0  # Seconds. No sentence runs on over a longer one, or over half of it before a capital.
_LONGEST_FLICKER = 0.5  # Seconds between two cues that show one line.
_MOST_ROLLING_LINES = 8
_ROLLING_SHARE = 0.2  # Of the cues. Where every other one only clears the top line, under half scroll.
_TURNS = "-–—[(♪"
_CLOSERS = "])♪"


def _lines_carried_over(previous: Cue, cue: Cue) -> int:
    """Return how many of the cue's first lines were the last ones on the screen just before."""
    if cue.start - previous.end > _LONGEST_FLICKER or cue.lines[0] not in previous.lines:
        return 0
    counts = range(min(len(previous.lines), len(cue.lines), _MOST_ROLLING_LINES), 0, -1)
    return next((count for count in counts if previous.lines[-count:] == cue.lines[:count]), 0)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """In rolling captions a line scrolls up through several cues. In others, a line that comes twice was said twice."""
    carried = [0, *starmap(_lines_carried_over, pairwise(cues))]
    scrolls = sum(0 < count < len(cue.lines) for cue, count in zip(cues, carried, strict=False))
    if scrolls < _ROLLING_SHARE * len(cues):
        return cues
    return [cue._replace(lines=cue.lines[count:]) for cue, count in zip(cues, carried, strict=False)]


def _opens_paragraph(line: str, previous: str, pause: float) -> bool:
    long_pause = pause > _LONG_PAUSE / (2 if line[0].isupper() else 1)
    new_turn = line[0] in _TURNS or previous[-1] in _CLOSERS
    speech_after_caption = previous.isupper() and not line.isupper()
    return long_pause or new_turn or speech_after_caption


def read_subtitles(file: DocumentFile) -> Document:
    """A sentence may run over several cues, and lasts from the start of its first to the end of its last."""
    pieces = []
    offsets = []
    starts: list[float] = []
    ends: list[float] = []
    length = 0
    previous = ""
    cues = _unrolled(read_cues(file.text, file.label))
    for line, start, end in ((line, cue.start, cue.end) for cue in cues for line in cue.lines):
        if ends:
            pieces.append("\n\n" if _opens_paragraph(line, previous, start - ends[-1]) else joiner(previous, line))
            length += len(pieces[-1])
        offsets.append(length)
        starts.append(start)
        ends.append(end)
        pieces.append(line)
        length += len(line)
        previous = line
    document = file.of_running_text("".join(pieces))
    spoken = [
        (starts[bisect_right(offsets, first) - 1], ends[bisect_right(offsets, stop - 1) - 1])
        for first, stop in document.spans
    ]
    return replace(document, times=spoken, spans=(), paragraph_starts=())


def read_times(path: PathLike, encoding: str | None = None) -> list[tuple[float, float]]:
    """Read a start and an end in seconds on each line."""
    times = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        try:
            start, end = map(float, line.split())
        except ValueError:
            start = end = math.nan
        if not math.isfinite(start + end):
            raise BitextkitError(
                f'{label(path)}, line {number}: "{line[:40]}" is not two times in seconds, such as "61.5 64.2".'
            )
        times.append((start, end))
    return times
