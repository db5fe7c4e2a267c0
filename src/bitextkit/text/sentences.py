"""Cutting text into sentences: paragraphs first, and then the ends that `splitting` finds in each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.results.document import Document
from bitextkit.text.languages import base_language, language_tag
from bitextkit.text.paragraphs import find_paragraphs, unwrap_all
from bitextkit.text.scripts import THAI_AND_LAO, joiner

DocumentLike = Document | Sequence[str] | str

_NO_SENTENCE_MARKS = re.compile(f"[{THAI_AND_LAO}][^.]{{500}}")


def split_sentences(text: str, *, language: str | None = None, name: str = "", path: str = "") -> Document:
    """Split plain text in any script into sentences. `language` is optional."""
    # The rules take a moment to compile, which a command that splits nothing is spared.
    from bitextkit.text.splitting.ends import sentence_ends
    from bitextkit.text.splitting.usage import Usage

    language = language_tag(language)
    paragraphs = find_paragraphs(text)
    usage = Usage((text[start:end] for start, end in paragraphs), base_language(language))
    written: list[str] = []
    spans = []
    paragraph_starts = []
    for offset, stop in paragraphs:
        paragraph_starts.append(len(written))
        paragraph = text[offset:stop]
        start = 0
        for end in sentence_ends(paragraph, usage):
            if sentence := paragraph[start:end].strip():
                first = offset + paragraph.index(sentence[0], start)
                spans.append((first, first + len(sentence)))
                written.append(sentence)
            start = end
    sentences = unwrap_all(written, text)
    as_written = []
    if sum(map(len, sentences)) != sum(map(len, written)):
        as_written = [old if len(old) != len(new) else "" for old, new in zip(written, sentences, strict=True)]
    return Document(
        sentences, name, path, language, paragraph_starts, spans, from_running_text=True, as_written=as_written or ()
    )


def warn_of_whole_paragraphs(documents: Iterable[Document]) -> None:
    """For those who have no translation to find the sentences by."""
    names = [
        document.path or "the text"
        for document in documents
        if document.from_running_text and any(len(text) > 500 and _NO_SENTENCE_MARKS.match(text) for text in document)
    ]
    if names:
        warn(
            f"The script of {listed(names, 3)} does not mark the end of a sentence, so paragraphs stay whole. The "
            'default method of "bitextkit sentences" cuts them by a translation. Or put a sentence on each line and '
            "use --presplit."
        )


def as_document(given: DocumentLike, name: str = "") -> Document:
    """Take a list of strings for sentences, and one string for running text. `name` serves if it has none."""
    if isinstance(given, Document):
        return given if given.name or not name else replace(given, name=name)
    if isinstance(given, str):
        return split_sentences(given, name=name)
    sentences = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(sentence, str) for sentence in sentences):
        raise BitextkitError(
            "A document is a list of sentences, or a string of text. Use read_document for a file, and "
            "pair_documents for two lists of documents."
        )
    return Document(sentences, name)


def join_sentences(sentences: Sequence[str]) -> str:
    """Join sentences into running text, leaving blank lines out."""
    if len(sentences) == 1:
        return sentences[0]
    text = ""
    for sentence in filter(str.strip, sentences):
        text += (joiner(text, sentence) if text else "") + sentence
    return text
