"""Names that another script spells by their sound. The sentences are model-written."""

import pytest

from bitextkit.lexical.bags import TermBags
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.sounds import SYLLABLE, main_script, reading_of, syllable_sound
from bitextkit.mining.corpus import NAME, NUMBER, Corpus, with_shared_names
from bitextkit.sentences.inputs.side import number_terms
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode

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
    assert ["".join(map(syllable_sound, SYLLABLE.findall(myanmar)))] == reading_of("MYANMAR").name_sounds([english])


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


def test_a_thai_name_that_the_word_breaker_cuts_up_is_written_in():
    thai = Corpus.of(["ประธานาธิบดีของ มาซิโดเนีย กล่าวว่าฝนตก", "เรากินข้าว"])
    named, _ = with_shared_names((thai, Corpus.of(["It rains in Macedonia.", "We eat rice."])))
    assert words_of(named, NAME) == [["macedonia"], []]


def cognates_of(*texts):
    """Return the pairs of terms as the sentence aligner has them, with their counts."""
    sides = []
    for text in texts:
        encoded = encode(tokenize_all([text]))
        terms, terms_of_word = number_terms(encoded.words)
        sides.append(TermBags(encoded.words, terms, terms_of_word, encoded.ids.expanded(terms_of_word)))
    pairs = zip(*find_cognates(sides), strict=True)
    return {(sides[0].terms[source], sides[1].terms[target]): count for source, target, count in pairs}


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        ("Macedonia", "मैसेडोनिया"),
        ("Manchester", "مانچسٹر"),
        ("Manchester", "ማንቸስተር"),
        ("Florence", "Флоренс"),
        ("Scotland", "สกอตแลนด์"),
        ("Македония", "मकेदोनिया"),
    ],
)
def test_names_are_cognates_across_scripts_either_way_round(name, spelt):
    [((source, target), count)] = cognates_of(name, spelt).items()
    assert count > 0.5
    assert cognates_of(spelt, name)[target, source] > 0.5


def test_the_pieces_of_a_myanmar_name_are_its_cognates():
    cognates = cognates_of(ENGLISH[1], MYANMAR[1])
    pieces = [target for source, target in cognates if source == "hiro"]
    assert sorted(pieces) == sorted(["ဟီ", "ရိုး", "ရှီး", "မား"])


def test_unlike_words_and_words_of_one_script_are_not_compared_by_sound():
    assert not cognates_of("Manchester", "मैसेडोनिया")
    assert not cognates_of("Florence", "Phlorens")


@pytest.mark.parametrize("texts", [("12", "मैसेडोनिया"), ("a", "က"), ("ก", "က"), ("猫", "cat"), ("ß", "ʼ ا")])
def test_text_with_next_to_no_sounds(texts):
    assert not cognates_of(*texts)


def test_the_main_script_passes_over_numbers_and_quoted_words():
    assert main_script(["12", "13", "14", ".", "bbc", "यह", "है"]) == "DEVANAGARI"
