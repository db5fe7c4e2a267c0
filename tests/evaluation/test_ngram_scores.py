import pytest
import sacrebleu
from hypothesis import assume, given, strategies as st
from nltk.translate.nist_score import corpus_nist

import bitextkit as bk
from bitextkit.evaluation import ngram_scores

LINES = st.lists(st.sampled_from(["a", "b", "ab", "é", "c."]), max_size=8).map(" ".join)


@pytest.mark.parametrize("reference_count", [1, 3])
@given(st.data())
def test_the_scores_are_those_of_sacrebleu_and_nltk(monkeypatch, reference_count, data):
    monkeypatch.setattr(ngram_scores, "_LINES_AT_ONCE", 2)
    rows = data.draw(st.lists(st.tuples(*[LINES] * (reference_count + 1)), min_size=1, max_size=5))
    translation, *references = map(list, zip(*rows, strict=True))
    assume(all(map(any, references)))
    scores = bk.evaluate_translation(translation, *references, metrics=["bleu", "chrf", "nist"])
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(translation, references).score)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(translation, references).score)

    tokens = [[line.replace(".", " .").split() for line in row] for row in rows]
    orders = min(5, max(len(row[0]) for row in tokens))
    expected = corpus_nist([row[1:] for row in tokens], [row[0] for row in tokens], orders) if orders else 0
    assert scores["nist"] == pytest.approx(expected)
