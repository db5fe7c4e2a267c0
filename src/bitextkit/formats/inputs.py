"""What the readers of `registry` are given: a file, with what the user has said about it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

from bitextkit.core.paths import PathLike
from bitextkit.formats.documents.line_breaks import cut_at_line_breaks
from bitextkit.formats.io.reading import label, read_blocks, read_paged_lines, read_text, read_text_blocks
from bitextkit.results.annotations.inline_codes import Formatted, joined
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document
from bitextkit.text.paragraphs import unwrap
from bitextkit.text.zawgyi import in_unicode

_BLANKS = re.compile(r"[ \t\n\r\f\u2029]+")


def _on_one_line(paragraph: str) -> str:
    text = unwrap(paragraph.strip())
    return text if "  " not in text and text.isprintable() else _BLANKS.sub(" ", text)


def _respelt(line: Formatted, text: str) -> Formatted:
    """Return the codes on the same words in another encoding."""
    old_words, new_words = line.text.split(), text.split()
    if not line.codes or len(old_words) != len(new_words):
        return line.fitted_to(text)
    words = zip(line.cut_into(old_words), new_words, strict=True)
    return joined([old.fitted_to(new, edges_stay=True) for old, new in words], text)


@dataclass
class DocumentFile:
    path: PathLike
    name: str
    """The path within the folder that is being read."""
    language: str | None = None
    encoding: str | None = None
    presplit: bool = False

    @property
    def label(self) -> str:
        """What messages call the file."""
        return label(self.path)

    @cached_property
    def text(self) -> str:
        return read_text(self.path, self.encoding)

    def in_unicode(self, texts: list[str]) -> list[str]:
        """Convert any Zawgyi in texts that did not come from `text`."""
        return texts if self.encoding else in_unicode(texts, self.label)

    def of_sentences(self, sentences: Sequence[str], labels: Sequence[str] = ()) -> Document:
        return Document(sentences, self.name, self.label, self.language, labels=labels)

    def of_running_text(self, text: str) -> Document:
        from bitextkit.text.sentences import split_sentences  # Reading a bitext should not load ICU.

        return split_sentences(text, language=self.language, name=self.name, path=self.label)

    def of_paragraphs(self, paragraphs: Sequence[str], labels: Sequence[str] = ()) -> Document:
        """Split the paragraphs, unless each is a sentence already. Their `labels` pass to their sentences."""
        texts = list(map(_on_one_line, paragraphs))
        labels = [name for name, text in zip(labels, texts, strict=False) if text]
        texts = list(filter(None, texts))
        if self.presplit:
            return self.of_sentences(texts, labels)
        document = self.of_running_text("\n\n".join(texts))
        runs = zip(labels, pairwise([*document.paragraph_starts, len(document)]), strict=False)
        sentence_labels = [name for name, (start, stop) in runs for _ in range(start, stop)]
        return replace(document, spans=(), labels=sentence_labels)

    def of_formatted(self, paragraphs: Sequence[Formatted], from_text: bool = False) -> Document:
        """Like `of_paragraphs`, for those with inline codes and line breaks. `from_text`: Zawgyi is seen to already."""
        lines = list(cut_at_line_breaks((paragraph.text for paragraph in paragraphs), self.presplit))
        converted = lines if from_text else self.in_unicode(lines)
        if converted != lines:
            as_read = Document(lines).with_formatting(paragraphs)
            paragraphs = [_respelt(as_read.formatted(number), line) for number, line in enumerate(converted)]
        return self.of_paragraphs(converted).with_formatting(paragraphs)


def read_plain_text(file: DocumentFile) -> Document:
    if file.presplit:
        return file.of_sentences(read_paged_lines(file.path, file.encoding))
    return file.of_running_text(file.text)


class BitextFile:
    """A file of pairs. It may be a pipe, so it is read once; a look at its start takes nothing from the reader."""

    def __init__(
        self, path: PathLike, encoding: str | None = None, languages: Sequence[str | None] = (None, None),
        columns: Sequence[str] | None = None, live: bool = False,
    ) -> None:  # fmt: skip
        """`languages` and `columns` are the user's for the source and the target. `live` lines come as they arrive."""
        self.path = path
        self.label = label(path)
        self.encoding = encoding
        self.languages = languages
        self.columns = columns
        self._live = live
        self._lines: Iterator[list[str]] | None = None
        self._bytes: Iterator[bytes] | None = None

    def line_blocks(self) -> Iterator[list[str]]:
        if self._lines is None:
            self._lines = read_text_blocks(self.path, self.encoding, self._live)
        return self._lines

    def first_lines(self) -> list[str]:
        lines = next(self.line_blocks(), [])
        self._lines = chain(iter([lines]), self.line_blocks())
        return lines

    def lines(self) -> list[str]:
        return list(chain.from_iterable(self.line_blocks()))

    @property
    def recoded(self) -> bool:
        """Whether `byte_blocks` are UTF-8, whatever the file declares."""
        return bool(self.encoding) or self._lines is not None

    def byte_blocks(self) -> Iterator[bytes]:
        """For the formats that declare their own encoding."""
        if self._bytes is None and self.recoded:
            self._bytes = ("".join(f"{line}\n" for line in lines).encode() for lines in self.line_blocks())
        elif self._bytes is None:
            self._bytes = read_blocks(self.path)
        return self._bytes

    def first_bytes(self) -> bytes:
        block = next(self.byte_blocks(), b"")
        self._bytes = chain(iter([block]), self.byte_blocks())
        return block

    def in_unicode(self, bitext: Bitext) -> Bitext:
        """Convert any Zawgyi in a bitext that was read from bytes."""
        if self.encoding:
            return bitext
        texts = in_unicode([*bitext.sources, *bitext.targets], self.label)
        return replace(bitext, sources=texts[: len(bitext)], targets=texts[len(bitext) :])
