"""Writing a bitext as a file for each document pair."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import stem
from bitextkit.formats.io.writing import open_output_folder
from bitextkit.formats.write import write
from bitextkit.results.bitext import Bitext


def write_by_document(bitext: Bitext, folder: PathLike, format: str, inputs: Iterable[PathLike] = ()) -> None:
    """Write `<source stem>.<format>` for each pair. Sources that share a stem keep their whole names."""
    names = [pair.source.name for pair in bitext.documents]
    stems = Counter(map(stem, names))
    files = [f"{stem(name) if stems[stem(name)] == 1 else name}.{format}" for name in names]
    for clash in {Path(folder, file).resolve() for file in files} & {Path(path).resolve() for path in inputs}:
        raise BitextkitError(f"{clash} is also an input. Write to another folder.")
    with open_output_folder(folder) as draft:
        for file, part in zip(files, bitext.by_document(), strict=True):
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            write(part, draft / file, format)
