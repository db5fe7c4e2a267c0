"""Joining bitexts into one corpus without repeats."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import BitextkitError, checked_keywords, collecting_warnings, counted, warn
from bitextkit.core.paths import PathLike
from bitextkit.corpora.join import Input, Languages, grouped, join_bitexts, parts_of
from bitextkit.corpora.split import LEFT_OUT, PARTS, shares_a_side, split_by_document
from bitextkit.filtering.repeats import is_repeat, pair_hashes, text_hashes
from bitextkit.formats import registry
from bitextkit.formats.bitexts.read import is_one_side
from bitextkit.formats.io.reading import STANDARD_STREAM, read_text_blocks, stem
from bitextkit.formats.write import choose_format, write_together
from bitextkit.results.bitext import Bitext

_TOLERATED_RATIO = 2


def split_paths(path: PathLike, format: str) -> list[str]:
    """Return where train, dev and test go: corpus.tsv gives corpus.train.tsv, and a folder gives train.tsv in it."""
    path = os.fspath(path)
    if path == STANDARD_STREAM:
        raise BitextkitError("Train, dev and test are three files. Give a folder, or a name like corpus.tsv, with -o.")
    row = registry.writers("Bitext")[format]
    usual_ending = "".join(f".{name}" for name in row.extensions.split()[:1])
    if path.endswith(("/", os.sep)) or Path(path).is_dir():
        return [str(Path(path, part + usual_ending)) for part in PARTS]
    start = stem(path) if usual_ending else path
    ending = Path(path).name.removeprefix(Path(start).name) or usual_ending
    return [f"{start}.{part}{ending}" for part in PARTS]


@dataclass(frozen=True, repr=False)
class Merged:
    """What `merge_bitexts` kept, and how many pairs it left out for each reason."""

    corpus: Bitext
    """The pairs that were kept; after a split, those for training."""
    dev: Bitext | None
    test: Bitext | None
    left_out: dict[str, int]

    def write(self, path: PathLike, format: str | None = None) -> None:
        """After a split, write three files: into a folder, or beside `path` with .train, .dev and .test in the name."""
        if self.dev is None or self.test is None:
            self.corpus.write(path, format)
            return
        format = choose_format(Bitext, path, format)
        paths = split_paths(path, format)
        Path(paths[0]).parent.mkdir(parents=True, exist_ok=True)
        write_together(zip((self.corpus, self.dev, self.test), paths, strict=True), format)

    def __repr__(self) -> str:
        kept = counted(len(self.corpus), "pair")
        if self.dev is not None and self.test is not None:
            kept += f" in train, {len(self.dev):,} in dev and {len(self.test):,} in test"
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items() if count)
        return f"{kept}. Left out: {reasons or 'none'}."


def _listed_inputs(inputs: Input | Iterable[Input]) -> list[Input]:
    return [inputs] if isinstance(inputs, str | os.PathLike | Bitext) else list(inputs)  # type: ignore[arg-type]


def _texts_of(given: Input, languages: Languages, encoding: str | None) -> Iterator[str]:
    if isinstance(given, str | os.PathLike) and is_one_side(given, encoding):
        for lines in read_text_blocks(given, encoding):
            yield from lines
        return
    for part in parts_of([given], languages, encoding):
        yield from part.sources
        yield from part.targets


def _excluded_hashes(given: Input, languages: Languages, encoding: str | None) -> Ints:
    """A test set for another language pair can share a side too, so the languages only help where they are needed."""
    try:
        return text_hashes(_texts_of(given, (None, None), encoding))
    except BitextkitError:
        if isinstance(given, str | os.PathLike) and Path(given).exists() and not Path(given).is_fifo():
            with collecting_warnings():  # They were given the first time.
                return text_hashes(_texts_of(given, languages, encoding))
        raise


def _check_split(split: Sequence[int]) -> None:
    if len(split) != 2 or not all(isinstance(size, int | np.integer) and size >= 0 for size in split):
        raise BitextkitError("A split is two numbers of pairs, for dev and for test, such as 1000 and 2000.")


def _warn_of_sizes(sets: Sequence[Bitext], split: Sequence[int]) -> None:
    for name, held_out, wanted in zip(PARTS[1:], sets, split, strict=True):
        if not wanted / _TOLERATED_RATIO <= len(held_out) <= wanted * _TOLERATED_RATIO:
            warn(
                f"The {name} set has {counted(len(held_out), 'pair')}, not {wanted:,}: documents stay whole, and no "
                "text may be in two parts."
            )


@checked_keywords
def merge_bitexts(
    bitexts: Input | Iterable[Input],
    *,
    exclude: Input | Iterable[Input] = (),
    split: Sequence[int] | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
) -> Merged:
    """Join bitexts, files of pairs, run folders and couples of line files, and keep the first of each repeated pair.

    A pair is left out if either side is a text of one of the bitexts or line files in `exclude`. With a `split`,
    whole documents with about so many pairs go to dev and to test. Texts are compared without their case, blanks and
    most punctuation.
    """
    if split is not None:
        _check_split(split)
    groups = grouped(_listed_inputs(bitexts), encoding)
    if not groups:
        raise BitextkitError("There is nothing to merge. Give at least one bitext.")
    joined = join_bitexts(groups, (source_language, target_language), encoding)
    languages = joined.source_language, joined.target_language
    hashes = [text_hashes(side) for side in (joined.sources, joined.targets)]
    excluded = [_excluded_hashes(given, languages, encoding) for given in _listed_inputs(exclude)]
    reasons = {
        "with an empty side": ~joined.two_sided,
        "repeated": is_repeat(pair_hashes(*hashes)),
        "excluded": shares_a_side(hashes, np.concatenate([np.empty(0, np.uint64), *excluded])),
    }
    kept = np.ones(len(joined), bool)
    left_out = {}
    for reason, applies in reasons.items():
        left_out[reason] = int((kept & applies).sum())
        kept &= ~applies
    corpus = joined.select(kept)
    del joined
    if split is None:
        return Merged(corpus, None, None, left_out)
    parts = split_by_document(corpus, [side[kept] for side in hashes], *split)
    left_out["of dev and test whose text is in another part too"] = int((parts == LEFT_OUT).sum())
    train, dev, test = (corpus.select(parts == part) for part in range(len(PARTS)))
    _warn_of_sizes((dev, test), split)
    return Merged(train, dev, test, left_out)
