"""Myanmar text in Zawgyi, a font encoding that uses Unicode's code points for other things."""

import re
from functools import cache, lru_cache
from itertools import filterfalse
from typing import Any

from bitextkit.core.errors import counted, warn
from bitextkit.text.scripts import MYANMAR

_RUN = re.compile(f"[{MYANMAR}]+")
_LEAD_BYTE = 0xE1  # Of Myanmar letters in UTF-8. Looking for it is much quicker than `_RUN`.
_SAMPLED_TEXTS = 100
_SAMPLED_LETTERS = 300
_SURE = 0.95
_FEWEST_LETTERS = 10
# Zawgyi types the vowel E and the medial RA before their consonant, and has its asat where Unicode has its stacker.
_OUT_OF_ORDER = re.compile(
    "[\u1031\u103b](?<![\u1000-\u102a\u103b-\u103f\u104e\u105a-\u109f].)|\u1039(?![\u1000-\u1021\u105a-\u105d])"
)
_TO_KEEP = "To keep it as it is, use --encoding utf-8."


@cache
def _detector() -> Any:
    from myanmartools import ZawgyiDetector

    return ZawgyiDetector()


def _probability(text: str) -> float:
    first = _RUN.search(text)
    return _detector().get_zawgyi_probability(text[first.start() : first.start() + _SAMPLED_LETTERS]) if first else 0


@lru_cache(1 << 16)
def _converted(run: str) -> str:
    from para.convert import zg_to_unicode

    return zg_to_unicode(run, force=True)


def _to_unicode(text: str) -> str:
    return _RUN.sub(lambda run: _converted(run[0]), text)


def _is_stray_zawgyi(text: str) -> bool:
    """Among Unicode, the detector alone is too slow and errs too often. So converting must also mend the spelling."""
    faults = len(_OUT_OF_ORDER.findall(text))
    return (
        faults > 0
        and sum(map(len, _RUN.findall(text))) >= _FEWEST_LETTERS
        and _probability(text) > _SURE
        and 2 * len(_OUT_OF_ORDER.findall(_to_unicode(text))) < faults
    )


def _with_strays_converted(texts: list[str], name: str) -> list[str]:
    strays = {number for number, text in enumerate(texts) if _is_stray_zawgyi(text)}
    if not strays:
        return texts
    warn(f"{name} has {counted(len(strays), 'line')} in Zawgyi, now converted to Unicode. {_TO_KEEP}")
    return [_to_unicode(text) if number in strays else text for number, text in enumerate(texts)]


def in_unicode(texts: list[str], name: str, seen: bool = False) -> list[str]:
    """Convert the texts that are in Zawgyi. Converting Unicode would damage it, so each is judged by itself.

    `seen` says that an earlier part of the file held Zawgyi.
    """
    if not any(_LEAD_BYTE in text.encode(errors="ignore") for text in filterfalse(str.isascii, texts)):
        return texts
    myanmar = list(filter(_RUN.search, texts))
    sample = myanmar[:: len(myanmar) // _SAMPLED_TEXTS + 1]
    sure = [text for text in sample if _probability(text) > _SURE]
    # The detector errs on single words, and on the other languages of this script now and then.
    share = sum(map(len, sure)) / (sum(map(len, sample)) + 1)
    evidence = " ".join(sure)
    is_plain = seen or (sum(map(len, _RUN.findall(evidence))) >= _FEWEST_LETTERS and _probability(evidence) >= _SURE)
    if share < 0.1 or not is_plain:
        return _with_strays_converted(texts, name)
    if not seen:
        warn(f"{name} is in Zawgyi, and was converted to Unicode. {_TO_KEEP}")
    least = 1 - _SURE if share > 0.9 else _SURE
    return [_to_unicode(text) if _probability(text) > least else text for text in texts]
