import numpy as np
import pytest
from made_up import sentence_pairs

import bitextkit as bk

PAIRS = sentence_pairs(700)
RESULTS = {
    "bitext": lambda: bk.Bitext.from_lines(*zip(*PAIRS, strict=True)),
    "beads": lambda: RESULTS["bitext"]().beads(),
    "tokens": lambda: bk.tokenize_all([source for source, _ in PAIRS]),
    "links": lambda: bk.train_words(PAIRS).align_all(PAIRS),
    "lexicon": lambda: bk.build_lexicon(PAIRS),
    "phrases": lambda: bk.build_phrases(PAIRS, longest=2),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_slice_or_a_filter_is_a_result(kind, tiny_shards, tmp_path):
    result = RESULTS[kind]()
    items = list(result)
    for chosen in (slice(3), slice(None, None, -97), slice(5, 5)):
        assert list(result[chosen]) == items[chosen]
    assert result[:3] == result[:3] != result[1:4]
    assert list(result[[-1, 2, 2]]) == [items[-1], items[2], items[2]]
    assert list(result[np.arange(len(result)) < 2]) == list(result.select(items[:2].__contains__))[:2] == items[:2]
    result[:3].write(tmp_path / "three")
    assert (tmp_path / "three").read_text("utf-8").count("\n") == 3
    with pytest.raises(bk.BitextkitError, match="Cannot choose"):
        result.select([len(result)])


def test_gold_links_may_be_in_memory():
    links = bk.train_words(PAIRS[:50]).align_all(PAIRS[:50])[:2]
    cells = [[(link.source.position, link.target.position) for link in pair] for pair in links]
    assert bk.evaluate_words(links, cells)["aer"] == bk.evaluate_words(links + links, links + links)["aer"] == 0
    assert bk.evaluate_words(links, [cells[0], ""])["precision"] == len(cells[0]) / (len(cells[0]) + len(cells[1]))
    with pytest.raises(bk.BitextkitError, match="Gold links are"):
        bk.evaluate_words(links, [[1], [2]])
