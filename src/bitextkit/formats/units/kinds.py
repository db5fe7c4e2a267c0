"""What TMX, XLIFF 1.2 and XLIFF 2 call the kinds of inline code. Ours are TMX's."""

import re

_TMX_KINDS = frozenset(
    """bold color dulined font italic link scap strike ulined
    index date time fnote enote alt image pb lb cb inset""".split()
)
_SPANS_IN_XLIFF_1 = {"bold": "bold", "italic": "italic", "ulined": "underlined", "link": "link"}
_PLACEHOLDERS_IN_XLIFF_1 = {"image": "image", "pb": "pb", "lb": "lb"}
_IN_XLIFF_2 = {"bold": "xlf:b", "italic": "xlf:i", "ulined": "xlf:u", "lb": "xlf:lb", "pb": "xlf:pb"}
_FROM_XLIFF = {"underlined": "ulined", "other": "", **{name: kind for kind, name in _IN_XLIFF_2.items()}}
_NOT_IN_A_NAME = re.compile(r"[^\w.-]")


def kind_named(name: str) -> str:
    """Return the kind that any of the three formats has this name for."""
    if name in _FROM_XLIFF:
        return _FROM_XLIFF[name]
    if name.startswith(("x-", "x:")):
        return name[2:] if name[2:] in _TMX_KINDS else f"x-{name[2:]}"
    return name


def _free_name(kind: str) -> str:
    return _NOT_IN_A_NAME.sub("_", kind.removeprefix("x-")) or "_"


def xliff_1_type(kind: str, is_span: bool) -> str:
    """Return the attribute, with a blank before it."""
    names = _SPANS_IN_XLIFF_1 if is_span else _PLACEHOLDERS_IN_XLIFF_1
    name = names.get(kind) or f"x-{_free_name(kind)}"
    return f' ctype="{name}"' if kind else ""


def xliff_2_type(kind: str) -> str:
    """Return the attributes, each with a blank before it."""
    if kind in _IN_XLIFF_2:
        return f' type="fmt" subType="{_IN_XLIFF_2[kind]}"'
    if kind in ("link", "image", "fmt", "ui", "quote"):
        return f' type="{kind}"'
    return f' type="other" subType="x:{_free_name(kind)}"' if kind else ""
