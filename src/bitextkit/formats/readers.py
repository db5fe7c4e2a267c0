"""Choosing the reader for a bitext or a sentence alignment."""

from dataclasses import replace

import numpy as np

from bitextkit.core.beads import Beads
from bitextkit.core.bitext import Bitext
from bitextkit.core.errors import BitextkitError, check_choice, counted
from bitextkit.core.result import PathLike
from bitextkit.formats.beads import parse_beads
from bitextkit.formats.files import extension, label, read_lines
from bitextkit.formats.joint import SEPARATOR, parse_joint
from bitextkit.formats.ladder import RUNG, parse_ladder
from bitextkit.formats.tsv import parse_tsv
from bitextkit.text.languages import language_tag

_BITEXT_FORMATS = ("joint", "tsv")
BEAD_FORMATS = ("beads", "ladder")


def _detect_format(lines: list[str], path: PathLike) -> str:
    if extension(path) in _BITEXT_FORMATS + BEAD_FORMATS:
        return extension(path)
    sample = [line for line in lines[:1000] if line.strip()]
    if sample and sample[0].lstrip().startswith("[") and "]:[" in sample[0].replace(" ", ""):
        return "beads"
    if sample and all(map(RUNG.fullmatch, sample)):
        return "ladder"
    return "joint" if sum((SEPARATOR in line) - ("\t" in line) for line in sample) >= 0 else "tsv"


def _parse_bitext(lines: list[str], path: PathLike, format: str | None) -> Bitext:
    format = format or ("joint" if _detect_format(lines, path) == "joint" else "tsv")
    check_choice(format, _BITEXT_FORMATS, "format for a bitext")
    if format == "joint":
        return Bitext.from_lines(*parse_joint(lines, label(path)))
    sources, targets, scores = parse_tsv(lines, label(path))
    return replace(Bitext.from_lines(sources, targets), scores=np.array(scores))


def _bitext(
    lines: list[str], path: PathLike, target_path: PathLike | None, format: str | None, encoding: str | None
) -> Bitext:
    if target_path is None:
        return _parse_bitext(lines, path, format)
    targets = read_lines(target_path, encoding)
    # An editor may have left blank lines at the end of one file.
    for longer, shorter in ((lines, targets), (targets, lines)):
        if shorter and not any(map(str.strip, longer[len(shorter) :])):
            shorter += [""] * (len(longer) - len(shorter))
    if len(lines) != len(targets):
        raise BitextkitError(
            f"{label(path)} has {counted(len(lines), 'line')} but {label(target_path)} has {len(targets):,}. "
            'They must match line by line; run "bitextkit sentences" first.'
        )
    return Bitext.from_lines(lines, targets)


def read_bitext(
    path: PathLike,
    target_path: PathLike | None = None,
    *,
    format: str | None = None,
    tokenized: bool = False,
    encoding: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
) -> Bitext:
    """Read one file of pairs (tab-separated, or `source ||| target`), or two files that match line by line."""
    bitext = _bitext(read_lines(path, encoding), path, target_path, format, encoding)
    return replace(
        bitext,
        tokenized=tokenized,
        source_language=language_tag(source_language),
        target_language=language_tag(target_language),
    )


def _parse_beads(lines: list[str], path: PathLike, format: str | None) -> Beads:
    format = format or ("ladder" if _detect_format(lines, path) == "ladder" else "beads")
    check_choice(format, BEAD_FORMATS, "format for a sentence alignment")
    return (parse_ladder if format == "ladder" else parse_beads)(lines, label(path))


def read_beads(path: PathLike, *, format: str | None = None, encoding: str | None = None) -> Beads:
    """Read a sentence alignment: beads, or a hunalign ladder."""
    return _parse_beads(read_lines(path, encoding), path, format)


def read_bitext_or_beads(
    path: PathLike, target_path: PathLike | None = None, *, format: str | None = None, encoding: str | None = None
) -> Bitext | Beads:
    lines = read_lines(path, encoding)
    if target_path is None and (format or _detect_format(lines, path)) in BEAD_FORMATS:
        return _parse_beads(lines, path, format)
    return _bitext(lines, path, target_path, format, encoding)
