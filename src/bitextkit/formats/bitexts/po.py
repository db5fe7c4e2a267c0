"""Gettext's PO files."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polib

from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.formats.io.xml import score_of
from bitextkit.results.bitext import Bitext

# The library would end a line at each of these, so they are hidden as non-characters.
_BREAKS = "\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"
_HIDDEN = "".join(map(chr, range(0xFDD0, 0xFDD0 + len(_BREAKS))))
_HIDE, _SHOW = (re.compile(f"[{own}]") for own in (_BREAKS, _HIDDEN))
_SCORE = "score "


def _shown(text: str) -> str:
    return text if text.isprintable() else _SHOW.sub(lambda found: _BREAKS[_HIDDEN.index(found[0])], text)


def parse_po(text: str, name: str) -> Bitext:
    """A plural is a second pair. A fuzzy translation belongs to another source, so it is left out."""
    try:
        catalogue = polib.pofile(
            "\n" + _HIDE.sub(lambda found: _HIDDEN[_BREAKS.index(found[0])], text), encoding="utf-8"
        )
    except (OSError, ValueError, IndexError, KeyError, AttributeError) as error:
        line = re.search(r"line (\d+)", str(error))
        place = f"{name}, line {int(line[1]) - 1}" if line else name
        raise BitextkitError(f"{place}: this is not a PO file's syntax. Check it with msgfmt.") from None
    rows, entries = [], [entry for entry in catalogue if not entry.obsolete]
    for entry in entries:
        forms = [
            "" if entry.fuzzy else own
            for own in [entry.msgstr_plural[n] for n in sorted(entry.msgstr_plural)] or [entry.msgstr]
        ]
        score = score_of(entry.comment.removeprefix(_SCORE) if entry.comment.startswith(_SCORE) else None)
        rows += [
            (entry.msgid, forms[0], score),
            *((entry.msgid_plural, form, score) for form in (forms[1:] or forms) if entry.msgid_plural),
        ]
    if fuzzy := sum(entry.fuzzy for entry in entries):
        warn(f"{name} has {counted(fuzzy, 'fuzzy translation')}, which were left out. Their targets are empty.")
    bitext = Bitext.from_lines([_shown(row[0]) for row in rows], [_shown(row[1]) for row in rows])
    bitext.scores[:] = [row[2] for row in rows]
    source, target = (catalogue.metadata.get(key) or None for key in ("X-Source-Language", "Language"))
    return replace(bitext, source_language=source, target_language=target)


def po_lines(bitext: Bitext) -> Iterator[str]:
    """Each pair's number is its context, since a source may occur twice."""
    fields = {
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "X-Source-Language": bitext.source_language,
        "Language": bitext.target_language,
    }
    yield 'msgid ""\nmsgstr ""'
    yield from (f'"{key}: {value}\\n"' for key, value in fields.items() if value)
    for number, (source, target, score) in enumerate(bitext.scored_texts(), 1):
        yield f'\n#. {_SCORE}{score:.4f}\nmsgctxt "{number}"'
        yield f'msgid "{polib.escape(source)}"\nmsgstr "{polib.escape(target)}"'
