import pytest
from hypothesis import given, strategies as st

import bitextkit as bk

FIGURES = "||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||"
ESCAPED = [
    f"&lt;&#91;&#124;&#93;&gt; ||| &quot;&amp;lt; {FIGURES}",
    f"and ||| &amp; {FIGURES}",
    f"don &apos;t ||| nicht {FIGURES}",
]


def table_of(pairs):
    bitext = bk.Bitext.from_lines(*zip(*pairs, strict=True), tokenized=True)
    texts = [bk.tokenize_all(side, tokenized=True) for side in (bitext.sources, bitext.targets)]
    return bk.build_phrases(bitext, bk.Links.from_rows(*texts, [[(0, 0, 1)]] * len(pairs)))


def phrases(table):
    return [tuple(entry.phrases) for entry in table]


def test_escapes_are_undone_once_and_come_back(cli, write):
    path = write("table", ESCAPED)
    assert phrases(bk.read_phrases(path)) == [("<[|]>", '"&lt;'), ("and", "&"), ("don 't", "nicht")]
    assert cli("table", "merge", path).lines == ESCAPED
    assert cli("table", "one-to-one", path).lines == ESCAPED[:2]


@pytest.mark.parametrize(("text", "gloss"), [("don 't and", "nicht &"), ("don &apos;t and", "nicht &amp;")])
def test_plain_and_escaped_text_are_translated_in_kind(cli, write, text, gloss):
    assert cli("translate", write("text", [text]), "--tokenized", "--table", write("table", ESCAPED)).lines == [gloss]


def test_beside_a_bare_character_an_entity_is_text(tmp_path):
    pairs = [("&", "&lt;"), ("&amp;", "<"), ("a|b", "'")]
    table_of(pairs).write(tmp_path / "table")
    assert phrases(bk.read_phrases(tmp_path / "table")) == pairs
    assert phrases(bk.read_phrases(tmp_path / "table", words=["&amp;"])) == pairs[1:2]


def test_a_table_that_was_read_merges_with_one_of_the_escaped_corpus(tmp_path):
    table = table_of([("&apos;t", "&amp;")])
    table.write(tmp_path / "table")
    bk.merge_phrases([table, bk.read_phrases(tmp_path / "table")]).write(tmp_path / "merged")
    assert (tmp_path / "merged").read_text() == "&apos;t ||| &amp; ||| 1 1 1 1 ||| 0-0 ||| 2 2 2 ||| |||\n"


WORD = st.lists(st.sampled_from(["a", "&", "&amp;", "amp;", "&apos;", "'", "|", "&#91;"]), min_size=1, max_size=2).map(
    "".join
)


@given(st.lists(st.tuples(WORD, WORD), min_size=1, max_size=4), st.sampled_from(["moses", "anymalign"]))
def test_any_table_keeps_its_bytes_and_order_when_read_and_written(tmp_path_factory, pairs, format):
    folder = tmp_path_factory.mktemp("tables")
    table_of(pairs).write(folder / "first", format)
    bk.merge_phrases([bk.read_phrases(folder / "first")]).write(folder / "second", format)
    assert (folder / "first").read_bytes() == (folder / "second").read_bytes()
