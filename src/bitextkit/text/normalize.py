"""Matching keys: the forms under which tokens are counted and compared. Users never see them."""

import re
import unicodedata
from collections.abc import Sequence

from anyascii import anyascii

from bitextkit.text.scripts import HAN, HANGUL, KANA


class _Folding(dict[int, str]):
    """A table for `str.translate` that drops invisible characters and makes all digits ASCII."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            character = str(unicodedata.decimal(character))
        elif category in ("Cc", "Cf"):
            character = ""
        self[code] = character
        return character


# Arabic and Urdu keyboards give different code points for the same letter; vowel marks are optional.
_FOLDING = _Folding(
    {ord(old): new for old, new in zip("’‘ʼ“”„‐يىك", "'''\"\"\"-ییک", strict=True)}
    | dict.fromkeys([0x0640, *range(0x064B, 0x0653), 0xFE0F], "")
)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]")
_SYLLABLE_SIGNS = re.compile(f"[{HAN}{KANA}{HANGUL}]")
_HAN = re.compile(f"[{HAN}]")
_DOUBLED = re.compile(r"([a-z])(?=\1)")
_CONSONANTS = bytes.maketrans(b"cqxzvfgj", b"kkssbpkk")
_SILENT = bytes(set(range(128)) - set(b"bcdfgjklmnpqrstvxz0123456789 "))


def matching_key(token: str) -> str:
    """Return `token` without case, invisible characters or differences of encoding."""
    if token.isascii():
        return token.lower()
    return unicodedata.normalize("NFKC", token.translate(_FOLDING)).casefold().replace(" ", "") or token


def without_accents(key: str) -> str:
    if key.isascii():
        return key
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", key))) or key


def stems(bare_keys: list[str], letters: int) -> list[str]:
    """Cut keys without accents to their first letters.

    A number stays whole. A sign for a whole syllable is worth about three letters.
    """
    signs = max(1, (letters + 1) // 3)
    return [
        key if key[0].isdigit() else key[:signs] if key[0] > "\u3000" and _SYLLABLE_SIGNS.match(key) else key[:letters]
        for key in bare_keys
    ]


def romanized(key: str) -> str:
    """Return the key in lower-case ASCII. Han characters stay, since their readings mislead."""
    if key.isascii() or _HAN.search(key):
        return key
    return anyascii(key).lower().replace("'", "").replace("`", "") or key


def skeletons(romans: Sequence[str]) -> list[str]:
    """Return the consonants of romanised keys, with similar ones merged.

    Names keep these across languages, and scripts such as Urdu's write little else.
    """
    consonants = " ".join([*romans, ""]).encode("ascii", "ignore").translate(_CONSONANTS, _SILENT).decode()
    rows = _DOUBLED.sub("", consonants).split(" ")[:-1]
    return rows if len(rows) == len(romans) else skeletons([roman.replace(" ", "") for roman in romans])


def sound_key(roman: str, consonants: str) -> str:
    """Return a key that copies and close transliterations share, given a romanised key and its skeleton."""
    return consonants[:4] if len(consonants) > 2 and consonants.isalpha() else roman


def is_word(key: str) -> bool:
    """Tell words and numbers from punctuation."""
    return key.isalnum() or any(map(str.isalnum, key))
