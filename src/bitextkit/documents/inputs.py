"""From the two paths that a user gives to pairs of documents."""

from collections.abc import Callable, Sequence
from pathlib import Path

from bitextkit.core.document import DocumentPair, Pairing
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.result import PathLike
from bitextkit.documents.companions import with_companions
from bitextkit.documents.names import pair_documents
from bitextkit.formats.documents import read_documents


def read_pairs(
    source: PathLike,
    target: PathLike,
    *,
    presplit: bool = False,
    source_glob: str | None = None,
    target_glob: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
    translation: PathLike | None = None,
    times: Sequence[PathLike] | None = None,
    labels: Sequence[PathLike] | None = None,
    vectors: Sequence[PathLike] | None = None,
    on_error: Callable[[BitextkitError], None] | None = None,
) -> Pairing:
    """Read two files as one pair, or two folders as the pairs that their file names imply.

    `translation` (of the source), `times`, `labels` and `vectors` (for both sides) name files with a row for
    each sentence. For folders they name folders, or patterns such as "*.mt".
    """
    folders = Path(source).is_dir(), Path(target).is_dir()
    if folders[0] != folders[1] and Path(source).exists() and Path(target).exists():
        raise BitextkitError(
            f"One of {source} and {target} is a folder and the other is not. Give two files or two folders."
        )
    sources, targets = (
        read_documents(path, glob=glob, presplit=presplit, language=language, encoding=encoding, on_error=on_error)
        for path, glob, language in ((source, source_glob, source_language), (target, target_glob, target_language))
    )
    pairing = pair_documents(sources, targets) if folders[0] else Pairing([DocumentPair(sources[0], targets[0])])
    if not pairing:
        raise BitextkitError(
            f"No file in {source} has the name of one in {target} (for example {sources[0].name} and "
            f"{targets[0].name}). Give each translation the name of its original."
        )
    if folders[0] and Path(pairing[0].source.path).resolve() == Path(pairing[0].target.path).resolve():
        raise BitextkitError(
            f"{pairing[0].source.path} would be paired with itself. Give two folders, or choose each side's "
            "files with --source-glob and --target-glob."
        )
    for documents in zip(*pairing, strict=True):
        if not any(sentence.strip() for document in documents for sentence in document.sentences):
            raise BitextkitError(
                f"There is no text in {listed([document.path for document in documents], 3)}. Check the path."
            )
    companions = {"translation": translation and [translation], "times": times, "labels": labels, "vectors": vectors}
    for what, files in companions.items():
        for side, given in enumerate(files or ()):
            pairing = with_companions(pairing, side, what, given, (source, target)[side], encoding)
    if alone := [document.path for document in (*pairing.unpaired_source, *pairing.unpaired_target)]:
        warn(f"No partner was found for {listed(alone, 5)}.")
    return pairing
