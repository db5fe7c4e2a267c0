"""A run for each language of a tree with the first, and one corpus of them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, checked_keywords, counted, listed, recording_warnings, warn
from bitextkit.core.paths import PathLike
from bitextkit.core.progress import track
from bitextkit.core.threads import use_threads
from bitextkit.documents.pairing import pair_documents
from bitextkit.formats.documents.read import list_files, passed_over, read_document
from bitextkit.formats.io.reading import label
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.methods import MiningMethod
from bitextkit.results.document import Document, DocumentPair, Pairing, paged_documents
from bitextkit.results.review import Review
from bitextkit.runs.chain import Given, Settings, check_folder, run_documents
from bitextkit.runs.folder import check_replaceable, finish_publishing, publishing, read_manifest, write_manifest
from bitextkit.runs.result import Run
from bitextkit.runs.resume import work_folder
from bitextkit.runs.site.files import SiteFile, SortedFiles, sort_files
from bitextkit.runs.site.join import write_joined
from bitextkit.sentences.corrections import Fixed
from bitextkit.sentences.methods import SentenceMethod
from bitextkit.text.languages import distance, language_tag
from bitextkit.vectors.protocol import EncoderLike


@dataclass(frozen=True, repr=False)
class MultilingualRun:
    """What `run_languages` produced, and wrote into its `folder`."""

    runs: Mapping[str, Run]
    """For each language but the first."""
    rows: int
    """Of the joined corpus."""
    complete_rows: int
    """Those that have every language."""
    folder: Path

    @property
    def unreadable(self) -> list[str]:
        return list(dict.fromkeys(message for run in self.runs.values() for message in run.unreadable))

    def __repr__(self) -> str:
        joined = (
            f"{counted(self.rows, 'row')} in {self.folder / 'corpus.tsv'}, {self.complete_rows:,} in every language."
        )
        return "\n".join([*(f"{run.folder.name}: {run!r}" for run in self.runs.values()), joined])


class _Pile(NamedTuple):
    """One language's documents, named by their keys."""

    documents: list[Document]
    names: dict[str, str]
    """By path, what each is called in the results."""
    errors: list[BitextkitError]
    warnings: list[str]


def _read_pile(site: Path, files: Sequence[SiteFile], language: str, presplit: bool, encoding: str | None) -> _Pile:
    errors = []

    def read(file: SiteFile) -> Document | None:
        try:
            return read_document(
                site / file.path, presplit=presplit, language=language, encoding=encoding, name=file.key
            )
        except BitextkitError as error:
            errors.append(error)
            return None

    with recording_warnings() as warnings:
        documents = map(read, track(files, f"Reading {language}"))
        readable = paged_documents(document for document in documents if document is not None)
    if errors and not readable:
        raise errors[0]
    return _Pile(readable, {label(site / file.path): label(file.name) for file in files}, errors, warnings)


def _paired(source: _Pile, target: _Pile, by: str, encoder: EncoderLike | None) -> Pairing:
    pairing = Pairing([], source.documents, target.documents)
    if source.documents and target.documents:
        pairing = pair_documents(source.documents, target.documents, by=by, encoder=encoder)
    names = source.names | target.names

    def renamed(documents: Sequence[Document]) -> list[Document]:
        return [replace(document, name=names[document.path]) for document in documents]

    pairs = [DocumentPair(*renamed(pair)) for pair in pairing]
    return Pairing(pairs, renamed(pairing.unpaired_source), renamed(pairing.unpaired_target), pairing.scores)


def _checked_codes(languages: Sequence[str]) -> list[str]:
    codes = [] if isinstance(languages, str) else [str(language_tag(code)) for code in languages]
    if len(codes) < 2 or len({code.lower() for code in codes}) < len(codes):
        raise BitextkitError("Give two or more different languages, the original's first: --languages en sw bn.")
    return codes


def _with_earlier_languages(codes: list[str], folder: Path, add: bool) -> list[str]:
    manifest = read_manifest(folder)
    if manifest is not None and "languages" not in manifest:
        raise BitextkitError(f"{folder} holds a run of two languages. Write to another folder.")
    if manifest is None or not add:
        return codes
    if manifest["languages"][0] != codes[0]:
        raise BitextkitError(f"The first language of {folder} is {manifest['languages'][0]}. Give that one first.")
    return list(dict.fromkeys([*manifest["languages"], *codes]))


def _check_found(files: SortedFiles, site: Path, may_lack: Sequence[str]) -> None:
    found = [code for code, of_language in files.by_language.items() if of_language]
    absent = [code for code in files.by_language if code not in found and (code not in may_lack or not found)]
    if absent:
        others = f" It seems to have {listed(files.other_tags)}." if files.other_tags else ""
        raise BitextkitError(
            f"No file in {site} is marked as {listed(absent)}.{others} Only one language can be without a marker such "
            f"as {absent[0]}/page.md or page.{absent[0]}.md."
        )


def _language_of(fixed: Fixed | None, codes: Sequence[str]) -> str | None:
    """Return the language whose run the corrections are for."""
    if fixed is None or len(codes) == 2:
        return codes[1]
    named = fixed.languages[1] if isinstance(fixed, Review) else getattr(fixed, "target_language", None)
    gaps = {code: gap for code in codes[1:] if (gap := distance(code, named)) is not None}
    if not gaps:
        raise BitextkitError(f"The corrections are not for {listed(codes[1:])}. Give a review of one of these runs.")
    return min(gaps, key=gaps.__getitem__)


@checked_keywords
def run_languages(
    site: PathLike,
    languages: Sequence[str],
    output: PathLike,
    *,
    add: bool = False,
    threshold: float | None = None,
    keep_all: bool = False,
    properties: Mapping[str, str] | None = None,
    method: str | SentenceMethod | MiningMethod = "auto",
    reordered: bool | None = None,
    fixed: Fixed | None = None,
    comparable: bool = False,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
    presplit: bool = False,
    glob: str | None = None,
    encoding: str | None = None,
    by: str = "auto",
) -> MultilingualRun:
    """Make a run such as `output`/en-sw for each of the `languages` with the first, and join their corpora.

    The tree `site` may mark languages by folders or in the files' names, and leave one unmarked. `glob` chooses among
    its files, and `fixed` goes to the run of its languages. The other arguments are those of `run`.
    """
    root = Path(site)
    folder = Path(output)
    given_codes = _checked_codes(languages)
    if not root.is_dir():
        raise BitextkitError(f"{site} is not a folder. Give the one that holds all the languages.")
    check_folder(folder, [root])
    evidence = Evidence.of((), None, None, encoder)
    settings = Settings(add, threshold, keep_all, method, reordered, None, comparable, evidence, properties or {})
    with use_threads(threads), work_folder(folder) as work:
        finish_publishing(folder)
        codes = _with_earlier_languages(given_codes, folder, add)
        folders = {code: folder / f"{codes[0]}-{code}" for code in codes[1:]}
        for place in (folder, *folders.values()):
            finish_publishing(place)
            check_replaceable(place)
        corrected_language = _language_of(fixed, codes)
        folder_errors: list[BitextkitError] = []
        paths = [file.relative_to(root).as_posix() for file in list_files(root, glob, folder_errors.append)]
        files = sort_files(paths, given_codes)
        added_to = [code for code in folders if add and read_manifest(folders[code])]
        _check_found(files, root, [codes[0], *added_to] if added_to else [])
        if files.unmarked:
            warn(f"These files seem to be in none of the languages, and were not read: {listed(files.unmarked, 5)}.")
        read = partial(_read_pile, root, presplit=presplit, encoding=encoding)
        source = read(files.by_language[codes[0]], codes[0])
        ignored = [("both", name) for name in passed_over(root)]

        def given_for(code: str) -> Given:
            target = read(files.by_language.get(code, []), code)
            pairing = _paired(source, target, by, settings.evidence.encoder)
            if not pairing and code not in added_to:
                raise BitextkitError(f"No {code} file in {site} has a partner in {codes[0]}. Leave {code} out.")
            unpaired = [document.name for document in pairing.unpaired]
            if unpaired and code not in added_to:
                warn(f"No partner in {folders[code].name} was found for {listed(unpaired)}.")
            return Given(pairing, [*folder_errors, *source.errors, *target.errors], ignored, source.warnings)

        runs = {}
        for code, place in folders.items():
            of_run = replace(settings, add=code in added_to, fixed=fixed if code == corrected_language else None)
            runs[code] = run_documents(partial(given_for, code), place, of_run)
        with publishing(folder, work) as draft:
            rows, complete_rows = write_joined(draft, codes, [run.corpus for run in runs.values()])
            write_manifest(draft, languages=codes)
    return MultilingualRun(runs, rows, complete_rows, folder)
