"""Language codes."""

import re

from bitextkit.core.errors import BitextkitError

_WELL_FORMED = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")


def language_tag(code: str | None) -> str | None:
    """Return `code` as a BCP 47 tag. Any well-formed code will do, known to us or not."""
    if code is None:
        return None
    tag = code.replace("_", "-")
    if not _WELL_FORMED.fullmatch(tag):
        raise BitextkitError(f'"{code}" is not a language code. Use one such as en, fil or ur-PK, or leave it out.')
    return tag


def base_language(tag: str | None) -> str:
    return (tag or "").partition("-")[0].lower()
