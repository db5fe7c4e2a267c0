"""Moses's conventions, and its lexical tables."""

from collections.abc import Iterator

from bitextkit.results.lexicon import NULL, Lexicon

SEPARATOR, ESCAPED_BAR = "|||", "&#124;"


def escaped(word: str) -> str:
    """To Moses, a bar separates factors and fields."""
    return word.replace("|", ESCAPED_BAR)


def lexical_lines(lexicon: Lexicon, backward: bool = False, with_null: bool = True) -> Iterator[str]:
    """The predicted word comes first. Terms of several words have no place here."""
    for entry in lexicon.entries:
        source, target = escaped(entry.source), escaped(entry.target)
        if " " not in source + target and (with_null or NULL not in (source, target)):
            yield f"{source} {target} {entry.backward:.7f}" if backward else f"{target} {source} {entry.forward:.7f}"
