"""Language codes and names."""

import re

from bitextkit.core.errors import BitextkitError

_WELL_FORMED = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")
_REGIONAL = re.compile(r"[a-z]{2,3}[_-](us|gb|ph|mm|pk|in|fr|de|es|mx|br|pt|cn|tw|jp|ru|it|ca)")
_SUFFIX = re.compile(r"_(text|sentences?|translation|\(.*\))$")
_CODES = frozenset(
    """en eng fil tl tgl ceb mya ur urd fr fra deu spa zh zho jpn ru rus ko kor ar ara nl pl cs sv fi hu ro bg tr
    th""".split()
)
_NAMES = frozenset(
    """amharic arabic bengali bikol bisaya bulgarian burmese catalan cebuano chinese croatian czech danish dutch english
    estonian filipino finnish french german greek gujarati hausa hebrew hiligaynon hindi hungarian icelandic ilocano
    indonesian italian japanese kapampangan khmer korean lao malay malayalam marathi myanmar nepali norwegian pashto
    persian polish portuguese punjabi romanian russian serbian sindhi sinhala slovak somali spanish swahili swedish
    tagalog tamil telugu thai turkish ukrainian urdu vietnamese waray yoruba zulu""".split()
)


def language_tag(code: str | None) -> str | None:
    """Return `code` as a BCP 47 tag. Any well-formed code will do, known to us or not."""
    if code is None:
        return None
    tag = code.replace("_", "-")
    if not _WELL_FORMED.fullmatch(tag):
        raise BitextkitError(f'"{code}" is not a language code. Use one such as en, fil or ur-PK, or leave it out.')
    return tag


def tag_or_none(code: str | None) -> str | None:
    """Return a code that a file gives as a tag, if it is one."""
    return tag if _WELL_FORMED.fullmatch(tag := (code or "").replace("_", "-")) else None


def names_a_language(heading: str) -> bool:
    """Whether a heading in lower case is a language's English name, or a code that is no common word."""
    return bool(_REGIONAL.fullmatch(heading)) or heading in _CODES or _SUFFIX.sub("", heading) in _NAMES


def base_language(tag: str | None) -> str:
    return (tag or "").partition("-")[0].lower()
