"""Finding the marks that may end a sentence, with what closes after them."""

import re
import unicodedata
from functools import cache
from itertools import takewhile

# Unicode's Sentence_Terminal without the Myanmar comma, and then the ellipsis and the Tibetan and Greek marks.
_COMMON_FINAL_MARKS = (
    "!.?\u0589\u061d-\u061f\u06d4\u0700-\u0702\u07f9\u0837\u0839\u083d\u083e\u0964\u0965\u104b\u1362\u1367\u1368\u166e"
    "\u1735\u1736\u17d4\u17d5\u1803\u1809\u1944\u1945\u1aa8-\u1aab\u1b4e\u1b4f\u1b5a\u1b5b\u1b5e\u1b5f\u1b7d-\u1b7f"
    "\u1c3b\u1c3c\u1c7e\u1c7f\u2024\u203c\u203d\u2047-\u2049\u2cf9-\u2cfb\u2e2e\u2e3c\u2e53\u2e54\u3002\ua4ff\ua60e"
    "\ua60f\ua6f3\ua6f7\ua876\ua877\ua8ce\ua8cf\ua92f\ua9c8\ua9c9\uaa5d-\uaa5f\uaaf0\uaaf1\uabeb\ufe12\ufe15\ufe16"
    "\ufe52\ufe56\ufe57\uff01\uff0e\uff1f\uff61"
    "…།\u037e"
)
# Past the basic plane, those of scripts in use: Chakma, Mro, Bassa Vah, Pahawh Hmong and Medefaidrin.
_FINAL_MARKS = f"{_COMMON_FINAL_MARKS}\U00011141-\U00011143\U00016a6e\U00016a6f\U00016af5\U00016b37\U00016b38\U00016e98"
FINAL_MARK = re.compile(f"[{_FINAL_MARKS}]")
# It passes over the commonest marks that never end a sentence, such as the dots in file.txt and 1.5.
POSSIBLE_MARK = re.compile(
    rf"[{_COMMON_FINAL_MARKS}\U00011141-\U00016e98၊:፡|;-](?<![^ےںای]-)(?<![0-9A-Za-z];)(?!(?<=\.)[a-z]|(?<=\d\.)\d)"
)

# What people type in a mark's place, and how the text before it must end.
_ETHIOPIC_STOP = re.compile("[:፡]{2}(?!-)"), re.compile('[\u1200-\u135a]["”»’) ፣]*$')
_LOOK_ALIKES = {
    "၊": [(re.compile("၊၊"), re.compile(""))],
    "፡": [_ETHIOPIC_STOP],
    ":": [_ETHIOPIC_STOP, (re.compile(r"::?(?![\d/])"), re.compile(r"[\u0531-\u0587](?:.*\S| )?$", re.DOTALL))],
    "|": [(re.compile(r"\|\|?"), re.compile("[\u0900-\u0dff] ?$"))],
    ";": [(re.compile(";"), re.compile('[\u0386-\u03ce\u1f00-\u1ffc]["”»’)]*$'))],
    "-": [(re.compile(r"-(?=\s)"), re.compile(""))],
}
_LOOK_BACK = 40

_CLOSER = r"""[)\]}"'»«›‹“”‘’」』）】》〉〕］\u200b-\u200f\u202c\u2069\ufeff]"""
_CLOSER_AFTER_BLANK = r"\s+[»›”)](?!\w)|(?<=[。！？])\s[”’]"
_REFERENCE = r"\[[\w ,–-]{1,20}\]|[¹²³⁰⁴-⁹*†]+|(?<=[a-z]{3}\.)\d{1,3}(?:[,–]\d{1,3})*(?=\s+[A-Z])"
_SMILEY = r"\s?[:;]-?[()DP](?!\w)"
_FURTHER_MARKS = re.compile(rf"(?:(?:{_CLOSER}*|\s(?!.[\w.]))[{_FINAL_MARKS}])*")
_TAIL = re.compile(
    rf"(?P<closers>(?:{_CLOSER}|{_CLOSER_AFTER_BLANK})*)(?:{_REFERENCE}|{_SMILEY})*"
    r"(?=(?P<gap>\s*)(?P<lead>[\W_]{0,40})(?P<next>[^\W_])?)"
)


def _end_of_mark(paragraph: str, place: int) -> int | None:
    mark = paragraph[place]
    if mark not in _LOOK_ALIKES:
        return place + 1 if mark == "." or FINAL_MARK.match(mark) else None
    for look_alike, text_before in _LOOK_ALIKES[mark]:
        typed = look_alike.match(paragraph, place)
        if typed and text_before.search(paragraph, max(place - _LOOK_BACK, 0), place):
            return typed.end()
    return None


def tail_of_marks(paragraph: str, place: int) -> re.Match[str] | None:
    """Match what follows the run of final marks at `place`, if there is one.

    The match holds the `closers` and any reference marks. It looks ahead at the `gap` of blanks, the `lead` of
    punctuation that opens the next sentence, and that sentence's first letter or figure, `next`, if it has one.
    """
    end = _end_of_mark(paragraph, place)
    further = None if end is None else _FURTHER_MARKS.match(paragraph, end)
    return _TAIL.match(paragraph, further.end()) if further else None


@cache
def is_word_character(character: str) -> bool:
    """Unlike a regular expression's, this test counts vowel signs."""
    return character.isalnum() or unicodedata.category(character)[0] == "M" or character in "\u200c\u200d"


def first_word(text: str) -> str:
    return "".join(takewhile(is_word_character, text))


def last_word(text: str) -> str:
    return first_word(text[: -_LOOK_BACK - 1 : -1])[::-1]
