"""The cues of a subtitle file, without their styling.

SRT and WebVTT are parsed here, since pysubs2 takes a last line of digits for a cue's number and "a < b > c" for a tag.
"""

import html
import re
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, warn

_TIME = r"-?((?:\d{1,4}: ?)?\d{1,2}: ?\d{1,2})(?:[.,:](\d{1,6}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*[-–—]+ ?>\s*{_TIME}(?:\s+[\w-]+:\S+)*\s*")
_BROKEN_TIMING = re.compile(r"\s*\d+:\d\S*\s*-->")
_WEBVTT_ASIDE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_ASS_SECTION = re.compile(r"^\s*\[(Script Info|Events)\]\s*$", re.MULTILINE | re.IGNORECASE)
_STYLING = re.compile(
    r"""<rt\b[^<>]*>[^<]*                                     # A reading above the text.
    | </?\ ?(?:[ibusc]|em|strong|ruby|rt)(?:\.[^\s<>]*)?\ ?>
    | </?(?:v|lang|font|span)(?:[.\s][^<>]*)?>
    | <\d+:[\d:.]+>                                           # When a word is spoken.
    | \{\\[^{}]*\} | \{/?[ibu]\}""",
    re.VERBOSE | re.IGNORECASE,
)
_PATH_OR_ESCAPE = re.compile(r"\b[A-Za-z]:\\(?!N[A-Z\s-])\S*|\\[Nh]|<br ?/?>")
_ESCAPES = {"\\N": "\n", "\\h": " ", "<br>": "\n", "<br/>": "\n", "<br />": "\n"}
_MAY_BE_MARKUP = re.compile(r"[<{\\&]")
_ENTITY = re.compile(r"&#?\w+;")


class Cue(NamedTuple):
    start: float
    """In seconds."""
    end: float
    lines: list[str]


def _seconds(clock: str, fraction: str | None) -> float:
    whole = 0
    for part in clock.split(":"):
        whole = 60 * whole + int(part)
    return float(f"{whole}.{fraction or 0}")


def _filled_lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def _plain_lines(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    if not _MAY_BE_MARKUP.search(text):
        return _filled_lines(text)
    text = _STYLING.sub("", text)
    text = _PATH_OR_ESCAPE.sub(lambda match: _ESCAPES.get(match[0], match[0]), text)
    return _filled_lines(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def _srt_text(lines: list[str], next_number: int | None) -> list[str]:
    """Return the lines after a timing, without the next cue's number. That is None in the last cue."""
    filled = list(filter(str.strip, lines))
    if next_number is None or not filled or not filled[-1].strip().isdecimal():
        return filled
    touches_timing = bool(lines[-1].strip())
    return filled[:-1] if touches_timing or filled[-1].strip() == str(next_number) else filled


def _webvtt_text(lines: list[str], is_last: bool) -> list[str]:
    """Return the lines after a timing, without notes and the next cue's identifier."""
    text, *blocks = re.split(r"\n[ \t]*\n", "\n".join(["", *lines]) + "\n" * is_last)
    if blocks and not is_last and lines[-1].strip():
        blocks[-1] = blocks[-1].rpartition("\n")[0]
    return [text, *(block for block in blocks if not _WEBVTT_ASIDE.match(block.lstrip()))]


def _timed_cues(text: str, name: str) -> list[Cue]:
    opening: list[str] = []
    cues: list[Cue] = []
    for number, line in enumerate(text.split("\n"), 1):
        if ">" in line and (timing := _TIMING.fullmatch(line)):
            cues.append(Cue(_seconds(*timing.group(1, 2)), _seconds(*timing.group(3, 4)), []))
        elif ">" in line and _BROKEN_TIMING.match(line):
            raise BitextkitError(f"{name}, line {number}: write this timing like 00:01:02,000 --> 00:01:04,500.")
        else:
            (cues[-1].lines if cues else opening).append(line)
    is_webvtt = text.lstrip().startswith("WEBVTT")
    if not is_webvtt and any(map(str.isalpha, "".join(opening))):
        if not cues:
            raise BitextkitError(
                f"{name} has no subtitle timings such as 00:01:02,000 --> 00:01:04,500. If it is plain text, name it "
                ".txt."
            )
        warn(f"{name} has text before its first timing. No player shows that, and it was left out.")
    plain_cues = []
    for number, cue in enumerate(cues, 1):
        is_last = number == len(cues)
        lines = _webvtt_text(cue.lines, is_last) if is_webvtt else _srt_text(cue.lines, None if is_last else number + 1)
        plain_cues.append(Cue(cue.start, cue.end, _plain_lines(lines)))
    return plain_cues


def _ass_cues(text: str, name: str) -> list[Cue]:
    """Events may be listed in any order, and a line is repeated in layers for its outline or shadow."""
    import pysubs2

    try:
        events = pysubs2.SSAFile.from_string(text, format_="ass")
        shown = dict.fromkeys((event.start, event.end, event.plaintext) for event in events if event.is_text)
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise BitextkitError(f"{name} is not ASS that can be read ({error}). Save it again, or as SRT.") from None
    cues = [Cue(start / 1000, end / 1000, _filled_lines(words)) for start, end, words in shown]
    return sorted(cues, key=lambda cue: cue.start)


def read_cues(text: str, name: str) -> list[Cue]:
    """The content says which format it is. `name` is for messages."""
    text = (re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text).replace("\ufeff", "")
    cues = _ass_cues(text, name) if _ASS_SECTION.search(text) else _timed_cues(text, name)
    return [cue for cue in cues if cue.lines]
