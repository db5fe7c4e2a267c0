"""Which language each file of a tree is in, by the way that its path marks it.

A marker is a language's code or name: as a folder (sw/a.md), or in the file's name (a.sw.md, a_sw.md, sw-a.md,
a.html.sw, sw.md). Many codes are also words, as in how-to.md, so a marker must prove itself: most of its files have
a namesake without it, or with another. Files without a marker are in the language that has none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.formats import registry
from bitextkit.formats.io.reading import extension, stem
from bitextkit.text.languages import base_language, code_of_name, distance, known_code

_FOLDER = "/"
_WHOLE_NAME = ""
_SEPARATOR = re.compile(r"[._ -]")


class SiteFile(NamedTuple):
    path: str
    """From the root of the tree."""
    key: str
    """The path without its marker, which its translations share."""
    name: str
    """The path within its language's folder, if that lies at the root, and else the whole path."""


class _Marker(NamedTuple):
    tag: str
    style: str
    """What sets it off from the rest of the path."""
    parent: str
    """Where a folder lies."""


_Reading = tuple[_Marker, SiteFile]


@cache
def _tag(word: str, languages: tuple[str, ...]) -> str | None:
    asked_for = (code for code in languages if code.lower() == word.lower().replace("_", "-"))
    return next(asked_for, None) or known_code(word) or code_of_name(word)


def _readings(path: str, languages: tuple[str, ...]) -> Iterator[_Reading]:
    """Yield each marker that the path may have, the likeliest first."""
    *folders, name = path.split("/")
    for depth, folder in enumerate(folders):
        if tag := _tag(folder, languages):
            key = "/".join([*folders[:depth], *folders[depth + 1 :], name])
            yield _Marker(tag, _FOLDER, "/".join(folders[:depth])), SiteFile(path, key, path if depth else key)
    start = path.removesuffix(name)
    is_document = registry.by_extension(extension(name), "Document") is not None
    if not is_document and (tag := _tag(extension(name), languages)):
        yield _Marker(tag, ".", ""), SiteFile(path, f"{start}{stem(name)}", path)
    bare = stem(name)
    ending = name.removeprefix(bare)
    if tag := _tag(bare, languages):
        yield _Marker(tag, _WHOLE_NAME, ""), SiteFile(path, f"{start}document{ending}", path)
    cuts = list(_SEPARATOR.finditer(bare))
    for cut in cuts:
        if tag := _tag(bare[cut.end() :], languages):
            yield _Marker(tag, cut[0], ""), SiteFile(path, f"{start}{bare[: cut.start()]}{ending}", path)
    for cut in reversed(cuts):
        if tag := _tag(bare[: cut.start()], languages):
            yield _Marker(tag, f"{cut[0]} after", ""), SiteFile(path, f"{start}{bare[cut.end() :]}{ending}", path)


def _comparable(key: str) -> str:
    has_ending = registry.by_extension(extension(key), "Document") is not None
    return (stem(key) if has_ending else key).casefold()


def _is_asked_for(marker: _Marker, languages: Sequence[str]) -> bool:
    return any(distance(code, marker.tag) is not None for code in languages)


def _proven(readings: dict[str, list[_Reading]], holders: Counter[str], languages: Sequence[str]) -> set[_Marker]:
    has_namesake = defaultdict[_Marker, list[bool]](list)
    for of_path in readings.values():
        for marker, file in of_path:
            has_namesake[marker].append(holders[_comparable(file.key)] > 1)
    by_namesakes = {marker for marker, answers in has_namesake.items() if 2 * sum(answers) >= len(answers)}
    # Translations may have translated names, so a code that the user gave needs no proof where it could be no word.
    asked_for = {
        marker
        for marker in has_namesake
        if _is_asked_for(marker, languages) and (marker in by_namesakes or marker.style in (_FOLDER, "."))
    }
    # Other languages are marked as these are.
    manners = {(marker.style, marker.parent) for marker in asked_for}
    return asked_for | {
        marker
        for marker in has_namesake
        if (marker.style, marker.parent) in manners
        and (marker in by_namesakes or (marker.style in (_FOLDER, ".") and len(base_language(marker.tag)) == 2))
    }


def _marked(paths: Sequence[str], languages: Sequence[str]) -> dict[str, _Reading]:
    """Return the reading of each path that has a marker."""
    readings = {path: list(_readings(path, tuple(languages))) for path in paths}
    holders = Counter[str]()
    for path, of_path in readings.items():
        holders.update({_comparable(path), *(_comparable(file.key) for _, file in of_path)})
    proven = _proven(readings, holders, languages)

    def likelihood(reading: _Reading) -> tuple[bool, int]:
        marker, file = reading
        return (True, 0) if marker.style == _FOLDER else (False, holders[_comparable(file.key)])

    marked = {}
    for path, of_path in readings.items():
        if possible := [(marker, file) for marker, file in of_path if marker in proven]:
            marked[path] = max(possible, key=likelihood)
    # If sw/it/help.md translates it/help.md, then "it" is no language.
    translated = {_comparable(file.key) for marker, file in marked.values() if _is_asked_for(marker, languages)}
    return {
        path: (marker, file)
        for path, (marker, file) in marked.items()
        if _is_asked_for(marker, languages) or _comparable(path) not in translated
    }


def _strays(marked: dict[str, _Reading], originals: Sequence[SiteFile]) -> set[str]:
    """Beside a folder for its language, a file such as glossary.de.txt is no translation unless it has an original."""
    with_folders = {marker.tag for marker, _ in marked.values() if marker.style == _FOLDER}
    keys = {_comparable(file.key) for file in originals}
    return {
        path
        for path, (marker, file) in marked.items()
        if marker.style != _FOLDER and marker.tag in with_folders and _comparable(file.key) not in keys
    }


def _tags_for(code: str, tags: Sequence[str], languages: Sequence[str]) -> list[str]:
    """Return the tree's nearest tag to the user's code, unless it is nearer to another of theirs."""
    gaps = {
        tag: gap
        for tag in tags
        if (gap := distance(code, tag)) is not None
        and all(rival is None or gap <= rival for rival in (distance(other, tag) for other in languages))
    }
    nearest = [tag for tag, gap in gaps.items() if gap == min(gaps.values())]
    if any(distance(nearest[0], tag) is None for tag in nearest):
        raise BitextkitError(f"{code} could be {listed(nearest)}. Give one of these codes, or each of them.")
    return [tag for tag in gaps if tag in nearest or distance(nearest[0], tag) == 1]


class SortedFiles(NamedTuple):
    by_language: dict[str, list[SiteFile]]
    other_tags: list[str]
    """The tree's languages that were not asked for."""
    unmarked: list[str]
    """The files that are in no language's part of the tree."""


def sort_files(paths: Sequence[str], languages: Sequence[str]) -> SortedFiles:
    """`paths` lead from the root of the tree, with forward slashes."""
    marked = _marked(paths, languages)
    by_tag = defaultdict[str, list[SiteFile]](list)
    for marker, file in marked.values():
        by_tag[marker.tag].append(file)
    unmarked = [SiteFile(path, path, path) for path in paths if path not in marked]
    tags = {code: _tags_for(code, list(by_tag), languages) for code in languages}
    by_language = {code: [file for tag in tags[code] for file in by_tag[tag]] for code in languages}
    translations = [file for files in by_language.values() for file in files]
    without_marker = [code for code in languages if not by_language[code]]
    if without_marker:
        # Beside the originals lie pictures and style sheets, which have no translations.
        endings = {PurePosixPath(file.key).suffix.lower() for file in translations}
        keys = {_comparable(file.key) for file in translations}
        by_language[without_marker[0]] = [
            file
            for file in unmarked
            if PurePosixPath(file.path).suffix.lower() in endings
            or (
                registry.by_extension(extension(file.path), "Document")
                and (not endings or _comparable(file.key) in keys)
            )
        ]
    else:
        originals = by_language[languages[0]]
        lacking = {file.key for file in translations} - {file.key for file in originals}
        originals += [file for file in unmarked if file.key in lacking]
    strays = _strays(marked, by_language[languages[0]])
    taken = {file.path for files in by_language.values() for file in files}
    return SortedFiles(
        {code: sorted(file for file in files if file.path not in strays) for code, files in by_language.items()},
        sorted(by_tag.keys() - {tag for chosen in tags.values() for tag in chosen}),
        [*(file.path for file in unmarked if file.path not in taken), *sorted(strays & taken)],
    )
