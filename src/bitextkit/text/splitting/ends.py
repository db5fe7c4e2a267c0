"""Where the sentences of a paragraph end: at a final mark, with what closes there, unless the sentence goes on."""

from collections.abc import Iterator

import regex

from bitextkit.text.splitting.full_stops import dot_ends_sentence
from bitextkit.text.splitting.usage import Usage
from bitextkit.text.splitting.word_lists import QUOTATIVES, URDU_INITIALS, VERBS_OF_SAYING

_CONTEXT = 200  # The characters on either side of a mark that a rule may look at.
_LONGEST_QUOTATION = 2000

# Unicode counts the Myanmar comma as a final mark, but not the ellipsis or the Tibetan and Greek marks.
_FINAL_MARK = r"[\p{Sentence_Terminal}…།។\u037e--၊]"
_LOOK_ALIKES = [
    r"၊၊",
    r"[:፡](?<=\p{Ethiopic}[\"”»’) ]*.)[:፡](?!-)",
    r":(?<=\p{Armenian}(?s:.{0,40}\S)?:)(?![\d/]):?",
    r"\|(?<=[\u0900-\u0dff] ?\|)\|?",
    r";(?<=\p{Greek}[\"”»’)]*;)",
    r"-(?<=[ےںای]-)(?=\s)",
]
_CLOSER = r"[\p{Pe}\p{Pf}\p{Pi}\"'\p{Cf}]"
_CLOSER_AFTER_BLANK = r"\s+[»›”)](?!\w)|(?<=[。！？])\s[”’]"
_REFERENCE = r"\[[\w ,–-]{1,20}\]|[¹²³⁰⁴-⁹*†]+|(?<=\p{Ll}{3}[.][\"”’]?)\d{1,3}(?:[,–]\d{1,3})*(?=\s\p{Lu})"
_SMILEY = r"\s?[:;]-?[()DP](?!\w)"
_CANDIDATE = regex.compile(
    rf"""(?V1)(?P<marks>(?:{_FINAL_MARK}|{"|".join(_LOOK_ALIKES)})(?:{_CLOSER}*{_FINAL_MARK}|\s{_FINAL_MARK}(?![\w.]))*)"""
    rf"""(?P<closers>(?:{_CLOSER}|{_CLOSER_AFTER_BLANK})*)(?:{_REFERENCE}|{_SMILEY}|\s?\p{{M}}+)*"""
    r"(?=(?P<gap>\s*)(?P<lead>[^\p{L}\p{N}]{0,40})(?P<next>[\p{L}\p{N}])?)"
)
# Most ends are of these kinds, and need no further look.
_PLAIN_END = regex.compile(r"(?<=[\s\p{Ll}]\p{Ll}{5})\.\s+\p{Lu}|(?<=\D{3})[।။。]\s*\p{L}")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")
_ITEM_NUMBER = regex.compile(r".*:\s+1|\(?(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5}|[a-zက-အ])\)?", regex.DOTALL)
_GOES_ON = regex.compile(rf"(?V1)[,;:،、，；：၊፣]|(?![.…]){_FINAL_MARK}")
_WEB_ADDRESS_LAST = regex.compile(r"(?r)(?:[/@]|www\.)[!-~]*$")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_PUTS_VERB_LAST = regex.compile(r"[\p{Ethiopic}\p{Myanmar}\p{Hangul}\p{Hiragana}]")
_QUOTATION_AS_OBJECT = regex.compile(r"(?r)[\p{L}\p{M}]\s?[\"“«「][^\"“”«»「」]+$")
_SPEECH_TAG = regex.compile(r"((?:\p{Lu}[\w.'’-]*\s+){1,3})(\p{Ll}+)(?:\s+\w+){0,3}[.,;]")
_SHORT_TAG = regex.compile(r"(?:[\w'’-]+\s+){0,3}[\w'’-]+\s?[।۔.።፡။]")
_CHINESE_TAG = regex.compile(r"[\p{Han}·]{1,8}(?:[说說道问問]|表示|回答)。")
_INTERJECTION_LAST = regex.compile(r"(?r)\b\p{Lu}\w+\s?$")
_ARMENIAN = regex.compile(r"\p{Armenian}")
_BRACKETS = {"(": ")", "[": "]", "（": "）", "《": "》"}
_OPEN_BRACKET_LAST = regex.compile(r"(?r)([(\[（《])[^()\[\]（）《》]*+$")
_OPENERS = "“‘「『«"


def _is_in_brackets(before: str, rest: str) -> bool:
    """Whether a bracket that opened in mid-sentence is still open, and will close."""
    opened = _OPEN_BRACKET_LAST.match(before)
    if not opened or (opened.start() == 0 and opened[1] != "《"):
        return False
    return _BRACKETS[opened[1]] in rest.partition(opened[1])[0]


def _is_speech_tag(before: str, marks: str, after: str, usage: Usage) -> bool:
    """Whether the words after a quotation say who spoke it."""
    if after[0].islower() or after.startswith(QUOTATIVES):
        return True
    if not after[0].isupper():
        is_object = bool(_PUTS_VERB_LAST.match(after) and _QUOTATION_AS_OBJECT.match(before))
        is_question_or_cry = marks[-1] in "?!؟？！"
        if is_object and is_question_or_cry:
            return True
        return bool((is_object or is_question_or_cry) and _SHORT_TAG.match(after)) or bool(_CHINESE_TAG.match(after))
    tag = _SPEECH_TAG.match(after)
    if marks == "." or not tag or tag[2] not in VERBS_OF_SAYING:
        return False
    return not usage.opens_sentences(tag[1].split()[0])


def _ends_without_blank(before: str, marks: str, after: str, usage: Usage) -> bool:
    """Marks that are also used inside words, numbers and addresses need a reason to end a sentence there."""
    if marks[-1] in ".．۔" and before[-1].isdigit() and after[0].isdigit():
        return False
    if not marks.isascii():
        return marks[-1] not in "…․"
    if _UNSPACED.match(after):
        return marks[-1] != "." or (marks == "." and bool(_UNSPACED.match(before[-1])))
    if _WEB_ADDRESS_LAST.match(before):
        return False
    if marks[-1] != ".":
        return after[0].isalpha() and not after[0].islower()
    word = after.split()[0]
    return marks == "." and before[-3:].islower() and word.istitle() and len(word) > 1 and usage.opens_sentences(word)


def _is_end(paragraph: str, start: int, candidate: regex.Match[str], usage: Usage) -> bool:
    marks, closers, gap, lead = candidate.group("marks", "closers", "gap", "lead")
    before = paragraph[max(start, candidate.start() - _CONTEXT) : candidate.start()].lstrip()
    after = paragraph[candidate.start("next") : candidate.start("next") + _CONTEXT]
    if not _ALPHANUMERIC.search(before) or _GOES_ON.match(lead):
        return False
    if marks in ".။۔．" and not closers and _ITEM_NUMBER.fullmatch(before):
        return False
    if _is_in_brackets(before + closers * (marks == "."), closers + lead + after):
        return False
    if closers and not lead.strip("-–— ") and _is_speech_tag(before, marks, after, usage):
        return False
    if marks[-1] in ".…" and closers and _UNSPACED.match(after):
        return True
    if not gap and not _ends_without_blank(before, marks, after, usage):
        return False
    if marks in ".․" and _ARMENIAN.match(before[-1]) and _ARMENIAN.match(after):
        return False  # The Armenian dot is a semicolon.
    if marks == "." and not closers:
        return not (lead and after[0].islower()) and dot_ends_sentence(before, after, usage)
    if marks == "។":
        return not after.startswith("ល។")  # Khmer for "etc."
    if marks == "۔":
        return before.replace("۔", " ").split()[-1] not in URDU_INITIALS
    if marks[-1] in ".…;":
        return after[0].isupper() or (marks[-1] == "." and not after[0].islower())
    if after[0].islower():
        is_interjection = marks == "!" and _INTERJECTION_LAST.match(before)
        return not (lead or is_interjection or _SHORT_TAG.match(after))
    return True


def _opens_quotation(paragraph: str, place: int) -> bool:
    """Whether the mark at `place` opens a quotation. People also close one with the mark that opened it."""
    mark = paragraph[place]
    earlier = paragraph[max(place - _LONGEST_QUOTATION, 0) : place]
    if mark == '"':
        return earlier.count(mark) % 2 == 0
    if mark == "“" and earlier.rfind(mark) > max(map(earlier.rfind, '”"')):
        return "”" in paragraph[place + 1 : place + _LONGEST_QUOTATION].partition(mark)[0]
    return mark in _OPENERS


def _end_of(paragraph: str, candidate: regex.Match[str]) -> int:
    """A quotation mark with a blank on neither side, or on both, goes with the sentence that it encloses."""
    if not candidate["gap"]:
        places = range(*candidate.span("closers"))
        return next((place for place in places if _opens_quotation(paragraph, place)), candidate.end())
    if candidate["lead"].startswith('" ') and not _opens_quotation(paragraph, candidate.start("lead")):
        return candidate.start("lead") + 1
    return candidate.end()


def sentence_ends(paragraph: str, usage: Usage) -> Iterator[int]:
    """Yield the offset after each sentence. `usage` is that of the whole text."""
    start = 0
    for candidate in _CANDIDATE.finditer(paragraph):
        place = candidate.start()
        if place > start + 3 and _PLAIN_END.match(paragraph, place):
            start = place + 1
            yield start
        elif candidate["next"] and _is_end(paragraph, start, candidate, usage):
            start = _end_of(paragraph, candidate)
            yield start
    yield len(paragraph)
