"""Writing measured tables into the manual, between the lines <!-- NAME --> and <!-- end -->."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def replace_marked(name, text):
    marked = re.compile(f"<!-- {re.escape(name)} -->\n(.*?)<!-- end -->", re.DOTALL)
    for page in sorted(DOCS.rglob("*.md")):
        content = page.read_text("utf-8")
        if place := marked.search(content):
            page.write_text(f"{content[: place.start(1)]}\n{text}\n{content[place.end(1) :]}", "utf-8")
            return
    raise SystemExit(f"No page in {DOCS} has a place for a table. Add the lines <!-- {name} --> and <!-- end -->.")
