"""Language codes and names, and which of a file's languages a user's code means. The facts are CLDR's."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, listed

_WELL_FORMED = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")
_SUBTAGS = re.compile(r"([a-z]+)(?:-([a-z]{4})\b)?(?:-([a-z]{2}|\d{3})\b)?")
_NO_LANGUAGES = ("root", "und", "mul", "zxx")
# Names that people write, and that CLDR's English ones lack.
_MORE_NAMES = {
    "bengali": "bn", "bikolano": "bik", "binisaya": "ceb", "bisaya": "ceb", "deutsch": "de", "español": "es",
    "farsi": "fa", "français": "fr", "ilocano": "ilo", "ilokano": "ilo", "ilonggo": "hil", "italiano": "it",
    "kapampangan": "pam", "mandarin": "zh", "myanmar": "my", "nederlands": "nl", "português": "pt", "tagalog": "tl",
    "русский": "ru", "اردو": "ur", "العربية": "ar", "हिन्दी": "hi", "မြန်မာ": "my", "中文": "zh", "日本語": "ja",
}  # fmt: skip


def language_tag(code: str | None) -> str | None:
    """Return `code` as a BCP 47 tag. Any well-formed code will do, known to us or not."""
    if code is None:
        return None
    tag = code.replace("_", "-")
    if not _WELL_FORMED.fullmatch(tag):
        raise BitextkitError(f'"{code}" is not a language code. Use one such as en, fil or ur-PK, or leave it out.')
    return tag


def tag_or_none(code: str | None) -> str | None:
    """Return a code that a file gives as a tag, unless it is none or stands for an unknown language."""
    tag = (code or "").strip().replace("_", "-")
    return tag if _WELL_FORMED.fullmatch(tag) and base_language(tag) not in (*_NO_LANGUAGES, "x") else None


def base_language(tag: str | None) -> str:
    return (tag or "").partition("-")[0].lower()


class _Variety(NamedTuple):
    """What a tag says. A part that it leaves open is empty."""

    language: str
    script: str
    region: str


def _usual_script(language: str, region: str = "") -> str:
    from babel.core import get_global

    likely = get_global("likely_subtags")
    full_tag = likely.get(f"{language}_{region}") or likely.get(language)
    return str(full_tag.split("_")[1]) if full_tag else ""


@cache
def _variety(tag: str) -> _Variety:
    """Codes for one language, such as tl, tgl and fil, become one. A region implies its script."""
    from babel.core import get_global

    subtags = _SUBTAGS.match(tag.lower())
    language, script, region = subtags.groups("") if subtags else (tag, "", "")
    language = get_global("language_aliases").get(language, language).partition("_")[0]
    language = "no" if language == "nb" else language
    implied_script = _usual_script(language, region.upper()) if region else ""
    return _Variety(language, script.title() or implied_script, region.upper())


@cache
def _english_names() -> dict[str, dict[str, str]]:
    """Return the codes of languages, scripts and regions by their names in lower case."""
    from babel import Locale

    english = Locale("en")
    tables = {"languages": english.languages, "scripts": english.scripts, "regions": english.territories}
    codes = {
        kind: {name.casefold(): code.replace("_", "-") for code, name in names.items() if code not in _NO_LANGUAGES}
        for kind, names in tables.items()
    }
    codes["languages"] |= _MORE_NAMES
    codes["regions"] |= {"us": "US", "uk": "GB"}
    return codes


def known_code(text: str) -> str | None:
    """Return `text` as a tag, if it is the code of a language that has a name, with at most a script and a region."""
    tag = tag_or_none(text)
    subtags = _SUBTAGS.fullmatch(tag.lower()) if tag else None
    if not tag or not subtags or len(subtags[1]) > 3:
        return None
    names = _english_names()
    variety = _variety(tag)
    parts = {"languages": variety.language, "scripts": (subtags[2] or "").title(), "regions": variety.region}
    if any(part and part not in names[kind].values() for kind, part in parts.items()):
        return None
    return "-".join(filter(None, (subtags[1], parts["scripts"], variety.region)))


def code_of_name(name: str) -> str | None:
    """Return the tag for a name such as "Cebuano", "Chinese (Traditional)" or "English (en-GB)"."""
    names = _english_names()
    language, _, detail = (part.strip(" )") for part in name.casefold().partition("("))
    code = names["languages"].get(language)
    if not code or not detail:
        return code
    if subtag := names["scripts"].get(detail) or names["regions"].get(detail):
        return f"{code}-{subtag}"
    fuller_code = known_code(detail)
    return fuller_code if fuller_code and distance(code, fuller_code) is not None else code


def distance(wanted: str, offered: str | None) -> int | None:
    """How far a file's tag is from the user's: 0 if it is the same, and None if it contradicts it."""
    if offered is None:
        return None
    if wanted.lower() == offered.lower():
        return 0
    parts = list(zip(_variety(wanted), _variety(offered), strict=True))
    if any(first and second and first != second for first, second in parts):
        return None
    return 1 + sum(first != second for first, second in parts)


def common_tag(tags: Collection[str]) -> str | None:
    """Return a tag that is true of all these, if they are one language in one script: en for en-US and en-GB."""
    first = next(iter(tags))
    if len({tag.lower() for tag in tags}) == 1:
        return first
    varieties = {_variety(tag) for tag in tags}
    written = {(language, script or _usual_script(language)) for language, script, _ in varieties}
    if len(written) > 1:
        return None
    ((language, script),) = written
    if len(varieties) == 1:
        return first
    return language if script == _usual_script(language) else f"{language}-{script}"


def choose_sides(
    offered: Sequence[str | None], wanted: Sequence[str | None], usual_source: int | None = None
) -> tuple[int, int] | None:
    """Return the positions of the source and the target among a file's texts, or None if that is not clear.

    `offered` has the language of each text, and `wanted` the user's two; None is unknown. A text is never given a
    language that contradicts its own. Where the user's codes leave it open, the source is `usual_source` or the first.
    """
    chosen: list[int | None] = [None, None]
    matches = sorted(
        (gap, position != side, side, position)
        for side, code in enumerate(wanted)
        for position, tag in enumerate(offered)
        if code and (gap := distance(code, tag)) is not None
    )
    for gap, _, side, position in matches:
        if chosen[side] is not None or position in chosen:
            continue
        equals = [rival for far, _, same, rival in matches if (far, same) == (gap, side) and rival not in chosen]
        if len(equals) > 1 and len(offered) > 2:
            return None
        chosen[side] = position
    if chosen[0] is None and not wanted[0] and usual_source not in chosen:
        chosen[0] = usual_source
    # A side whose language was named but not found can only be a text of unknown language.
    open_sides = sorted((side for side in (0, 1) if chosen[side] is None), key=lambda side: not wanted[side])
    for count, side in enumerate(open_sides):
        free = [position for position in range(len(offered)) if position not in chosen]
        fitting = [position for position in free if not wanted[side] or offered[position] is None]
        if not fitting or len(fitting) > len(open_sides) - count:
            return None
        chosen[side] = side if side in fitting else fitting[0]
    source, target = chosen
    assert source is not None and target is not None
    return source, target


def unclear_languages(name: str, offered: Sequence[str | None], wanted: Sequence[str | None]) -> BitextkitError:
    """Return the error for a file in which `choose_sides` found no two sides."""
    absent = [code for code in wanted if code and all(distance(code, tag) is None for tag in offered)]
    lack = f", and not {' or '.join(absent)}" if absent else ""
    return BitextkitError(
        f"{name} has the languages {listed(list(dict.fromkeys(filter(None, offered))))}{lack}. "
        "Choose two of them with --source-lang and --target-lang."
    )
