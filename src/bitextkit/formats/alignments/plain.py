"""Plain text for people and for line-based tools."""

from collections.abc import Iterator

from bitextkit.formats.bitexts.tsv import one_line
from bitextkit.results.document import Document
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText


def sentence_lines(document: Document) -> Iterator[str]:
    return map(one_line, document.sentences)


def token_lines(text: TokenizedText) -> Iterator[str]:
    return (one_line(" ".join(text.pieces(number))) for number in range(len(text.sentences)))


def link_lines(links: Links) -> Iterator[str]:
    """A line for each pair, such as `child[1]=bata[4]  eggs[3]=itlog[2]`."""
    for pair in range(len(links)):
        source, target = links.source.pieces(pair), links.target.pieces(pair)
        yield one_line("  ".join(f"{source[i]}[{i}]={target[j]}[{j}]" for i, j, _ in links.scored_cells(pair)))
