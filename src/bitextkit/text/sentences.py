"""Cutting text into sentences: ICU's breaks, found on a masked copy and then mended."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from icu4py.breakers import SentenceBreaker

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.results.document import Document
from bitextkit.text.languages import base_language, language_tag
from bitextkit.text.paragraphs import find_paragraphs, unwrap
from bitextkit.text.scripts import THAI_AND_LAO, joiner

DocumentLike = Document | Sequence[str] | str

# Each replacement is as long as what it replaces, so offsets hold in the original.
_MASKS = {
    "၊၊": "။။",  # Myanmar: two commas are typed for a full stop,
    "၊": ",",  # and ICU takes one comma for a full stop.
    "፡፡": "፡።",  # Ethiopic: two word spaces are typed for a full stop.
    "།": "।",  # Tibetan.
    **dict.fromkeys("\n\r\x0b\x0c\x85\u2028", " "),
}
_ARMENIAN_STOP = "(?<=[\u0561-\u0587]):"
_MASKED = re.compile("|".join([*_MASKS, _ARMENIAN_STOP]))

# Abbreviations that a name follows, and those that a number follows.
_TITLES = frozenset(
    """Mr Mrs Ms Messrs Dr Dra Prof St Mt Rev Fr Hon Gen Col Capt Lt Sgt Maj Gov Sen Rep Pres Sec Engr Arch
    vs cf viz e.g i.e Gng Bb Gg Atty Brgy Bgy Sta Sto Kgg Pang Gob Hen Kap Sr Sra Srta Mme Mlle MM Mgr Hr bzw
    vgl sog""".split()
)
_BEFORE_NUMBERS = frozenset(
    """no nos nr blg art sec vol fig ch chap kab pp pg ph tel ca approx jan feb mar apr jun jul aug sep sept
    oct nov dec ene peb abr hun hul ago set okt nob dis""".split()
)
# Urdu spells initials out by their English names, with full stops between them.
_URDU_INITIALS = frozenset("اے بی ڈی ای ایف ایچ ایل ایم این کیو آر ایس ٹی یو وی ڈبلیو ایکس زیڈ".split())
_ORDINAL_WITH_STOP = frozenset("de da cs sk sl hr sr fi et hu nb nn no is lv pl tr".split())
_LAST_WORD = re.compile(r"(?<![\w'’-])((?:\w+\.)*\w+)([.۔])\s*$")
_ITEM_NUMBER = re.compile(r"\s*\(?(\d{1,3}(\.\d{1,3})*|[IVX]{1,5}|[က-အ])\)?[.။۔]\s*")
_OPENERS = "“‘「『（《〈【(["
_CLOSERS = tuple("\"'”’»)]")
_NO_SENTENCE_MARKS = re.compile(f"[{THAI_AND_LAO}][^.]{{500}}")


def _ends_in_abbreviation(before: str, after: str, language: str) -> bool:
    last = _LAST_WORD.search(before[-24:])
    if not last:
        return False
    word, stop = last.groups()
    if stop == "۔":
        return word in _URDU_INITIALS
    if word.isdigit():
        return len(word) <= 2 and language in _ORDINAL_WITH_STOP
    letter = word.rpartition(".")[2]
    is_initial = len(letter) == 1 and letter.isupper() and word != "I"
    return is_initial or word in _TITLES or (word.lower() in _BEFORE_NUMBERS and after[0].isdigit())


def _is_false_break(before: str, after: str, language: str) -> bool:
    return (
        _ends_in_abbreviation(before, after, language)
        or bool(_ITEM_NUMBER.fullmatch(before))
        or (after[0].islower() and before.rstrip().endswith(_CLOSERS))  # "Stop!" he said.
        or not any(map(str.isalnum, after))
    )


def _sentence_ends(paragraph: str, language: str) -> Iterator[int]:
    masked = _MASKED.sub(lambda match: _MASKS.get(match[0], "։"), paragraph)
    # ICU's own offsets count UTF-16 units, so add up the pieces instead.
    pieces = list(SentenceBreaker(masked, "und"))
    end = 0
    for before, after in pairwise(pieces):
        end += len(before)
        if not _is_false_break(before, after, language):
            # Without a blank to go by, ICU leaves an opening quotation mark with the sentence before.
            yield end - (len(before) - len(before.rstrip(_OPENERS)))
    yield len(paragraph)


def split_sentences(text: str, *, language: str | None = None, name: str = "", path: str = "") -> Document:
    """Split plain text in any script into sentences. `language` is optional."""
    language = language_tag(language)
    spans: list[tuple[int, int]] = []
    paragraph_starts = []
    for offset, stop in find_paragraphs(text):
        paragraph_starts.append(len(spans))
        paragraph = text[offset:stop]
        start = 0
        for end in _sentence_ends(paragraph, base_language(language)):
            piece = paragraph[start:end]
            if piece.strip():
                spans.append((offset + end - len(piece.lstrip()), offset + start + len(piece.rstrip())))
            start = end
    sentences = [unwrap(text[start:end]) for start, end in spans]
    if any(len(sentence) > 500 and _NO_SENTENCE_MARKS.match(sentence) for sentence in sentences):
        warn(
            f"{path or 'The text'} is in a script that does not mark the end of a sentence, so its paragraphs "
            "stay whole. For finer pairs, put a sentence on each line and use --presplit."
        )
    return Document(sentences, name, path, language, paragraph_starts, spans)


def as_document(given: DocumentLike, name: str = "") -> Document:
    """Take a list of strings for sentences, and one string for running text. `name` serves if it has none."""
    if isinstance(given, Document):
        return given if given.name or not name else replace(given, name=name)
    if isinstance(given, str):
        return split_sentences(given, name=name)
    sentences = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(sentence, str) for sentence in sentences):
        raise BitextkitError(
            "A document is a list of sentences, or a string of text. Use read_document for a file, and "
            "pair_documents for two lists of documents."
        )
    return Document(sentences, name)


def join_sentences(sentences: Sequence[str]) -> str:
    """Join sentences into running text, leaving blank lines out."""
    if len(sentences) == 1:
        return sentences[0]
    text = ""
    for sentence in filter(str.strip, sentences):
        text += (joiner(text, sentence) if text else "") + sentence
    return text
