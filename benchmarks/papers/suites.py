"""The helpers that the experiments borrow from the benchmark suites, which lie one folder up."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from chain_suites import write_books
from measure import table, write_lines
from pages import DOCS, replace_marked
from sentence_suites import CLASSICS as SENTENCE_CLASSICS, _disturbed as disturbed
from word_suites import with_mean

__all__ = [
    "DOCS",
    "SENTENCE_CLASSICS",
    "disturbed",
    "replace_marked",
    "table",
    "with_mean",
    "write_books",
    "write_lines",
]
