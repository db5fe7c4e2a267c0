"""What the engine learns between passes: links from a thinned long text, and how far to trust an encoder."""

import numpy as np
import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.sentences.auto import word_features
from bitextkit.sentences.auto.embedding_features import EncoderReliability
from bitextkit.sentences.inputs.embeddings import centred
from bitextkit.sentences.inputs.layout import Layout
from bitextkit.sentences.lattice.path import Path
from bitextkit.words.counts import WordPairs

SIZE = 400
LAYOUT = Layout([bk.DocumentPair(*map(bk.Document, sides(sentence_pairs(SIZE))))])
DIAGONAL = Path(np.arange(SIZE + 1).repeat(2).reshape(-1, 2), np.ones(SIZE), np.zeros(SIZE))


def test_a_long_text_trains_on_all_its_rare_terms_and_some_of_its_common_ones(monkeypatch):
    both = LAYOUT.sides()
    monkeypatch.setattr(word_features, "LARGE", 0)
    links = word_features.LinkLearner(both, WordPairs.none()).links(both, DIAGONAL, np.ones(SIZE))
    for side, kept in zip(both, links.occurrences, strict=True):
        counts = np.bincount(side.text.values)
        assert kept.sum() == pytest.approx(0.4 * counts.sum(), rel=0.1)
        assert kept[counts == counts.min()] == pytest.approx(counts.min())
        assert 0 < kept[counts.argmax()] < 0.4 * counts.max()
    assert len(links.terms.counts) > 0.25 * len(both[0].text.values)
    assert (links.sentences[0] == links.sentences[1]).all()
    for side, sentences, terms in zip(both, links.sentences, links.terms, strict=False):
        assert all(term in side.text[sentence] for sentence, term in zip(sentences, terms, strict=True))


@pytest.mark.parametrize(("least", "most", "trust"), [(0.7, 1, 1), (0.05, 0.7, 0.2), (0, 0, 0)])
def test_an_encoder_is_trusted_as_far_as_its_cosines_are_steady(least, most, trust):
    """The second nearly always ranks a translation above its neighbours."""
    rng = np.random.default_rng(0)
    source, noise = rng.normal(size=(2, SIZE, 300))
    cosines = rng.uniform(least, most, (SIZE, 1))
    target = cosines * source + np.sqrt(1 - cosines**2) * noise
    both = LAYOUT.sides(vectors=(centred(source), centred(target)))
    assert EncoderReliability.learn(both, DIAGONAL, np.ones(SIZE)).trust == pytest.approx(trust, abs=0.1)
