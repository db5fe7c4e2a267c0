"""A glossary as a termbase: TBX-Basic, in the 2008 edition of ISO 30042, whose root is <martif>."""

from collections.abc import Iterator
from dataclasses import replace

from bitextkit.core.errors import BitextkitError
from bitextkit.core.version import __version__
from bitextkit.formats.io import xml
from bitextkit.results.bitext import Bitext
from bitextkit.results.lexicon import Glossary, Term


def _term_lines(text: str, status: str, example: str, note: str) -> Iterator[str]:
    yield "          <tig>"
    yield f"            <term>{xml.escaped(text)}</term>"
    if status:
        yield f'            <termNote type="administrativeStatus">{status}Term-admn-sts</termNote>'
    yield f'            <descrip type="context">{xml.escaped(example)}</descrip>'
    if note:
        yield f"            <note>{xml.escaped(note)}</note>"
    yield "          </tig>"


def _entry_lines(number: int, term: Term, languages: tuple[str, str]) -> Iterator[str]:
    """Where a term has several translations, the commonest is preferred and the others are admitted."""
    source_language, target_language = languages
    note = f"Score: {term.score:.4f}. Count: {term.occurrences}."
    if term.inconsistent:
        note += f" Inconsistent: {term.inconsistency}."
    yield f'      <termEntry id="term{number}">'
    yield f"        <note>{xml.escaped(note)}</note>"
    yield f'        <langSet xml:lang="{source_language}">'
    variants = f"Variants: {'; '.join(term.variants)}" if term.variants else ""
    yield from _term_lines(term.source, "", term.translations[0].source_example, variants)
    yield "        </langSet>"
    yield f'        <langSet xml:lang="{target_language}">'
    for place, translation in enumerate(term.translations):
        status = "admitted" if place else "preferred"
        yield from _term_lines(translation.target, status if term.inconsistent else "", translation.target_example, "")
    yield "        </langSet>"
    yield "      </termEntry>"


def _examples(glossary: Glossary) -> Bitext:
    translations = [translation for term in glossary for translation in term.translations]
    sources = [translation.source_example for translation in translations]
    targets = [translation.target_example for translation in translations]
    examples = Bitext.from_lines(sources, targets)
    return replace(examples, source_language=glossary.source_language, target_language=glossary.target_language)


def tbx_lines(glossary: Glossary) -> Iterator[str]:
    if not glossary:
        raise BitextkitError("No terms were found, and a TBX file must hold one. Give more text, or write TSV.")
    examples = _examples(glossary)
    languages = xml.languages(examples)
    yield xml.DECLARATION
    yield f'<martif type="TBX-Basic" xml:lang="{languages[0]}">'
    yield "  <martifHeader>"
    yield f"    <fileDesc><sourceDesc><p>Extracted by bitextkit {__version__}</p></sourceDesc></fileDesc>"
    yield '    <encodingDesc><p type="XCSURI">TBXBasicXCSV02.xcs</p></encodingDesc>'
    yield "  </martifHeader>"
    yield "  <text>"
    yield "    <body>"
    for number, term in enumerate(glossary, 1):
        yield from _entry_lines(number, term, languages)
    yield "    </body>"
    yield "  </text>"
    yield "</martif>"
    xml.warn_of_controls(examples)
