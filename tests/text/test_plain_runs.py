from hypothesis import given, settings, strategies as st

from bitextkit.text import tokens


@settings(max_examples=400)
@given(st.from_regex(tokens._PLAIN_RUN, fullmatch=True))
def test_a_plain_run_is_cut_as_icu_would_cut_it(run):
    opening, word, closing = tokens._PLAIN_RUN.fullmatch(run).groups()
    assert [*opening, word, *closing] == list(tokens._split_by_icu(run))
