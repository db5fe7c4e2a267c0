"""Noticing Myanmar text in Zawgyi, a font encoding that uses Unicode's code points for other things."""

import re
from functools import cache
from typing import Any

from bitextkit.core.errors import warn
from bitextkit.text.scripts import MYANMAR

_MYANMAR = re.compile(f"[{MYANMAR}]")
_SAMPLE = 500


@cache
def _detector() -> Any:
    from myanmartools import ZawgyiDetector

    return ZawgyiDetector()


def warn_of_zawgyi(text: str, name: str) -> None:
    if text.isascii() or not (first := _MYANMAR.search(text)):
        return
    if _detector().get_zawgyi_probability(text[first.start() : first.start() + _SAMPLE]) > 0.95:
        warn(f"{name} seems to be in Zawgyi, so its words will be cut badly. Convert it to Unicode for better results.")
