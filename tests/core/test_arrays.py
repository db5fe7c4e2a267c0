import numpy as np
from hypothesis import given, strategies as st

from bitextkit.core.arrays import Ragged, offsets_of


@given(st.lists(st.lists(st.integers(0, 3))), st.lists(st.lists(st.integers(0, 99)), min_size=4, max_size=4))
def test_expanding_replaces_each_value_by_its_row(rows, table):
    def as_ragged(lists):
        return Ragged(np.array([value for row in lists for value in row], np.int32), offsets_of(list(map(len, lists))))

    expanded = as_ragged(rows).expanded(as_ragged(table))
    assert [expanded[n].tolist() for n in range(len(rows))] == [
        [value for chosen in row for value in table[chosen]] for row in rows
    ]
