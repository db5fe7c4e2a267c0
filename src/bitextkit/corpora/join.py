"""Reading several bitexts, in any formats, as one."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.bitexts.read import is_one_side, read_as_declared, read_bitext
from bitextkit.formats.io.reading import extension, label
from bitextkit.formats.sides import turned_round, with_languages
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.text.languages import choose_sides, common_tag, known_code, language_tag
from bitextkit.words.direction import runs_other_way

Input = PathLike | BitextLike
"""A bitext, a run's folder, a file of pairs, or one of two files that match line by line."""
Languages = Sequence[str | None]

_FEWEST_TO_JUDGE = 3  # Pairs.
_ENOUGH_TO_JUDGE_BY = 200


def file_of(path: PathLike) -> PathLike:
    """A run's folder stands for its corpus."""
    corpus = Path(path, "corpus.tmx")
    return corpus if Path(path).is_dir() and corpus.exists() else path


def grouped(inputs: Iterable[Input], encoding: str | None) -> list[Sequence[Input]]:
    """Put each file of lines together with the next, which is its other side."""
    groups: list[Sequence[Input]] = []
    rest = iter(inputs)
    for given in rest:
        if not isinstance(given, str | os.PathLike) or not is_one_side(given, encoding):
            groups.append([given])
            continue
        other = next(rest, None)
        if not isinstance(other, str | os.PathLike) or not is_one_side(other, encoding):
            raise BitextkitError(
                f"{label(given)} has no pairs, only lines. Give the file of its other side right after it."
            )
        groups.append([given, other])
    return groups


def _line_files(source: PathLike, target: PathLike, encoding: str | None) -> Bitext:
    """Names such as corpus.en and corpus.fil say the languages."""
    lines = read_bitext(source, target, encoding=encoding)
    codes = [known_code(extension(path)) for path in (source, target)]
    if all(codes) and codes[0] != codes[1]:
        return replace(lines, source_language=codes[0], target_language=codes[1])
    return lines


def parts_of(group: Sequence[Input], languages: Languages, encoding: str | None) -> Iterator[Bitext]:
    """Yield one bitext in parts. The `languages` choose among those that it names."""
    match group:
        case [str() | os.PathLike() as source, str() | os.PathLike() as target]:
            lines = _line_files(source, target, encoding)
            if choose_sides([lines.source_language, lines.target_language], languages) is None:
                lines = replace(lines, source_language=None, target_language=None)  # A name is only a hint.
            yield lines
        case [str() | os.PathLike() as path]:
            yield from read_as_declared(file_of(path), languages, encoding)
        case [pairs]:
            yield as_bitext(pairs)  # type: ignore[arg-type]


class _Joiner:
    """Makes each bitext run the way of the first: by its codes where both have some, and else by its words."""

    def __init__(self, wanted: Languages) -> None:
        self._wanted = wanted
        self.languages = list(wanted)
        self.tokenized = True
        self._sample = Bitext.from_lines([], [])

    def _by_codes(self, part: Bitext, name: str) -> bool | None:
        """Return whether the codes say that the part runs the other way, or None if they do not tell."""
        offered = [part.source_language, part.target_language]
        if not any(offered) or not any(self.languages):
            return None
        for is_reversed in (False, True):
            sides = zip(self.languages, offered[::-1] if is_reversed else offered, strict=True)
            if all(not (known and code) or common_tag([known, code]) for known, code in sides):
                return is_reversed
        first, later = ("-".join(code or "?" for code in codes) for codes in (self.languages, offered))
        raise BitextkitError(f"{name} is {later}, but the text before it is {first}. Join one language pair at a time.")

    def _is_reversed(self, part: Bitext, name: str) -> bool:
        by_codes = self._by_codes(part, name)
        if by_codes is not None:
            return by_codes
        if min(len(self._sample), len(part)) < _FEWEST_TO_JUDGE:
            return False
        if by_words := runs_other_way(self._sample, part):
            logging.getLogger("bitextkit").info(f"{name} runs the other way round, so it is turned round.")
        return by_words

    def _note(self, part: Bitext) -> None:
        for side, code in enumerate((part.source_language, part.target_language)):
            known = self.languages[side]
            self.languages[side] = common_tag([known, code]) if known and code else known or code
        self.tokenized &= part.tokenized
        if len(self._sample) < min(len(part), _ENOUGH_TO_JUDGE_BY):
            self._sample = part

    def parts(self, group: Sequence[Input], encoding: str | None) -> Iterator[Bitext]:
        name = label(group[0]) if isinstance(group[0], str | os.PathLike) else "A bitext"
        is_reversed = None
        for part in parts_of(group, self._wanted, encoding):
            if part.source_language or part.target_language:
                part = with_languages(part, self._wanted, name)
            if is_reversed is None:
                is_reversed = self._is_reversed(part, name)
            if is_reversed:
                part = turned_round(part)
            self._note(part)
            yield part


def join_bitexts(groups: Iterable[Sequence[Input]], languages: Languages, encoding: str | None = None) -> Bitext:
    """Each group is one bitext, or two files of lines. One part of one of them is in memory at a time."""
    joiner = _Joiner(list(map(language_tag, languages)))
    joined = Bitext.from_parts(part for group in groups for part in joiner.parts(group, encoding))
    source_language, target_language = joiner.languages
    return replace(joined, source_language=source_language, target_language=target_language, tokenized=joiner.tokenized)
