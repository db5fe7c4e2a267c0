"""Turning blocks of bytes into text, and text into lines."""

import codecs
import itertools
import re
from collections.abc import Iterable, Iterator

from chardet._request import DetectionRequest
from chardet.pipeline.orchestrator import _run_pipeline_core

from bitextkit.core.errors import BitextkitError, warn

# Without this list the detector names code pages that nobody saves text in today.
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
    cp1257 cp1258 cp874 iso8859-2 koi8-r mac-roman gb18030 big5hkscs cp932 euc_jis_2004 cp949""".split()
_REQUEST = DetectionRequest.resolve(include_encodings=_ENCODINGS, no_match_encoding=None)
_LONE_RETURN = re.compile(r"\r(?=[^\r\n])")
_ANY_LINE_END = re.compile(r"\r*\n|\r")


def _is_mostly_utf8(data: bytes) -> bool:
    """Other encodings seldom spell a UTF-8 letter by chance, and the detector is misled by one stray byte."""
    text = data.decode(errors="ignore")
    stray_bytes = len(data) - len(text.encode())
    letters_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return letters_beyond_ascii >= max(stray_bytes, 1)


def _named_by_chardet(data: bytes) -> str | None:
    """This is `chardet.detect` without its guess at the language, which is most of the cost of a small file."""
    ranked = _run_pipeline_core(
        data, _REQUEST.encoding_era, include_encodings=_REQUEST.include_encodings, no_match_encoding=None
    )
    return _REQUEST.render(ranked, data[: _REQUEST.max_bytes])[0]["encoding"]


def detected_encoding(data: bytes) -> str:
    if _is_mostly_utf8(data):
        return "utf-8"
    detected = _named_by_chardet(data)
    return "utf-8" if detected is None or detected == "ascii" else detected  # The detector reads only the start.


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        b"\0".decode(encoding, "ignore")  # Unlike a look-up, this refuses codecs that are not for text.
    except LookupError:
        raise BitextkitError(f'"{encoding}" is not a known encoding. Try utf-8, utf-16 or cp1252.') from None
    return codecs.getincrementaldecoder(encoding)()


def _decoded_as(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    decoder = _decoder(encoding)
    lines_before = 0
    for data in itertools.chain(blocks, [b""]):
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            sound = data[: getattr(error, "start", 0)].decode(encoding, "replace")
            line = lines_before + (sound.count("\n") or sound.count("\r")) + 1
            raise BitextkitError(
                f"{name}, line {line}: this is not {encoding} text. Mend that line, save the file as plain text in "
                "UTF-8, or name its encoding with --encoding."
            ) from None
        if "\0\0" in text:
            raise BitextkitError(f"{name} is not a text file. Save it as plain text in UTF-8.")
        lines_before += text.count("\n")
        yield text


def decoded(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Yield the text of each block. Without an `encoding`, the first block shows it."""
    blocks = iter(blocks)
    first_block = next(blocks, b"")
    used = encoding or detected_encoding(first_block)
    texts = _decoded_as(itertools.chain([first_block], blocks), name, used)
    del first_block
    first_text = next(texts).removeprefix("\ufeff")
    if not encoding and not codecs.lookup(used).name.startswith("utf"):
        warn(f"{name} is not UTF-8, and was read as {used}. If that is wrong, use --encoding.")
    yield first_text
    del first_text
    yield from texts


def ends_lines_with_returns(text: str) -> bool:
    return "\r" in text and len(_LONE_RETURN.findall(text)) > text.count("\n")


def split_lines(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the lines in blocks. They end at LF, and at CR too only where most do: a stray CR must not shift lines."""
    unfinished = ""
    at_returns = None
    for more in texts:
        text = unfinished + more
        if at_returns is None and ("\n" in text or _LONE_RETURN.search(text)):
            at_returns = ends_lines_with_returns(text)
        if at_returns:
            closed = text.rstrip("\r")  # An LF may follow in the next block.
            *lines, unfinished = _ANY_LINE_END.split(closed)
            unfinished += text[len(closed) :]
        else:
            *lines, unfinished = text.split("\n")
        if lines:
            yield [line.rstrip("\r") for line in lines] if "\r" in text else lines
    if unfinished:
        yield unfinished.removesuffix("\r").split("\r") if at_returns else [unfinished.rstrip("\r")]
