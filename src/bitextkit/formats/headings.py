"""What a table's header says about its columns, and whether a row is a header at all."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from bitextkit.text.languages import base_language, code_of_name, known_code, tag_or_none


class Role(Enum):
    SOURCE = "source src original source_segment sentence1 text1 msgid"
    TARGET = "target tgt trg translation translated target_segment sentence2 text2 msgstr"
    SCORE = "score probability confidence"
    ASIDE = """id no nr # line key index number note notes comment comments remarks context status pos
        part_of_speech"""


_ROLES = {name: role for role in Role for name in role.value.split()}
SIDES = (Role.SOURCE, Role.TARGET)
# These name the sides only together. Alone, most are codes of languages.
_PAIRED_ROLES = (("sl", "tl"), ("st", "tt"), ("from", "to"))
_FILLERS = frozenset("text sentence sentences segment word words term terms version".split())
_WORD = re.compile(r"[^\s_():/.]+")
# Codes that are no common word, so that one of them marks a row as a header.
_SURE_CODES = frozenset(
    """en eng fil tl tgl ceb mya ur urd fr fra deu spa zh zho jpn ru rus ko kor ar ara nl pl cs sv fi hu ro bg tr
    th""".split()
)
_MOST_TITLES = 10
_LONGEST_HEADING = 50


class Heading(NamedTuple):
    key: str = ""
    """In lower case, with _ for blanks."""
    role: Role | None = None
    language: str | None = None
    sure: bool = False
    """Whether it names a side or a language, and could hardly be a word of the text."""


def key_of(cell: str) -> str:
    return "_".join(cell.casefold().strip(" \t:.").split())


def _language_in(cell: str, words: list[str]) -> tuple[str | None, bool]:
    """Return the language of a heading whose telling `words` are these, and whether it is sure."""
    if name_code := code_of_name(cell.strip(" \t:.")) or code_of_name(" ".join(words)):
        return name_code, True
    if len(words) == 2 and code_of_name(words[0]):
        return code_of_name(f"{words[0]} ({words[1]})"), False
    code = known_code("-".join(words))
    return code, bool(code) and base_language(code) in _SURE_CODES


def _heading(cell: str, user_codes: Sequence[str | None]) -> Heading:
    key = key_of(cell)
    role = _ROLES.get(key)
    if not key or len(key) > _LONGEST_HEADING or cell.rstrip().endswith(("!", "?")) or role in SIDES:
        return Heading(key, role, sure=role in SIDES)
    for code in filter(None, user_codes):
        if code.lower() == key.replace("_", "-"):
            return Heading(key, None, tag_or_none(code), sure=True)
    words = [word for word in _WORD.findall(cell.casefold()) if word not in _FILLERS]
    side = next((_ROLES[word] for word in words if _ROLES.get(word) in SIDES), None)
    words = [word for word in words if _ROLES.get(word) not in SIDES]
    if side and not words:
        return Heading(key, side, sure=True)
    if side and words in (["id"], ["no"]):
        return Heading(key, Role.ASIDE)
    language, sure = _language_in(cell, words) if 0 < len(words) <= 4 else (None, False)
    if language and side:
        return Heading(key, side, language, sure=True)
    # "en-GB" and "pt_BR" are no words, but "to-do" is.
    regional = bool(
        language and re.fullmatch(r"[a-z]{2,3}[-_][A-Z]\w+|\w+_\w\w|(pt-br|e[sn]-\w\w|de-de)", cell.strip())
    )
    return Heading(key, role, language, sure or regional)


def read_header(row: Sequence[str], user_codes: Sequence[str | None] = ()) -> list[Heading]:
    headings = [_heading(cell, user_codes) for cell in row]
    keys = [heading.key for heading in headings]
    for names in _PAIRED_ROLES:
        if all(name in keys and name not in user_codes for name in names):
            for name, role in zip(names, SIDES, strict=True):
                headings[keys.index(name)] = Heading(name, role, sure=names == ("sl", "tl"))
    return headings


def _is_header(
    row: Sequence[str], below: Sequence[Sequence[str]], user_codes: Sequence[str | None], user_columns: Sequence[str]
) -> bool:
    """Two cells must name a side, one of them surely; or less will do, if all are far shorter than the text below."""
    user_keys = {key_of(name) for name in user_columns if not name.isdecimal()}
    cells = [cell for cell in row if cell.strip()]
    headings = read_header(cells, user_codes)
    sure = {heading.key for heading in headings if heading.sure or heading.key in user_keys}
    possible = sure | {heading.key for heading in headings if heading.language or heading.role in (*SIDES, Role.SCORE)}
    if sure and len(possible) > 1:
        return True
    if not (sure or len(possible) > 1) or len({heading.key for heading in headings}) < 2:
        return False
    if any(cell.strip()[-1] in ".!?" for cell in cells if key_of(cell) in possible):
        return False
    long_rows = sum(max(map(len, other), default=0) > 25 for other in below)
    phrases = sum(" " in cell.strip() for other in below for cell in other)
    text_below = 2 * long_rows > len(below) or (len(possible) == len(cells) and phrases > len(below))
    return text_below and max(len(heading.key) for heading in headings) < 20


def find_header(
    rows: Sequence[Sequence[str]],
    by_line: bool,
    user_codes: Sequence[str | None] = (),
    user_columns: Sequence[str] = (),
) -> tuple[int, Sequence[str]]:
    """Return the first row of pairs, and the header. Titles stand alone in their rows, above a header or a gap."""
    after_gap = 0
    for number, row in enumerate(rows[:_MOST_TITLES]):
        filled = sum(bool(cell.strip()) for cell in row)
        if not filled:
            after_gap = number + 1
        elif filled > 1:
            if _is_header(row, rows[number + 1 : number + 21], user_codes, user_columns):
                return number + 1, row
            # In a file of lines, one with a separator is a pair that has an empty side.
            has_title = any(map(str.strip, rows[0])) and (len(rows[0]) == 1 or not by_line)
            return (after_gap if has_title else 0), ()
    return 0, ()
