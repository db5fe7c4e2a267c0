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
        list(as_bitext(PAIRS)),
        [{"tgt": target, "id": 7, "src": source} for source, target in PAIRS],
        [{"translation": {"en": source, "fil": target}} for source, target in PAIRS],
        [([source], [target]) for source, target in PAIRS],
    ],
    ids=["tuples", "array", "dicts", "beads", "other keys", "datasets", "tokens"],
)
def test_pairs_as_people_hold_them(rows):
    assert [bead[:2] for bead in as_bitext(rows)] == PAIRS


@pytest.mark.parametrize("rows", [["ab"], [("a", "b", "c")], [("a", None)], [7], None, [(["a"], ["b"]), ("a", "b")]])
def test_what_is_no_pair_is_refused(rows):
    with pytest.raises(bk.BitextkitError, match=r"Item [01]"):
        as_bitext(rows)


def test_a_string_is_not_a_list_of_sentences():
    with pytest.raises(bk.BitextkitError, match="not one string"):
        bk.tokenize_all("Hello world")
    with pytest.raises(bk.BitextkitError, match="one string"):
        bk.tokenize(["Hello", "world"])


def test_token_lists_stay_as_they_are_cut():
    links = bk.train_words([(["New", "York's"], ["a", "b-", "c"])] * 3).align_all([(["York's."], ["b-"])])
    assert [token.text for token in links[0].source] == ["York's."]


def test_a_data_frame_is_read_as_a_file_is():
    frame = pytest.importorskip("pandas").DataFrame(
        {"id": [1, 2], "fil": ["isa", None], "ceb": ["usa", "duha"], "en": ["one", "two"]}
    )
    bitext = bk.read_bitext(frame, source_language="en", target_language="fil")
    assert [bead[:2] for bead in bitext] == [("one", "isa"), ("two", "")]
    assert len(bk.align_sentences(["one"], ["usa"], parallel=frame[["en", "ceb"]])) == 1
    with pytest.raises(bk.BitextkitError, match="columns"):
        as_bitext(frame)


def test_bitexts_add_up(examples):
    bitext = bk.align_sentences(bk.pair_documents(*map(bk.read_documents, examples)))
    assert list(bitext[:20] + bitext[20:]) == list(bitext)
    assert [bead[:2] for bead in bitext[:1] + PAIRS] == [bitext[0][:2], *PAIRS]
    with pytest.raises(bk.BitextkitError, match="has en where the other has fil"):
        as_bitext([{"en": "a", "fil": "b"}]) + as_bitext([{"fil": "b", "en": "a"}])


def test_a_misspelt_keyword_gets_our_error(examples):
    with pytest.raises(bk.BitextkitError, match='Use "source_language"'):
        bk.read_pairs(*examples, source_lang="en")
