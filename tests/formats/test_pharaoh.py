import pytest
from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.formats.alignments import pharaoh

POSITIONS = st.integers(0, 12) | st.integers(0, 1200)


@given(st.lists(st.lists(st.tuples(POSITIONS, POSITIONS, st.just(1.0)), max_size=4), max_size=12))
def test_lines_equal_plain_formatting(rows):
    text = bk.tokenize_all([""] * len(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pharaoh, "_PAIRS_AT_ONCE", 5)
        written = b"".join(pharaoh.pharaoh_lines(bk.Links.from_rows(text, text, rows))).decode()
    assert written == "".join(" ".join(f"{i}-{j}" for i, j, _ in row) + "\n" for row in rows)
