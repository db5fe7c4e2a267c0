"""The page as one file, with its script, its styles and its rows."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from pathlib import Path

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.core.threads import use_threads
from bitextkit.formats.alignments.review_json import IN_PAGE, review_lines
from bitextkit.formats.alignments.review_rows import bitext_to_review
from bitextkit.formats.alignments.review_tokens import with_tokens
from bitextkit.formats.io.reading import extension
from bitextkit.formats.io.writing import write_lines
from bitextkit.results.bitext import BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.results.review import Review
from bitextkit.views.review.realign import realigned
from bitextkit.views.review.rows import with_given_links, with_links
from bitextkit.words.model import WordModel

MOST_ROWS = 200_000
_ASSETS = Path(__file__).with_name("assets")
_THEME = Path(__file__).parent.with_name("theme.css")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


def _modules(name: str, done: set[str]) -> Iterator[str]:
    """Yield a module after those that it imports, as parts of one script. Their top-level names must differ."""
    done.add(name)
    text = (_ASSETS / name).read_text("utf-8")
    for imported in _IMPORT.findall(text):
        if imported not in done:
            yield from _modules(imported, done)
    yield re.sub("(?m)^export ", "", _IMPORT.sub("", text))


def html_lines(name: str, title: str, data: Sequence[str] = (), served: str = "") -> Iterator[str]:
    """Join the files `name`.html, .css and .js, and the review file in `data`. Only that script may run."""
    script = "\n".join(_modules(f"{name}.js", set()))
    allowed = f"script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; {allowed}"
    # Work is kept in the browser under this name, so the same rows find their corrections again.
    identity = sha256("".join(data).encode()).hexdigest()[:32]
    data_served = f' data-served="{escape(str(served))}"' if served else ""
    yield f'<!doctype html>\n<html lang="en" data-identity="{identity}"{data_served}><head>'
    yield f'<meta charset="utf-8"><title>{escape(title)}</title>'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"""<meta http-equiv="Content-Security-Policy" content="{policy}{"; connect-src 'self'" * bool(served)}">"""
    if data:
        yield IN_PAGE
        yield from (line.replace("<", "\\u003c") for line in data)
        yield "</script>"
    styles = (path.read_text("utf-8") for path in (_THEME, _ASSETS / "words.css", _ASSETS / f"{name}.css"))
    yield f"<style>\n{''.join(styles)}</style></head><body>\n{(_ASSETS / f'{name}.html').read_text('utf-8')}"
    yield f'<script type="module">{script}</script></body></html>'


def page_format(path: PathLike, format: str | None) -> str:
    chosen = format or ("review" if extension(path) == "json" else "html")
    check_choice(chosen, ("html", "review"), "format")
    return chosen


@dataclass(frozen=True, repr=False)
class ReviewPage(Review):
    """A review with its tokens and links."""

    def lines(self, served: str = "") -> Iterator[str]:
        names = [name for name in self.documents[self.rows[0].document] if name] if self.rows else []
        title = " · ".join([*names[:1], "bitextkit review"])
        return html_lines("review", title, list(review_lines(self)), served)

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write the page; or a review file, if the name ends in .json."""
        write_lines(path, self.lines() if page_format(path, format) == "html" else review_lines(self))


def check_size(rows: int) -> None:
    if not 0 < rows <= MOST_ROWS:
        remedy = "Review a part: some lines, or some documents with --source-glob" if rows else "Check the input"
        raise BitextkitError(f"There are {rows:,} rows, and a page holds from 1 to {MOST_ROWS:,}. {remedy}.")


def review(
    alignment: Review | BitextLike,
    *,
    links: Links | PathLike | None = None,
    model: WordModel | None = None,
    realign: bool = False,
    threads: int | None = None,
) -> ReviewPage:
    """Make the page for a bitext, or for a review that was saved.

    Its words are linked by the given `links`, else by the `model`, else by one learnt from these rows. With `realign`,
    the rows that no one has confirmed, mended, edited, checked or deleted are aligned again.
    """
    given = alignment if isinstance(alignment, Review) else as_bitext(alignment)
    check_size(len(given))
    if links is not None and (model or realign):
        raise BitextkitError("With links, nothing is aligned. Leave out the model and realigning.")
    with use_threads(threads):
        rows = with_tokens(given if isinstance(given, Review) else bitext_to_review(given))
        rows = realigned(rows, model) if realign else rows
        rows = with_links(rows, model) if links is None else with_given_links(rows, links)
    return ReviewPage(**vars(rows))
