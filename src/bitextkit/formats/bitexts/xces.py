"""XCES as OPUS has it: a file of links between the sentences of other files."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io import xml
from bitextkit.formats.io.reading import label, read_blocks
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.bitext import Bitext
from bitextkit.text.sentences import join_sentences


class _Documents:
    """They lie below the links' folder, as files or in a zip file for each language."""

    def __init__(self, links: PathLike) -> None:
        self._folder, self._name = Path(links).resolve().parent, label(links)
        self._package = cache(
            lambda path: (package := Package(path, "ZIP"), {name.split("/", 2)[-1]: name for name in package.members})
        )

    def _blocks(self, name: str) -> Iterable[bytes]:
        plain = name.removesuffix(".gz")
        if "\0" in name or len(name) > 250 or PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise BitextkitError(f"{self._name} names {name}, outside its own folder. Move the document there.")
        for path in (self._folder / own for own in (name, plain, f"{plain}.gz")):
            if path.is_file():
                return read_blocks(path)
        language = plain.partition("/")[0]
        for path in sorted(path for path in self._folder.glob("*.zip") if path.stem.rpartition("_")[2] == language):
            package, members = self._package(path)
            if plain in members or plain in package.members:
                return [package.read(members.get(plain, plain), alone=True)]
        raise BitextkitError(
            f"{self._name} links the sentences of {name}, which is not there. Put it, or {language}.zip, beside it."
        )

    def sentences(self, name: str) -> dict[str, str]:
        found = {}
        for sentence in xml.elements(self._blocks(name), name, ["s"]):
            words = [xml.text_of(word, {}) for word in sentence.iter("{*}w")]
            text = " ".join(words) or xml.text_of(sentence, {})
            found[sentence.get("id")] = text if sentence.get(xml.SPACE) else " ".join(text.split())
        return found


def parse_xces(groups: Iterable[xml.Element], path: PathLike) -> Bitext:
    """The `groups` of links end with the root."""
    documents, sides, scores = _Documents(path), (list[str](), list[str]()), []
    for group in (group for group in groups if group.getparent() is not None):
        texts = [documents.sentences(group.get(key) or group.getparent().get(key, "")) for key in ("fromDoc", "toDoc")]
        for link in group.iterchildren("{*}link"):
            ids = [part.split() for part in link.get("xtargets", "").split(";")]
            if len(ids) != 2 or any(key not in known for own, known in zip(ids, texts, strict=True) for key in own):
                raise BitextkitError(
                    f'{label(path)}, line {link.sourceline}: "{link.get("xtargets", "")[:40]}" does not name sentences '
                    "of its two documents. Check that they are the right edition."
                )
            for side, own, known in zip(sides, ids, texts, strict=True):
                side.append(join_sentences([known[key] for key in own]))
            scores.append(xml.score_of(link.get("certainty")))
    bitext = Bitext.from_lines(*sides)
    bitext.scores[:] = scores
    return bitext


def sentence_lines(bitext: Bitext, side: int) -> Iterator[str]:
    yield from (xml.DECLARATION, "<document>")
    for number, text in enumerate((bitext.sources, bitext.targets)[side], 1):
        if text:
            yield f'  <s id="s{number}" xml:space="preserve">{xml.escaped(text)}</s>'
    yield "</document>"


def link_lines(bitext: Bitext, source: PathLike, target: PathLike) -> Iterator[str]:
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
