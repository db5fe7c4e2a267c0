"""Finding a text among a document's sentences, whatever its blanks."""

from collections.abc import Iterable
from itertools import accumulate

MOST_MISSED = 200  # Each miss searches all the text.


def _squeezed(text: str) -> str:
    return "".join(text.replace(" ~~~ ", " ").split())  # hunalign joins sentences with ~~~.


class Finder:
    """Finds texts as runs of whole sentences, each after the one before if it can."""

    def __init__(self, sentences: Iterable[str]) -> None:
        squeezed = list(map(_squeezed, sentences))
        self._whole = "".join(squeezed)
        self._offsets = list(accumulate(map(len, squeezed), initial=0))
        self._starting = {offset: number for number, offset in enumerate(self._offsets)}
        self._ending = {offset: number for number, offset in reversed(list(enumerate(self._offsets)))}
        self._cursor = 0

    def go_to(self, sentence: int) -> None:
        self._cursor = self._offsets[sentence]

    def _search_from(self, start: int, text: str) -> int:
        while (start := self._whole.find(text, start)) >= 0:
            if start in self._starting and start + len(text) in self._ending:
                break
            start += 1
        return start

    def find(self, text: str, anywhere: bool = True) -> range | None:
        """Return the numbers of the sentences. With `anywhere`, they may also come before the last ones found."""
        text = _squeezed(text)
        start = self._search_from(self._cursor, text)
        if start < 0 and anywhere:
            start = self._search_from(0, text)
        if start < 0:
            return None
        self._cursor = start + len(text)
        return range(self._starting[start], self._ending[self._cursor])
