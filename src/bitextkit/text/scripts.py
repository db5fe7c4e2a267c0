"""Character classes, as parts of regular expressions, for rules that depend on the script."""

import re

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30ff\uff66-\uff9f"
HANGUL = "\uac00-\ud7a3"
MYANMAR = "\u1000-\u109f"
THAI_AND_LAO = "\u0e00-\u0eff"
CJK_PUNCTUATION = "\u3001-\u303f\uff01-\uff65"

_WRITTEN_WITHOUT_BLANKS = re.compile(f"[{HAN}{KANA}{CJK_PUNCTUATION}]")


def joiner(before: str, after: str) -> str:
    """Return what goes between two pieces of running text: a blank, or nothing in Chinese and Japanese."""
    left, right = before.rstrip("”’")[-1:], after.lstrip("“‘")[:1]
    return "" if _WRITTEN_WITHOUT_BLANKS.match(left) and _WRITTEN_WITHOUT_BLANKS.match(right) else " "
