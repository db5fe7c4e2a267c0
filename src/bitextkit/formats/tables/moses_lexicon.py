"""Moses's lexical tables, which are also Marian's shortlists."""

from collections.abc import Iterator

from bitextkit.results.lexicon import NULL, Lexicon
from bitextkit.results.moses_escapes import escape_bars


def lexical_lines(lexicon: Lexicon, backward: bool = False, with_null: bool = True) -> Iterator[str]:
    """The predicted word comes first. Terms of several words have no place here."""
    for entry in lexicon.entries:
        source, target = escape_bars(entry.source), escape_bars(entry.target)
        if " " not in source + target and (with_null or NULL not in (source, target)):
            yield f"{source} {target} {entry.backward:.7f}" if backward else f"{target} {source} {entry.forward:.7f}"
