"""Writing a result in the format that the user or the file's name asks for."""

import glob
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.formats import registry
from bitextkit.formats.io.reading import STANDARD_STREAM, extension, label, stem
from bitextkit.formats.io.writing import line_bytes, open_output_folder, write_files, write_parts
from bitextkit.formats.registry import Format
from bitextkit.results.bitext import Bitext
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.links import Links, ShardedLinks
from bitextkit.results.phrase_table import PhraseTable
from bitextkit.sharding.map import map_unrecorded
from bitextkit.sharding.resources import resources
from bitextkit.sharding.sharded_result import InShards
from bitextkit.sharding.spill import Lazy
from bitextkit.text.languages import known_code

Lines = Iterable[str | memoryview]
# Any lines of text may go under these names.
_PLAIN_EXTENSIONS = ("txt", "tsv")


def _formats_for(kind: type) -> dict[str, Format]:
    for base in kind.__mro__:
        if formats := registry.writers(base.__name__):
            return formats
    raise BitextkitError(f"There is no file format for a {kind.__name__}.")


def _promises_a_format(ending: str) -> bool:
    taken = any(ending in format.extensions.split() for format in registry.FORMATS)
    foreign = ending in registry.FOREIGN_DATA or ending in registry.FOREIGN_DOCUMENTS
    return foreign or (taken and ending not in _PLAIN_EXTENSIONS)


def choose_format(kind: type, path: PathLike, format: str | None = None) -> str:
    """Return `format`, else the one that the file's name implies, else the default for this kind of result."""
    formats = _formats_for(kind)
    if format:
        check_choice(format, formats, "format for this output")
        return format
    ending = extension(path)
    for name, row in formats.items():
        if ending in row.extensions.split()[:1] or (ending == name and not row.endings):
            return name
    if _promises_a_format(ending):
        raise BitextkitError(
            f'Cannot write {label(path)}: "{ending}" is not a known format for this output. '
            f"Choose from: {', '.join(formats)}. Change the name, or give the format with --to."
        )
    return next(iter(formats))


def _files_by_language(start: str, languages: Sequence[str | None] | None) -> list[PathLike]:
    if languages is None:
        begun = Path(start).parent.glob(f"{glob.escape(Path(start).name)}.*")
        existing = [file for file in begun if file.stem == Path(start).name and known_code(file.suffix[1:])]
        return [f"{start}.und", *existing]
    if not all(languages) or str(languages[0]).lower() == str(languages[1]).lower():
        raise BitextkitError(
            "The format moses names its two files by their languages. Give two codes with --source-lang and "
            "--target-lang, or use --to lines."
        )
    return [f"{start}.{language}" for language in languages]


def files_for(kind: type, path: PathLike, format: str, languages: Sequence[str | None] | None = None) -> list[PathLike]:
    """Return the files that writing to `path` makes; or while the `languages` are not known, may replace."""
    endings = _formats_for(kind)[format].endings
    if not endings:
        return [path]
    if path == STANDARD_STREAM:
        raise BitextkitError(f"The format {format} is several files. Give the start of their names with -o.")
    if endings == registry.LANGUAGE_ENDINGS:
        return _files_by_language(str(path), languages)
    start = str(Path(path, "lex") if issubclass(kind, Lexicon) and Path(path).is_dir() else path)
    return [start.removesuffix(".xml") + ending if ending else path for ending in endings]


def _lines_of_part(part: Any, format: Format, items_before: int) -> Lines:
    assert format.writer
    return format.writer(part, items_before) if format.numbered else format.writer(part)


def _lines_of_parts(parts: Iterable[Any], format: Format) -> Iterator[Lines]:
    items_before = 0
    for part in parts:
        yield _lines_of_part(part, format, items_before)
        items_before += len(part)


def _bytes_of_shard(format: Format, shard: tuple[int, Lazy[Any]]) -> Array:
    items_before, load = shard
    return np.frombuffer(b"".join(line_bytes(_lines_of_part(load(), format, items_before))), np.uint8)


def _formatted_by_workers(result: InShards, format: Format) -> Lines:
    for load in map_unrecorded(partial(_bytes_of_shard, format), result.numbered_shards(), "Writing"):
        yield load().data


def both_lexical_tables(lexicon: Lexicon, _paths: Sequence[PathLike]) -> list[Lines]:
    formats = _formats_for(Lexicon)
    return [next(_lines_of_parts([lexicon], formats[name])) for name in ("f2e", "e2f")]


def _languages_of(result: object) -> Sequence[str | None] | None:
    return (result.source_language, result.target_language) if isinstance(result, Bitext) else None


def _contents(result: object, path: PathLike, format: str | None) -> Iterator[tuple[PathLike, Lines]]:
    if type(result) is PhraseTable and len(result.sides) > 2:
        format = format or "anymalign"
    kind = type(result)
    row = _formats_for(kind)[choose_format(kind, path, format)]
    files = files_for(kind, path, row.name, _languages_of(result))
    if row.endings and row.writer:
        contents = row.writer(result, files)
    elif isinstance(result, ShardedLinks) and resources().executor:
        contents = [_formatted_by_workers(result, row)]
    else:
        parts = (shard() for shard in result.shards()) if isinstance(result, InShards) else [result]
        contents = [chain.from_iterable(_lines_of_parts(parts, row))]
    return zip(files, contents, strict=True)


def write(result: object, path: PathLike, format: str | None = None) -> None:
    write_files(_contents(result, path, format))


def write_together(results: Iterable[tuple[object, PathLike]], format: str | None = None) -> None:
    """Write several results, each to its path. No file appears until all are whole."""
    write_files(chain.from_iterable(_contents(result, path, format) for result, path in results))


def write_stream(parts: Iterable[Links], path: PathLike, format: str) -> None:
    """Each part is passed on as soon as it is written."""
    write_parts(path, _lines_of_parts(parts, _formats_for(Links)[format]))


def write_by_document(bitext: Bitext, folder: PathLike, format: str, inputs: Iterable[PathLike] = ()) -> None:
    """Write `<source stem>.<format>` for each pair. Sources that share a stem keep their whole names."""
    names = [pair.source.name for pair in bitext.documents]
    stem_counts = Counter(map(stem, names))
    files = [f"{stem(name) if stem_counts[stem(name)] == 1 else name}.{format}" for name in names]
    paths = (path for file in files for path in files_for(Bitext, Path(folder, file), format, _languages_of(bitext)))
    outputs = {Path(path).resolve() for path in paths}
    if clashes := outputs & {Path(path).resolve() for path in inputs}:
        raise BitextkitError(f"{min(clashes)} is also an input. Write to another folder.")
    with open_output_folder(folder) as draft:
        for file, part in zip(files, bitext.by_document(), strict=True):
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            write(part, draft / file, format)
