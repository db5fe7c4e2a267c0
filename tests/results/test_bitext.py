import numpy as np
import pytest

import bitextkit as bk
from bitextkit.results.bitext import as_bitext

PAIRS = [("one", "isa"), ("two", "dalawa")]


def test_by_document_does_not_depend_on_the_order_of_beads(examples):
    bitext = bk.align_sentences(bk.pair_documents(*map(bk.read_documents, examples)))
    shuffled = bitext.select(np.argsort(-bitext.scores))
    for part, right in zip(shuffled.by_document(), bitext.by_document(), strict=True):
        assert part.documents == right.documents and len(part) > 10
        assert sorted(part, key=repr) == sorted(right, key=repr)


@pytest.mark.parametrize(
    "rows",
    [
        PAIRS,
        np.array(PAIRS),
        [{"target": target, "source": source} for source, target in PAIRS],
        as_bitext(PAIRS)[:],
    ],
    ids=["tuples", "array", "dicts", "beads"],
)
def test_pairs_as_people_hold_them(rows):
    assert [bead[:2] for bead in as_bitext(rows)] == PAIRS


@pytest.mark.parametrize("rows", [["ab"], [{"en": "a", "fil": "b"}], [("a", "b", "c")], [("a", None)], [7], None])
def test_what_is_no_pair_is_refused(rows):
    with pytest.raises(bk.BitextkitError, match="Item 0"):
        as_bitext(rows)


def test_a_string_is_not_a_list_of_sentences():
    with pytest.raises(bk.BitextkitError, match="not one string"):
        bk.tokenize_all("Hello world")
    with pytest.raises(bk.BitextkitError, match="one string"):
        bk.tokenize(["Hello", "world"])
