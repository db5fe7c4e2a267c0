"""Subtitles (SRT and WebVTT) as sentences with times, and files of times alone."""

import html
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.reading import label, read_lines
from bitextkit.results.document import Document
from bitextkit.text.scripts import joiner

_LONG_PAUSE = 2.0  # Seconds. No sentence runs on over a longer one, or over half of it before a capital.
_WEBVTT_TAG = re.compile(r"<\d[\d:.]*>")
_TURN = re.compile(r"[-–—\[(♪]")
_CLOSED = re.compile(r"[\])♪]$")


def _webvtt_cues(text: str) -> str:
    """Keep each cue from its timing on. The parser would add notes and identifiers to the cue before."""
    cues = (re.search(r"^.*-->[\s\S]*", block, re.MULTILINE) for block in re.split(r"\n[ \t]*\n", text))
    return "WEBVTT\n\n" + "\n\n".join(_WEBVTT_TAG.sub("", cue[0]) for cue in cues if cue)


def _lines(text: str, name: str) -> Iterator[tuple[str, float, float]]:
    import pysubs2

    text = text.replace("\r\n", "\n").replace("\r", "\n")
    webvtt = text.lstrip().startswith("WEBVTT")
    events = pysubs2.SSAFile.from_string(_webvtt_cues(text) if webvtt else text, format_="vtt" if webvtt else "srt")
    if not events and text.strip().removeprefix("WEBVTT"):
        raise BitextkitError(
            f"{name} has no subtitle timings such as 00:01:02,000 --> 00:01:04,500. If it is plain text, name it .txt."
        )
    for event in events:
        # Only a brace that a backslash follows opens a style code.
        plain = html.unescape(re.sub(r"\{\\[^}]*\}", "", event.text)).replace("\\h", " ")
        for line in filter(None, map(str.strip, re.split(r"\\N|\\n", plain))):
            yield line, event.start / 1000, event.end / 1000


def _opens_paragraph(line: str, previous: str, pause: float) -> bool:
    long_pause = pause > _LONG_PAUSE / (2 if line[0].isupper() else 1)
    new_turn = bool(_TURN.match(line) or _CLOSED.search(previous))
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
    for line, start, end in _lines(file.text, file.label):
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
