"""What the engine learns between passes: links from a thinned long text, and how far to trust an encoder."""

import random

import numpy as np
import pytest
from made_up import WORDS, Oracle, sentence_pairs, sides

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


def loosely_translated(count):
    """Return both sides and the gold. The target lacks a third of its words, and some lines are cut in two."""
    rng = random.Random(0)
    sources, targets, gold = [], [], []
    for source, target in sentence_pairs(count):
        words = [word for word in target[:-1].lower().split() if rng.random() < 0.67] or ["а"]
        cut = rng.randrange(len(words)) if rng.random() < 0.3 else 0
        lines = [" ".join(part).capitalize() + "." for part in (words[:cut], words[cut:]) if part]
        gold.append(bk.NumberedBead((len(sources),), tuple(range(len(targets), len(targets) + len(lines)))))
        sources.append(source)
        targets += lines
    return sources, targets, bk.Beads(gold)


@pytest.mark.parametrize("known_share", [0, 0.15, 0.3, 0.5, 1])
def test_an_encoder_does_not_hurt_however_few_words_it_knows(known_share):
    source, target, gold = loosely_translated(SIZE)
    encoder, knowing = Oracle(knows_target=False), Oracle()
    known = random.Random(1).sample(WORDS[1], int(known_share * len(WORDS[1])))
    encoder.vectors |= {word: knowing.vectors[word] for word in known}
    without, with_encoder = (
        bk.evaluate_sentences(bk.align_sentences(source, target, encoder=given), gold)["strict"]["f1"]
        for given in (None, encoder)
    )
    assert without > 0.9
    assert with_encoder >= without - 0.01
