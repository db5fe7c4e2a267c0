"""Names that Myanmar text spells by their sound. The sentences are model-written."""

import pytest

from bitextkit.lexical.sounds import SYLLABLE, name_sound, syllable_sound
from bitextkit.mining.corpus import NAME, NUMBER, Corpus, with_shared_names

ENGLISH = ["He went to Jerusalem.", "She saw Hiroshima and Arizona.", "It rains in Copenhagen.", "We eat rice."]
MYANMAR = [
    "သူသည် ယေရုရှလင်မြို့သို့ သွားသည်။",
    "သူမသည် ဟီရိုးရှီးမားနှင့် အရီဇိုးနားကို မြင်သည်။",
    "ကျွန်တော်တို့ ထမင်းစားသည်။",
]


def words_of(corpus, kind):
    rows = [corpus.text.ids[row] for row in range(len(corpus))]
    return [[corpus.text.words[word] for word in row if corpus.kinds[word] == kind] for row in rows]


@pytest.mark.parametrize(("myanmar", "english"), [("တိုယိုတာ", "toyota"), ("ပါရီ", "pari"), ("ဟီရိုးရှီးမား", "hiroshima")])
def test_both_spellings_give_the_same_sounds(myanmar, english):
    assert "".join(map(syllable_sound, SYLLABLE.findall(myanmar))) == name_sound(english)


@pytest.mark.parametrize("myanmar_side", [0, 1])
def test_names_are_written_into_the_sentences_that_spell_them(myanmar_side):
    order = slice(None, None, -1 if myanmar_side else 1)
    before = Corpus.of(MYANMAR), Corpus.of(ENGLISH)
    myanmar, english = with_shared_names(before[order])[order]
    assert words_of(myanmar, NAME) == [["jerusalem"], ["hiroshima", "arizona"], []]
    assert (myanmar.token_counts - before[0].token_counts).tolist() == [1, 2, 0]
    assert myanmar.sentences == MYANMAR and english is before[1]


@pytest.mark.parametrize("sentences", [["က"], ["ယေရု", "ရှလင်"], ["ယေရု၊ ရှလင်"], ["ယေရု\u00a0x\u200b ရှလင်"]])
def test_a_name_does_not_reach_over_a_mark_a_word_or_the_end_of_a_sentence(sentences):
    myanmar, _ = with_shared_names((Corpus.of(sentences), Corpus.of(ENGLISH)))
    assert "jerusalem" not in myanmar.text.words


def test_particles_are_parted_from_latin_names_and_from_numbers():
    corpus = Corpus.of(["သူက Kenny Milerကို ၂၀ပွဲ တွေ့သည်။"])
    assert words_of(corpus, NAME) == [["kenny", "miler"]]
    assert words_of(corpus, NUMBER) == [["20"]]
