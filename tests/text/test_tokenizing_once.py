from pathlib import Path

from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.text import tokens

EXAMPLES = Path(__file__).parents[2] / "examples"
SENTENCES = st.lists(st.sampled_from(["", "l'eau, claire", "eau l'eau", "mag-aral 中文", "claire .", " "]), max_size=6)


def contents(text):
    return list(text.forms), text.ids.values.tolist(), text.ids.offsets.tolist()


@given(st.lists(SENTENCES, max_size=4))
def test_what_came_before_changes_nothing(calls):
    afresh = [contents(bk.tokenize_all(sentences)) for sentences in calls]
    with tokens.tokenizing_once():
        assert [contents(bk.tokenize_all(sentences)) for sentences in calls] == afresh


def test_a_run_tokenises_no_text_twice(tmp_path, monkeypatch):
    seen = []
    tokenize_runs = tokens._tokenize_runs
    monkeypatch.setattr(tokens, "_tokenize_runs", lambda texts: seen.extend(texts) or tokenize_runs(texts))
    done = bk.run(EXAMPLES / "english/typhoon.txt", EXAMPLES / "filipino/typhoon.txt", tmp_path / "out", threads=1)
    assert set(done.corpus.sources) <= set(seen)
    assert len(seen) == len(set(seen))
    assert not tokens._known
