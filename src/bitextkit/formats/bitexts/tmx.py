"""TMX 1.4 translation memories."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.core.version import __version__
from bitextkit.formats.io import xml
from bitextkit.results.bitext import Bitext
from bitextkit.text.languages import base_language

# These hold another format's markup, not text.
_CODES = dict.fromkeys(("bpt", "ept", "ph", "it", "ut"), "")


def _chosen(present: Sequence[str], wanted: Sequence[str | None], first: str, name: str) -> list[str]:
    """Return the source's code and the target's. The header's language is the source unless the user says otherwise."""
    # Regions tell languages apart only where both sides have the same one.
    bases = list(dict.fromkeys(map(base_language, present)))
    groups = (
        [next(code for code in present if base_language(code) == base) for base in bases]
        if len(bases) > 1
        else list(present)
    )
    codes = [code and _nearest(present, code) for code in wanted]
    rest = [code for code in groups if not any(own and _nearest(groups, own) == code for own in codes)]
    rest.sort(key=lambda code: code != _nearest(groups, first))
    missing = [code for code, found in zip(wanted, codes, strict=True) if code and not found]
    if not wanted[0] and rest and rest[0] == _nearest(groups, first):
        codes[0] = rest.pop(0)
    open_sides = sum(not code for code in codes)
    if (missing and not all(code.startswith("und-") for code in rest)) or 0 < open_sides < len(rest):
        raise BitextkitError(
            f"{name} has the languages {listed(present)}. Choose two of them with --source-lang and --target-lang."
        )
    return [code or (rest.pop(0) if rest else "") for code in codes]


def _nearest(codes: Iterable[str], wanted: str) -> str:
    alike = [code for code in codes if base_language(code) == base_language(wanted) and code]
    return min(alike, key=lambda code: (code.lower() != wanted.lower(), "-" in code), default="")


def parse_tmx(units: Iterable[xml.Element], name: str, languages: Sequence[str | None]) -> Bitext:
    """The `units` end with the root. A unit that lacks a language has an empty side."""
    rows, scores, first = list[dict[str, str]](), [], ""
    for unit in units:
        if xml.local_name(unit) != "tu":
            first = next((header.get("srclang", "") for header in unit.iterchildren("{*}header")), "")
            continue
        rows.append({})
        scores.append(1.0)
        for child in unit:
            if child.get("type") == "x-score":
                scores[-1] = xml.score_of(child.text)
            elif xml.local_name(child) == "tuv":
                code = (child.get(xml.LANG) or child.get("lang") or "und").replace("_", "-")
                rows[-1].setdefault(code, xml.text_of(next(child.iterchildren("{*}seg"), None), _CODES))
    present = list(Counter(code for row in rows for code in row))
    codes = _chosen(present, languages, first, name) if present else ["", ""]
    others = [[own for own in present if own not in codes and _nearest(codes, own) == code] for code in codes]
    sides = [
        [next((row[own] for own in (code, *more) if own in row), "") for row in rows]
        for code, more in zip(codes, others, strict=True)
    ]
    bitext = Bitext.from_lines(*sides)
    bitext.scores[:] = scores
    return replace(bitext, source_language=xml.known(codes[0]), target_language=xml.known(codes[1]))


def tmx_lines(bitext: Bitext) -> Iterator[str]:
    """A bead with one side becomes a unit with one variant."""
    languages = xml.languages(bitext)
    yield xml.DECLARATION
    yield '<tmx version="1.4">'
    yield (
        f'  <header creationtool="bitextkit" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="bitextkit" adminlang="en" srclang="{languages[0]}" datatype="plaintext"/>'
    )
    yield "  <body>"
    for number, (source, target, score) in enumerate(bitext.scored_texts(), 1):
        variants = "".join(
            f'      <tuv xml:lang="{language}"><seg>{xml.escaped(text)}</seg></tuv>\n'
            for language, text in zip(languages, (source, target), strict=True)
            if text.strip()
        )
        if variants:
            yield f'    <tu tuid="{number}">\n      <prop type="x-score">{score:.4f}</prop>\n{variants}    </tu>'
    yield "  </body>"
    yield "</tmx>"
    xml.warn_of_controls(bitext)
