"""Where the sentences of a paragraph end: at a final mark, with what closes there, unless the sentence goes on."""

import re
import unicodedata

from bitextkit.text.scripts import HAN, HANGUL, KANA, MYANMAR
from bitextkit.text.splitting.full_stops import dot_ends_sentence
from bitextkit.text.splitting.marks import FINAL_MARK, POSSIBLE_MARK, first_word, last_word, tail_of_marks
from bitextkit.text.splitting.usage import Usage
from bitextkit.text.splitting.word_lists import QUOTATIVES, URDU_INITIALS, VERBS_OF_SAYING

_CONTEXT = 200  # The characters on either side of a mark that a rule may look at.
_LONGEST_QUOTATION = 2000

# Most ends are of these kinds, and need no further look.
_PLAIN_END = re.compile(r"(?<=[\sa-zа-я][a-zа-я]{5})\.\s+[A-ZА-Я]|(?<=\D{3})[।။。]\s*\w")
_USUAL_END = re.compile(
    r'(?:(?<=[^\W_])(?:\.["”’»]+|[?!]|(?<=[a-zа-я]{7})\.|(?P<after_short_word>\.))|(?<=[^\W_]["”»])\.)'
    r'(?=\s+["“«]?[A-ZА-Я])'
)
_ALPHANUMERIC = re.compile(r"[^\W_]")
_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5}|[a-zက-အ])\)?")
_CLAUSE_MARKS = tuple(",;:،、，；：၊፣")
_WEB_ADDRESS = re.compile(r"(?:[/@]|www\.)[!-~]*$")
_UNSPACED = re.compile(f"[{HAN}{KANA}]")
_PUTS_VERB_LAST = re.compile(f"[\u1200-\u135a\u3041-\u3096{MYANMAR}{HANGUL}]")
_QUOTATION_AS_OBJECT = re.compile(r'[^\s:,：፦፡፣]\s?["“«「][^"“”«»「」]+$')
_SPEECH_TAG = re.compile(r"(?:[A-Z][\w.'’-]*\s+){1,3}([a-z]+)(?:\s+\w+){0,3}[.,;]")
_SHORT_TAG = re.compile(r'(?:[^\s.,"“]+\s+){0,3}[^\s.,"“]+\s?[।۔.።፡။]')
_CHINESE_TAG = re.compile(r"[\w·]{1,8}(?:[说說道问問]|表示|回答)。")
_ARMENIAN = re.compile("[\u0531-\u0587]")
_BRACKETS = ("()", "[]", "（）", "《》")
_OPENING_BRACKET = re.compile(r"[(\[（《]")
_OPENERS = "“‘「『«"


def _is_in_brackets(before: str, rest: str) -> bool:
    """Whether a bracket that opened in mid-sentence, or that of a Chinese title, is still open and will close."""
    for pair in _BRACKETS if _OPENING_BRACKET.search(before) else ():
        opener, closer = pair[0], pair[1]
        if opener in before and before.rfind(opener) > max(before.rfind(closer), -1 if opener == "《" else 0):
            return closer in rest.partition(opener)[0]
    return False


def _is_item_number(before: str) -> bool:
    return bool(_ITEM_NUMBER.fullmatch(before)) or before.endswith(": 1")


def _goes_on(lead: str) -> bool:
    """Whether the punctuation after a mark shows that the sentence is not over. An ellipsis may open the next."""
    return lead.startswith(_CLAUSE_MARKS) or (lead[:1] not in ".…" and bool(FINAL_MARK.match(lead)))


def _is_speech_tag(before: str, marks: str, after: str, usage: Usage) -> bool:
    """Whether the words after a quotation say who spoke it."""
    if after[0].islower() or after.startswith(QUOTATIVES):
        return True
    if not after[0].isupper():
        is_object = bool(_PUTS_VERB_LAST.match(after) and _QUOTATION_AS_OBJECT.search(before))
        is_question_or_cry = marks[-1] in "?!؟？！"
        if is_object and is_question_or_cry:
            return True
        return bool((is_object or is_question_or_cry) and _SHORT_TAG.match(after)) or bool(_CHINESE_TAG.match(after))
    tag = _SPEECH_TAG.match(after)
    if marks == "." or not tag or tag[1] not in VERBS_OF_SAYING:
        return False
    return not usage.opens_sentences(first_word(after))


def _ends_without_blank(before: str, marks: str, after: str, usage: Usage) -> bool:
    """Marks that are also used inside words, numbers and addresses need a reason to end a sentence there."""
    if marks[-1] in ".．۔" and before[-1].isdigit() and after[0].isdigit():
        return False
    if not marks.isascii():
        return marks[-1] not in "…․"
    if _UNSPACED.match(after):
        return marks[-1] != "." or (marks == "." and bool(_UNSPACED.match(before[-1])))
    if _WEB_ADDRESS.search(before):
        return False
    if marks[-1] != ".":
        return after[0].isalpha() and not after[0].islower()
    word = after.split(maxsplit=1)[0]
    return marks == "." and before[-3:].islower() and word.istitle() and len(word) > 1 and usage.opens_sentences(word)


def _is_end(paragraph: str, start: int, place: int, tail: re.Match[str], usage: Usage) -> bool:
    """Judge the marks at `place`, in the sentence that began at `start`."""
    marks = paragraph[place : tail.start()]
    closers, gap, lead = tail.group("closers", "gap", "lead")
    before = paragraph[max(start, place - _CONTEXT) : place].lstrip()
    following = tail.start("next")
    after = paragraph[following : following + _CONTEXT]
    if not _ALPHANUMERIC.search(before) or (lead and _goes_on(lead)):
        return False
    if marks in (".", "။", "۔", "．") and not closers and _is_item_number(before):
        return False
    if _is_in_brackets(before + closers * (marks == "."), closers + lead + after):
        return False
    if closers and not lead.strip("-–— ") and _is_speech_tag(before, marks, after, usage):
        return False
    if marks[-1] in ".…" and closers and _UNSPACED.match(after):
        return True
    if not gap and not _ends_without_blank(before, marks, after, usage):
        return False
    if marks in (".", "․") and _ARMENIAN.match(before[-1]) and _ARMENIAN.match(after):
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
        is_interjection = marks == "!" and last_word(before.rstrip()).istitle()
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


def _end_of(paragraph: str, tail: re.Match[str]) -> int:
    """A quotation mark with a blank on neither side, or on both, goes with the sentence that it encloses."""
    if not tail["gap"]:
        places = range(*tail.span("closers"))
        return next((place for place in places if _opens_quotation(paragraph, place)), tail.end())
    lead = tail["lead"]
    if not lead:
        return tail.end()
    is_stray_sign = lead[1:2].isspace() and unicodedata.category(lead[0])[0] == "M"
    if is_stray_sign or (lead.startswith('" ') and not _opens_quotation(paragraph, tail.start("lead"))):
        return tail.start("lead") + 1
    return tail.end()


def _usual_end(paragraph: str, start: int, place: int, usage: Usage) -> int:
    """Return where the sentence ends if `_is_end` would surely say that it does, and otherwise 0."""
    marks = _USUAL_END.match(paragraph, place)
    if not marks or place < start + 2 or _OPENING_BRACKET.search(paragraph, max(start, place - _CONTEXT), place):
        return 0
    if marks["after_short_word"]:
        word_start = paragraph.rfind(" ", start, place) + 1 or start
        return marks.end() if paragraph[word_start:place] in usage.whole_words else 0
    return marks.end()


def sentence_ends(paragraph: str, usage: Usage) -> list[int]:
    """Return the offset after each sentence. `usage` is that of the whole text."""
    ends = []
    start = judged = 0
    for mark in POSSIBLE_MARK.finditer(paragraph, 0, len(paragraph) - 1):
        place = mark.start()
        if place < judged:
            continue
        if place > start + 3 and _PLAIN_END.match(paragraph, place):
            start = place + 1
            ends.append(start)
        elif end := _usual_end(paragraph, start, place, usage):
            start = end
            ends.append(start)
        elif tail := tail_of_marks(paragraph, place):
            judged = tail.end()
            if tail["next"] and _is_end(paragraph, start, place, tail, usage):
                start = _end_of(paragraph, tail)
                ends.append(start)
    ends.append(len(paragraph))
    return ends
