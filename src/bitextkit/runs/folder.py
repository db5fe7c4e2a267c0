"""The files of a run folder: which they are, whether they may be replaced, and reading the alignment back."""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, check_version, listed
from bitextkit.core.paths import PathLike, real_places
from bitextkit.core.threads import parallel_map
from bitextkit.core.version import __version__
from bitextkit.formats.alignments.review_json import read_review
from bitextkit.formats.alignments.review_rows import bitext_to_review
from bitextkit.formats.bitexts.read import read_bitext
from bitextkit.formats.io.reading import read_lines
from bitextkit.formats.io.writing import open_output_folder, write_lines
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document
from bitextkit.results.review import Review

_KIND = "bitextkit run"
_VERSION = 2
MANIFEST = "run.json"
UNPLACED = "unplaced.json"
"""A review file of the corrections whose text is not in the documents. Most runs have none."""
FILES = {
    "corpus.tsv": "The pairs that are probably right: source, target, score.",
    "corpus.tmx": "The same pairs as a translation memory.",
    "leftover.tsv": "All other text: source, target, score, reason, source document, target document.",
    "alignment.json": "Every bead in its place, with any corrections, for bitextkit review.",
    "links.jsonl": "Tokens, offsets and word links, a line for each line of corpus.tsv.",
    "glossary.tsv": "Terms: source, target, score, count, inconsistent translations, variants, example.",
    "lexicon.tsv": "Word pairs: source, target, the share each way, count.",
    "words.model": "The word model, for bitextkit words --model.",
    "report.html": "What was read, aligned and left over.",
    MANIFEST: "The folder's format, and a checksum of each file.",
}
_NOT_IN_VERSION_1 = (UNPLACED, "glossary.tsv")
_FINISHED = ".bitextkit-finished"
"""Holds a run's files from when all are whole until all are in their places."""
_COPYING_SECONDS = 2  # The files of a folder that was copied are not quite of one age.


def run_files(folder: PathLike) -> list[Path]:
    """Return what lies in `folder` under a name that a run writes."""
    paths = [Path(folder, name) for name in (*FILES, UNPLACED)]
    return [path for path in paths if os.path.lexists(path)]


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """Return None if no run wrote this folder."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != _KIND:
            return None
        check_version(str(folder), int(manifest["version"]), _VERSION)
        return manifest | {"version": int(manifest["version"]), "sha256": dict(manifest.get("sha256", {}))}
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def origins_of(documents: Iterable[Document], folder: Path) -> list[str]:
    """Return a short hash of where each document lies, by which it is known again. The folder is passed on."""

    @cache
    def seen_from_folder(parent: str) -> str:
        with suppress(ValueError):  # Another drive.
            parent = os.path.relpath(parent, folder.resolve())
        return Path(parent, "x").as_posix().removesuffix("x")

    places = (seen_from_folder(parent) + name for parent, name in real_places(document.path for document in documents))
    return [hashlib.sha256(os.fsencode(place)).hexdigest()[:8] for place in places]


def write_manifest(folder: Path, **fields: object) -> None:
    """The folder's other files must be finished."""
    paths = run_files(folder)
    checksums = dict(zip((path.name for path in paths), parallel_map(_checksum, paths), strict=True))
    manifest = {"format": _KIND, "version": _VERSION, "bitextkit": __version__, **fields, "sha256": checksums}
    write_lines(folder / MANIFEST, [json.dumps(manifest, indent=2)])


def holds_corrections(folder: Path) -> bool:
    """Whether the folder's alignment.json has any of a person's work. Version 1 kept only edited text."""
    manifest = read_manifest(folder)
    alignment = folder / "alignment.json"
    if manifest is None or not alignment.is_file():
        return False
    if manifest["version"] > 1:
        return bool(manifest.get("corrected_rows"))
    with alignment.open("rb") as lines:
        return any(b',"original":' in line for line in lines)


def _is_as_written(path: Path, manifest: dict[str, Any]) -> bool:
    if path.name == MANIFEST:
        return True
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    if manifest["version"] > 1:
        return manifest["sha256"].get(path.name) == _checksum(path)
    # Version 1 has no checksums, but its manifest was written last.
    written = path.with_name(MANIFEST).stat().st_mtime
    return path.name not in _NOT_IN_VERSION_1 and path.stat().st_mtime <= written + _COPYING_SECONDS


def check_replaceable(folder: Path, but: Collection[str] = ()) -> None:
    """Refuse a folder in which a run would replace or delete anything but an earlier run's untouched files."""
    paths = [path for path in run_files(folder) if path.name not in but]
    manifest = read_manifest(folder)
    if paths and manifest is None:
        raise BitextkitError(
            f"{folder} holds {listed([path.name for path in paths])}, which no run wrote and this one would replace. "
            "Write to another folder."
        )
    changed = [path.name for path in paths if manifest and not _is_as_written(path, manifest)]
    if changed:
        raise BitextkitError(
            f"In {folder}, {listed(changed)} changed after the last run, and this one would replace that work. "
            "Move or rename what you changed, or write to another folder."
        )


def finish_publishing(folder: Path) -> None:
    """Move a finished run's files into their places, from wherever a kill stopped that. The manifest goes last."""
    finished = folder / _FINISHED
    manifest = read_manifest(finished)
    if manifest is not None:
        waiting = sorted(run_files(finished), key=lambda path: path.name == MANIFEST)
        check_replaceable(folder, but=manifest["sha256"].keys() - {path.name for path in waiting})
        for path in run_files(folder):
            if path.name not in (MANIFEST, *manifest["sha256"]):  # The last run's model would pass for this one's.
                path.unlink()
        for path in waiting:
            if (folder / path.name).is_file():
                shutil.copymode(folder / path.name, path)
            path.replace(folder / path.name)
    with suppress(FileNotFoundError):
        finished.rmdir()


@contextmanager
def publishing(folder: Path, work: Path) -> Iterator[Path]:
    """Give a draft for a run's files. One rename commits them all, so the next run finds the old ones or the new."""
    with open_output_folder(folder / _FINISHED, work) as draft:
        yield draft
        check_replaceable(folder)  # A long run leaves time to edit the files of the last one.
    finish_publishing(folder)


def read_run(folder: PathLike) -> Review:
    """Read every bead of a run, also those that were left over, with the corrections that it was given."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    if manifest is None:
        raise BitextkitError(f'{folder} is not a folder that "bitextkit run" wrote. Give one, or a file.')
    if "languages" in manifest:
        first, second, *_ = manifest["languages"]
        raise BitextkitError(
            f"{folder} holds a run for each language. Give one, such as {folder / f'{first}-{second}'}."
        )
    if manifest["version"] > 1 or (folder / "alignment.json").exists():
        return read_review(folder / "alignment.json", encoding="utf-8")
    return _from_corpus_and_leftovers(folder)


def _from_corpus_and_leftovers(folder: Path) -> Review:
    """Stored runs without alignment.json do not say where their leftovers stood, so these come last."""
    corpus = read_bitext(folder / "corpus.tmx", encoding="utf-8")
    rows = list(corpus.scored_texts())
    for line in read_lines(folder / "leftover.tsv", "utf-8"):
        source, target, score, *_ = line.split("\t")
        rows.append((source, target, float(score)))
    bitext = Bitext.from_lines([source for source, _, _ in rows], [target for _, target, _ in rows])
    bitext.scores[:] = [score for _, _, score in rows]
    return replace(bitext_to_review(bitext), languages=(corpus.source_language, corpus.target_language))
