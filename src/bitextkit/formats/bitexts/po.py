"""Gettext's PO files."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.formats.alignments.beads import score_of
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io.decoding import decoded
from bitextkit.formats.sides import ScoredPair, bitext_of
from bitextkit.results.bitext import Bitext

_STRING = re.compile(r'"((?:[^"\\\n]++|\\[\s\S])*+)"')
# A comment or a domain, or a keyword with its strings. Anything else is a fault.
_STATEMENT = re.compile(
    r"(?P<comment>(?:#|domain\b)[^\n]*)"
    r"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr)(?:\s*\[\s*(?P<form>\d{1,3})\s*\])?"
    rf"(?P<strings>(?:\s*{_STRING.pattern})+)|\S"
)
_ESCAPE = re.compile(r"((?:\\[0-3]?[0-7]{1,2}|\\x[0-9A-Fa-f]{1,2})+)|\\([\s\S])")
_ESCAPED = dict(zip('\\"\a\b\f\n\r\t\v', '\\"abfnrtv', strict=True))
_UNESCAPED = {letter: character for character, letter in _ESCAPED.items()} | {"\n": "", "'": "'"}
_ESCAPING = str.maketrans({character: f"\\{letter}" for character, letter in _ESCAPED.items() if letter != "a"})
_CHARSET = re.compile(rb'^(?:msgstr\s*)?"[^\n]*Content-Type:[^\n]*?charset=([\w.:-]+)', re.MULTILINE)
_SCORE = "score "
_PLACES = {"msgctxt": (0,), "msgid": (0,), "msgid_plural": (1,), "msgstr": (1, 2)}
"""After how many sources each keyword may stand."""


@dataclass
class _Message:
    comments: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    """The singular, and perhaps the plural."""
    forms: dict[int, str] = field(default_factory=dict)
    has_context: bool = False

    @property
    def fuzzy(self) -> bool:
        return any(comment.startswith("#,") and "fuzzy" in comment for comment in self.comments)

    @property
    def score(self) -> float:
        scores = (comment.removeprefix(f"#. {_SCORE}") for comment in self.comments if comment.startswith("#. "))
        return score_of(next(scores, None))


def _declared_charset(data: bytes) -> str | None:
    """UTF-8 needs no declaration, and an editor that saves a file in it leaves the old one standing."""
    declared = _CHARSET.search(data)
    if not declared or (not data.isascii() and data.decode(errors="ignore").encode() == data):
        return None
    try:
        charset = codecs.lookup(declared[1].decode()).name
    except LookupError:  # Such as a template's CHARSET.
        return None
    return None if charset.startswith(("utf", "ascii")) else charset


def _unescaped(strings: str, charset: str) -> str:
    if "\\" not in strings:
        return "".join(strings.split('"')[1::2])

    def character(escape: re.Match[str]) -> str:
        if not escape[1]:
            return _UNESCAPED.get(escape[2], escape[0])
        numbers = escape[1].split("\\")[1:]
        return bytes(int(number[1:], 16) if number[0] == "x" else int(number, 8) for number in numbers).decode(charset)

    return "".join(_ESCAPE.sub(character, string) for string in _STRING.findall(strings))


def _entries(text: str, charset: str, name: str) -> Iterator[_Message]:
    def fault(position: int) -> BitextkitError:
        line = text.count("\n", 0, position) + 1
        return BitextkitError(f"{name}, line {line}: this is not a PO file's syntax. Check it with msgfmt.")

    entry = _Message()
    for statement in _STATEMENT.finditer(text):
        keyword = statement["keyword"]
        # Some templates have no msgstr.
        if (entry.forms and keyword != "msgstr") or (entry.sources and keyword in ("msgctxt", "msgid")):
            yield entry
            entry = _Message()
        if comment := statement["comment"]:
            # An obsolete entry is all comments, and takes its flags with it.
            entry.comments = [] if comment.startswith("#~") else [*entry.comments[-100:], comment]
            continue
        if len(entry.sources) not in _PLACES.get(keyword, ()):
            raise fault(statement.start())
        try:
            value = _unescaped(statement["strings"], charset)
        except (UnicodeError, LookupError):
            raise fault(statement.start()) from None
        if keyword == "msgstr":
            entry.forms[int(statement["form"] or 0)] = value
        elif keyword.startswith("msgid"):
            entry.sources.append(value)
        entry.has_context |= keyword == "msgctxt"
    if entry.sources:
        yield entry


def read_po(file: BitextFile) -> Iterator[Bitext]:
    """A plural is a second pair. A fuzzy translation belongs to another source, so it is left out."""
    data = b"".join(file.byte_blocks())
    charset = "utf-8" if file.recoded else _declared_charset(data)
    text = re.sub(r"\r\n?", "\n", "".join(decoded([data], file.label, charset)))
    pairs: list[ScoredPair] = []
    header: dict[str, str] = {}
    fuzzy_count = 0
    for entry in _entries(text, file.encoding or charset or "utf-8", file.label):
        singular, *plurals = entry.sources
        if not singular and not entry.has_context:
            header |= dict(re.findall(r"^([\w-]+): *(.*)", entry.forms.get(0, ""), re.MULTILINE))
            continue
        is_fuzzy = bool(entry.comments) and entry.fuzzy
        score = entry.score if entry.comments else 1.0
        fuzzy_count += is_fuzzy
        forms = ["" if is_fuzzy else form for _, form in sorted(entry.forms.items())] or [""]
        pairs.append((singular, forms[0], score))
        if plurals:
            pairs += [(plurals[0], form, score) for form in forms[1:] or forms]
    if fuzzy_count:
        warn(
            f"{file.label} has {counted(fuzzy_count, 'fuzzy translation')}, which were left out. "
            "Their targets are empty."
        )
    yield file.in_unicode(bitext_of(pairs, [header.get("X-Source-Language"), header.get("Language")]))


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
    pairs = zip(bitext.sources, bitext.targets, bitext.given_scores(), bitext.details(), strict=True)
    for number, (source, target, score, details) in enumerate(pairs, 1):
        yield ""
        yield from (f"# {line}" for _, note in details.notes for line in note.splitlines())
        if score is not None:
            yield f"#. {_SCORE}{score:.4f}"
        yield f'msgctxt "{number}"'
        yield f'msgid "{_escaped(source)}"\nmsgstr "{_escaped(target)}"'


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"') if text.isprintable() else text.translate(_ESCAPING)
