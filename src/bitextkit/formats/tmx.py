"""TMX 1.4 translation memories."""

import re
from collections.abc import Iterator
from html import escape

from bitextkit.core.bitext import Bitext
from bitextkit.core.errors import counted, warn
from bitextkit.core.version import __version__

_BLANK_CONTROLS = re.compile("[\x0b\x0c\x1c-\x1f]")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _segment(text: str) -> str:
    if not text.isprintable():
        text = _FORBIDDEN.sub("", _BLANK_CONTROLS.sub(" ", text))
    return escape(text, quote=False).replace("\r", "&#13;")


def tmx_lines(bitext: Bitext) -> Iterator[str]:
    """A bead with one side becomes a unit with one variant."""
    # Tools tell the sides apart by their codes, so two unknown languages must not share one.
    languages = escape(bitext.source_language or "und-x-source"), escape(bitext.target_language or "und-x-target")
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<tmx version="1.4">'
    yield (
        f'  <header creationtool="bitextkit" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="bitextkit" adminlang="en" srclang="{languages[0]}" datatype="plaintext"/>'
    )
    yield "  <body>"
    changed = 0
    for number, (source, target, score) in enumerate(
        zip(bitext.sources, bitext.targets, bitext.scores.tolist(), strict=True), 1
    ):
        changed += any(not text.isprintable() and _FORBIDDEN.search(text) for text in (source, target))
        variants = "".join(
            f'      <tuv xml:lang="{language}"><seg>{_segment(text)}</seg></tuv>\n'
            for language, text in zip(languages, (source, target), strict=True)
            if text.strip()
        )
        if variants:
            yield f'    <tu tuid="{number}">\n      <prop type="x-score">{score:.4f}</prop>\n{variants}    </tu>'
    yield "  </body>"
    yield "</tmx>"
    if changed:
        warn(
            f"XML cannot hold the control characters in {counted(changed, 'pair')}. In the TMX, those that "
            "separate text are blanks and the others are left out."
        )
