"""The short cut for the usual ends of sentences decides as the full rules do."""

from unittest import mock

from hypothesis import given, settings, strategies as st

import bitextkit as bk

PARTS = [
    *"said said Ford Dr vs a IV 12 government правительство The Then Он он x.y ไทย".split(),
    *'. . . ? ! ; ( ) , " “ ” » «'.split(),
]
SEPARATORS = ["", " ", " ", ". ", ". ", "\n"]
TEXT = st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from(SEPARATORS)).map("".join), max_size=40).map("".join)


@settings(max_examples=300)
@given(TEXT)
def test_it_changes_no_end(text):
    quickly = bk.split_sentences(text * 2).spans
    with mock.patch("bitextkit.text.splitting.ends._usual_end", return_value=0):
        assert quickly == bk.split_sentences(text * 2).spans
