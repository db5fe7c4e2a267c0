"""What a document's layout leaves in its text: lines of contents, code and list markers."""

import re

DOT = re.compile("[.·․‧・…_]")
FEWEST_DOTS = 5  # In a leader.
_DOTS = re.compile(f"{DOT.pattern} ?{DOT.pattern}")  # Far quicker to look for than a whole leader.
_LEADER = re.compile(r"(?:[.·․‧・…_] ?){4}[.·․‧・…_] *(?:\d+|[ivxlc]+)(?:$| )|(?:[.·․‧] ){6}|[.·․‧]{8}")
_NUMBERED_ENTRY = re.compile(r"(?:[A-Z]|\d+)(?:\.\d+)+\.? \D+ (\d{1,4})")

PART_OF_CODE = re.compile(r"[=<>{}|\\/_@$#~(-]")
"""Each side of a pair that `is_code` has one of these."""
_CODE_CHARACTER = re.compile(r"[=<>{}|\\/_@$#~(]|--")
_CODE_MARK = re.compile(r"[=<>{}|\\/_@$#~]|\w\(|::|\w\.[a-z]{2}|^--?[a-z]")
_MOST_PLAIN_SHARE = 0.4

_BULLET = re.compile(r"(?:[•▪◦‣⁃●○■□◆◇►▶➢✓\uf0a7\uf0b7]\s*|[∙·・]\s+)+(?=\S)")
_DASH = re.compile(r"[-–—*]\s+(?=\S)")
_QUOTES = tuple("\"'“‘„«»「『")
_NEXT_SPEAKER = re.compile(r"[.!?…]\s+[-–—]\s")


def is_contents_line(source: str, target: str) -> bool:
    """Whether it leads to a page number: by a row of dots, or from a section's number and title."""
    for text in source, target:
        if _DOTS.search(text) and _LEADER.search(text):
            return True
    source_entry, target_entry = _NUMBERED_ENTRY.fullmatch(source), _NUMBERED_ENTRY.fullmatch(target)
    # The same number on both sides may belong to the title.
    return bool(source_entry and target_entry and source_entry[1] != target_entry[1])


def is_code(source: str, target: str) -> bool:
    """Whether both sides are mostly paths, addresses, options, assignments or calls, with no sentence around them."""
    if not _CODE_CHARACTER.search(source) or not _CODE_CHARACTER.search(target):
        return False
    words = []
    for text in source, target:
        runs = text.split()
        plain_runs = [run for run in runs if run.isalpha() or not run.isascii() or not _CODE_MARK.search(run)]
        if sum(map(len, plain_runs)) > _MOST_PLAIN_SHARE * sum(map(len, runs)):
            return False
        words.append({run for run in plain_runs if any(map(str.isalpha, run))})
    source_words, target_words = words
    return max(len(source_words - target_words), len(target_words - source_words)) <= 1


def _without_marker(text: str, other_side: str) -> str:
    if bullet := _BULLET.match(text):
        return text[bullet.end() :]
    dash = _DASH.match(text)
    if not dash or _NEXT_SPEAKER.search(text) or other_side.startswith(_QUOTES):
        return text
    may_be_sign = text[dash.end()].isdigit() and not _BULLET.match(other_side)
    return text if may_be_sign else text[dash.end() :]


def without_list_markers(source: str, target: str) -> tuple[str, str]:
    """A dash stays where it may be a minus, stands for the other side's quotation mark, or parts two speakers."""
    if source[:1].isalnum() and target[:1].isalnum():
        return source, target
    return _without_marker(source, target), _without_marker(target, source)
