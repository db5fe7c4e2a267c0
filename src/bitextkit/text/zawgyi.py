"""Myanmar text in Zawgyi, a font encoding that uses Unicode's code points for other things."""

import re
from functools import cache, lru_cache
from itertools import filterfalse
from typing import Any

from bitextkit.core.errors import warn
from bitextkit.text.scripts import MYANMAR

_RUN = re.compile(f"[{MYANMAR}]+")
_LEAD_BYTE = 0xE1  # Of Myanmar letters in UTF-8. Looking for it is much quicker than `_RUN`.
_SAMPLED_TEXTS, _SAMPLED_LETTERS = 100, 300
_SURE, _FEWEST_LETTERS = 0.95, 10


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


def in_unicode(texts: list[str], name: str, seen: bool = False) -> list[str]:
    """Convert the texts that are in Zawgyi. Converting Unicode would damage it, so each is judged by itself.

    `seen` says that an earlier part of the file was Zawgyi.
    """
    if not any(_LEAD_BYTE in text.encode(errors="ignore") for text in filterfalse(str.isascii, texts)):
        return texts
    myanmar = list(filter(_RUN.search, texts))
    sample = myanmar[:: len(myanmar) // _SAMPLED_TEXTS + 1]
    sure = [text for text in sample if _probability(text) > _SURE]
    # The detector errs on single words, and on the other languages of this script now and then.
    share = sum(map(len, sure)) / (sum(map(len, sample)) + 1)
    evidence = " ".join(sure)
    if not seen:
        if share < 0.1 or sum(map(len, _RUN.findall(evidence))) < _FEWEST_LETTERS or _probability(evidence) < _SURE:
            return texts
        warn(f"{name} is in Zawgyi, and was converted to Unicode. To keep it as it is, use --encoding utf-8.")
    least = 1 - _SURE if share > 0.9 else _SURE
    return [_RUN.sub(lambda run: _converted(run[0]), text) if _probability(text) > least else text for text in texts]
