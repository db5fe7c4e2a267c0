"""XCES as OPUS has it: a file of links between the sentences of other files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.beads import score_of
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io import xml
from bitextkit.formats.io.reading import label, read_blocks
from bitextkit.formats.io.zip_files import Package
from bitextkit.formats.sides import Languages, ScoredPair, join_sections
from bitextkit.results.bitext import Bitext
from bitextkit.text.languages import known_code
from bitextkit.text.sentences import join_sentences

_MOST_DANGLING = 0.01


class _Documents:
    """They lie below the links' folder, as files or in a zip file for each language."""

    def __init__(self, links: PathLike) -> None:
        self._folder = Path(links).resolve().parent
        self._name = label(links)
        self._archives: dict[Path, tuple[Package, dict[str, str]]] = {}

    def _archive(self, path: Path) -> tuple[Package, dict[str, str]]:
        """Return a zip file, and its members by their names below OPUS's "corpus/raw/"."""
        if path not in self._archives:
            package = Package(path, "ZIP")
            self._archives[path] = package, {name.split("/", 2)[-1]: name for name in package.members}
        return self._archives[path]

    def _blocks(self, name: str) -> Iterable[bytes]:
        plain = name.removesuffix(".gz")
        if "\0" in name or len(name) > 250 or PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise BitextkitError(f"{self._name} names {name}, outside its own folder. Move the document there.")
        for path in (self._folder / spelling for spelling in (name, plain, f"{plain}.gz")):
            if path.is_file():
                return read_blocks(path)
        language = plain.partition("/")[0]
        for path in sorted(path for path in self._folder.glob("*.zip") if f"_{path.stem}".endswith(f"_{language}")):
            package, members = self._archive(path)
            if plain in members or plain in package.members:
                return [package.read(members.get(plain, plain), alone=True)]
        raise BitextkitError(
            f"{self._name} links the sentences of {name}, which is not there. Put it, or {language}.zip, beside it."
        )

    def sentences(self, name: str) -> dict[str, str]:
        """Return a document's sentences by their ids."""
        texts = {}
        for sentence in xml.elements(self._blocks(name), name, ["s"]):
            words = ["".join(word.itertext()) for word in sentence.iter("{*}w")]
            text = " ".join(words) or "".join(sentence.itertext())
            texts[sentence.get("id")] = text if sentence.get(xml.SPACE) else " ".join(text.split())
        return texts


def _language(document: str) -> str | None:
    """OPUS keeps each language in a folder named by its code."""
    folder, slash, _ = document.partition("/")
    return known_code(folder) if slash and folder not in ("src", "tgt", "trg", "doc", "raw") else None


def read_xces(file: BitextFile) -> Iterator[Bitext]:
    """A few links to sentences that do not exist are left out, as OPUS has some. Many mean the wrong documents."""
    documents = _Documents(file.path)
    sections: list[tuple[Languages, list[ScoredPair]]] = []
    dangling: list[tuple[int, str]] = []
    for group in xml.units(file, ["linkGrp"]):
        names = [group.get(key) or group.getparent().get(key, "") for key in ("fromDoc", "toDoc")]
        sentences = list(map(documents.sentences, names))
        pairs = []
        for link in group.iterchildren("{*}link"):
            targets = link.get("xtargets", "")
            try:
                source, target = (
                    join_sentences([by_id[key] for key in ids.split()])
                    for ids, by_id in zip(targets.split(";"), sentences, strict=True)
                )
            except (KeyError, ValueError):
                dangling.append((link.sourceline, targets))
            else:
                pairs.append((source, target, score_of(link.get("certainty"))))
        sections.append(((_language(names[0]), _language(names[1])), pairs))
    if len(dangling) > max(1, _MOST_DANGLING * sum(len(pairs) for _, pairs in sections)) or (
        dangling and not any(pairs for _, pairs in sections)
    ):
        line, targets = dangling[0]
        raise BitextkitError(
            f'{file.label}, line {line}: "{targets[:40]}" does not name sentences of its two documents. '
            "Check that they are the right edition."
        )
    if dangling:
        warn(
            f"{file.label} has {counted(len(dangling), 'link')} to sentences that do not exist, which were left out "
            f"(line {listed([line for line, _ in dangling])})."
        )
    yield file.in_unicode(join_sections(sections, file.languages, file.label))


def xces_files(bitext: Bitext, paths: Sequence[PathLike]) -> list[Iterator[str]]:
    source_path, target_path, _ = paths
    return [
        _sentence_lines(bitext.sources),
        _sentence_lines(bitext.targets),
        _link_lines(bitext, source_path, target_path),
    ]


def _sentence_lines(texts: Iterable[str]) -> Iterator[str]:
    yield from (xml.DECLARATION, "<document>")
    for number, text in enumerate(texts, 1):
        if text:
            yield f'  <s id="s{number}" xml:space="preserve">{xml.escaped(text)}</s>'
    yield "</document>"


def _link_lines(bitext: Bitext, source: PathLike, target: PathLike) -> Iterator[str]:
    names = [xml.escaped(Path(path).name, quote=True) for path in (source, target)]
    yield from (
        xml.DECLARATION,
        '<cesAlign version="1.0">',
        f'  <linkGrp targType="s" fromDoc="{names[0]}" toDoc="{names[1]}">',
    )
    for number, (*texts, score) in enumerate(bitext.scored_texts(), 1):
        ids = ";".join(f"s{number}" if text else "" for text in texts)
        yield f'    <link id="SL{number}" xtargets="{ids}" certainty="{score:.4f}"/>'
    yield from ("  </linkGrp>", "</cesAlign>")
    xml.warn_of_controls(bitext)
