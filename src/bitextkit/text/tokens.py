"""Cutting sentences into tokens: ICU's word breaks, mended where they cut through a word or miss an elided one."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import count, filterfalse

import numpy as np
from icu4py.breakers import WordBreaker

from bitextkit.core.arrays import Ragged, offsets_of
from bitextkit.core.errors import BitextkitError
from bitextkit.results.tokens import Token, TokenizedText
from bitextkit.text.scripts import HAN, KANA
from bitextkit.text.splitting.elision import cut_elisions, has_apostrophe
from bitextkit.text.vocabulary import EncodedText, look_up, number, number_rows
from bitextkit.text.whitespace import check_encodable, number_runs

_HYPHENS = ("-", "\u2010", "\u2011")
_APOSTROPHES = ("'", "’")
# Filipino words whose first sound is written as an apostrophe.
_ELIDED = frozenset("yan yon yun yung yong yang to tong di wag pag kin min tin no t y".split())
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_MARKS = r'[.,;:!?()\[\]"«»“”]*'
# Most runs of an alphabet are one word between marks, and need not be shown to ICU.
_PLAIN_RUN = re.compile(f"({_MARKS})([0-9{_LATIN}]+(?:(?<![0-9])[-'’][{_LATIN}]+)*)({_MARKS})")
_UNSPACED = re.compile(f"[{HAN}{KANA}]")
# A Myanmar consonant that is killed or stacked closes the syllable before it.
_CLOSES_SYLLABLE = re.compile("[\u1000-\u1021]\u1037?[\u1039\u103a]")
_MAY_JOIN = re.compile(f"[{''.join(_HYPHENS + _APOSTROPHES)}\u1039]\0|\0{_CLOSES_SYLLABLE.pattern}")


def _is_visible(piece: str) -> bool:
    return piece.isprintable() or any(unicodedata.category(c) not in ("Cc", "Cf") for c in piece)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def _is_spaced_letter(character: str) -> bool:
    return (character.isalnum() or _is_mark(character)) and not _UNSPACED.match(character)


def _continues(token: str, piece: str) -> bool:
    """Whether `piece` belongs to the token that it touches."""
    if piece.isascii() and token.isascii():
        return token == "'" and piece.lower() in _ELIDED
    if token in _APOSTROPHES:
        return piece.lower() in _ELIDED
    if _is_mark(token[0]) and all(map(_is_mark, token)):
        return True
    return bool(_CLOSES_SYLLABLE.match(piece) and _is_spaced_letter(token[-1])) or token[-1] == "\u1039"


def _is_hyphenated(tokens: list[str], piece: str) -> bool:
    """Whether the last two tokens and `piece` are one word, like mag-aral and ika-5 but not 10-12."""
    if len(tokens) < 2 or tokens[-1] not in _HYPHENS or not tokens[-2]:
        return False
    left, right = tokens[-2][-1], piece[0]
    return _is_spaced_letter(left) and _is_spaced_letter(right) and not (left.isdigit() and right.isdigit())


def _split_by_icu(run: str) -> Iterator[str]:
    tokens: list[str] = []
    for part in run.split():
        pieces = list(WordBreaker(part, "und"))
        if part.isprintable() and not _is_mark(part[0]) and not _MAY_JOIN.search("\0".join(pieces)):
            tokens += [*pieces, ""]
            continue
        for piece in pieces:
            if not _is_visible(piece):
                tokens.append("")  # Keeps its neighbours apart.
            elif _is_hyphenated(tokens, piece):
                tokens[-2:] = [tokens[-2] + tokens[-1] + piece]
            elif tokens and tokens[-1] and _continues(tokens[-1], piece):
                tokens[-1] += piece
            else:
                tokens.append(piece)
        tokens.append("")
    return filter(None, tokens)


@lru_cache(1 << 18)  # The shards of a corpus, and the lines of a stream, have much the same words.
def _split_run(run: str) -> tuple[str, ...]:
    """Return the tokens of a run of text between ASCII blanks."""
    if run.isascii() and run.isalnum():
        return (run,)
    plain = _PLAIN_RUN.fullmatch(run)
    words = (*plain[1], plain[2], *plain[3]) if plain else _split_by_icu(run)
    return tuple(cut_elisions(words) if has_apostrophe(run) else words)


def tokenize(sentence: str, *, tokenized: bool = False) -> list[Token]:
    """Return the words and punctuation of a sentence in any script, with their offsets.

    With `tokenized`, only ASCII blanks and tabs separate tokens.
    """
    if not isinstance(sentence, str):
        raise BitextkitError("A sentence is one string. For a list of sentences, use tokenize_all.")
    return tokenize_all([sentence], tokenized=tokenized)[0]


def _tokenize_runs(sentences: Sequence[str]) -> tuple[Sequence[str], Ragged]:
    runs, run_ids = number_runs(sentences)
    forms, forms_of_run = number_rows(list(map(_split_run, runs)))
    return forms, run_ids.expanded(forms_of_run)


class _KnownSentences:
    """The tokens of all sentences so far. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._forms: dict[str, int] = {}
        self._ids = Ragged(np.empty(0, np.int32), offsets_of([]))

    def tokenize(self, sentences: Sequence[str]) -> tuple[Sequence[str], Ragged]:
        """Return what `_tokenize_runs` would, down to the order of the forms."""
        new = list(dict.fromkeys(filterfalse(self._rows.__contains__, sentences)))
        new_forms, new_ids = _tokenize_runs(new)
        with self._lock:
            first_row = len(self._ids)
            self._ids = Ragged.join([self._ids, new_ids.mapped(number(new_forms, self._forms))])
            self._rows.update(zip(new, count(first_row)))
            rows = look_up(sentences, self._rows)
            known = EncodedText(list(self._forms), self._ids)
        ids = Ragged(rows, np.arange(len(rows) + 1)).expanded(known.ids)
        text = EncodedText(known.words, ids).compacted()
        return text.words, text.ids


_known: list[_KnownSentences] = []  # Not a context variable, since the threads of a pool must see it too.


@contextmanager
def tokenizing_once() -> Iterator[None]:
    """Keep the tokens of the block's sentences, for steps that each need those of much the same text."""
    known = _KnownSentences()
    _known.append(known)
    try:
        yield
    finally:
        _known.remove(known)


def tokenize_all(sentences: Sequence[str], *, tokenized: bool = False) -> TokenizedText:
    """Tokenise many sentences. ICU sees each distinct run between blanks only once."""
    if isinstance(sentences, str):
        raise BitextkitError("Give a list of sentences, not one string. For one sentence, use tokenize.")
    if tokenized:
        return TokenizedText(sentences, *number_runs(sentences))
    if len(sentences) == 1:  # Nothing repeats, so numbering the runs would only take time.
        check_encodable(sentences)
        tokens = [token for run in sentences[0].split() for token in _split_run(run)]
        return TokenizedText(sentences, *number_rows([tokens]))
    known = next(iter(_known), None)
    return TokenizedText(sentences, *(known.tokenize if known else _tokenize_runs)(sentences))
