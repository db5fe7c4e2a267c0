import textwrap
import unicodedata

import pytest
from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.text.normalize import matching_key
from bitextkit.text.sentences import join_sentences

TEXT = st.text(
    st.one_of(st.characters(exclude_categories=["Cs"]), st.sampled_from(" \n\r\t.!-'“”aA1။၊က်ွ。中😀\u200b\u0301")),
    max_size=60,
)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dumating si Gng. Cruz at si G. Reyes sa Brgy. Sta. Ana.", "Umalis sila."],
        ['"Stop!" he said.', "See No. 5, e.g. Cebu.", "So did I.", "Then we left."],
        ["1. Everyone has rights.", "2. No one is a slave."],
        ["یہ کتاب ہے۔", "کیا آپ ٹھیک ہیں؟", "بی۔بی۔سی نے کہا۔"],
        ["၁။ မိုးရွာမည်၊ လေတိုက်မည်။", "ဆရာ၏ စာအုပ် ရှိသည်။"],
        ["ሰላም ነው፡፡", "እንዴት ነህ፡፡"],
        ["It is 😀 here.", "And 😀 there."],
    ],
)
def test_sentences(sentences):
    assert list(bk.split_sentences(" ".join(sentences))) == sentences


def test_chinese_quotation_marks_stay_with_their_sentence():
    sentences = ["他说：“你好。”", "我走了。", "“再见！”"]
    assert list(bk.split_sentences("".join(sentences))) == sentences
    assert join_sentences(sentences) == "".join(sentences)


def test_language_code_decides_ordinals():
    text = "Saapui 3. Suomen joukkue."
    assert [len(bk.split_sentences(text, language=code)) for code in ("fi-FI", None)] == [1, 2]
    with pytest.raises(bk.BitextkitError, match="not a language code"):
        bk.split_sentences(text, language='en" x="')


@pytest.mark.parametrize("width", [40, 60, 72, 100])
@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \n\n"])
def test_hard_wrapping_changes_nothing(examples, width, gap):
    paragraphs = (examples[1] / "typhoon.txt").read_text("utf-8").split("\n\n")
    clean, wrapped = (
        bk.split_sentences("\n".join(paragraphs)),
        bk.split_sentences(gap.join(textwrap.fill(text, width) for text in paragraphs)),
    )
    assert (list(wrapped), wrapped.paragraph_starts) == (list(clean), clean.paragraph_starts)


def test_wrapped_scripts_without_case_or_blanks():
    for sentence, width, between in (
        ("ہر شخص کو اپنی جان اور آزادی اور ذاتی تحفظ کا حق حاصل ہے۔", 45, " "),
        ("人人有权享有生命、自由和人身安全。", 30, ""),
    ):
        assert list(bk.split_sentences(textwrap.fill(between.join([sentence] * 9), width))) == [sentence] * 9


def test_headings_and_list_items_stay_apart():
    lines = ["Article 1", "Everyone has these rights:", "a) to live", "b) to speak", "Article 2", "No one is a slave."]
    assert list(bk.split_sentences("\n".join(lines))) == lines


@given(TEXT)
def test_sentences_keep_all_text(text):
    document = bk.split_sentences(text)
    assert "".join("".join(document).split()) == "".join(text.split())
    assert ["".join(text[start:end].split()) for start, end in document.spans] == [
        "".join(sentence.split()) for sentence in document
    ]


@pytest.mark.parametrize(
    ("sentence", "tokens"),
    [
        ("Mag-aral ka araw-araw, ika-5.", "Mag-aral ka araw-araw , ika-5 ."),
        ("'Yan ang iba't ibang 10-12", "'Yan ang iba't ibang 10 - 12"),
        ("😀 hi\u200bthere\u00a0now", "😀 hi there now"),
        ("我喜欢北京。", "我 喜欢 北京 。"),
        ("یہ کتاب ہے۔", "یہ کتاب ہے ۔"),
    ],
)
def test_tokens(sentence, tokens):
    assert [token.text for token in bk.tokenize(sentence)] == tokens.split()


@given(TEXT)
def test_tokens_keep_all_visible_text(text):
    def visible(characters):
        return [c for c in characters if not c.isspace() and unicodedata.category(c) not in ("Cc", "Cf")]

    tokens = bk.tokenize(text)
    assert all(text[slice(*token.span)] == token.text and token.text.split() == [token.text] for token in tokens)
    assert visible("".join(token.text for token in tokens)) == visible(text)


@given(st.lists(TEXT, max_size=5))
def test_tokenized_text_splits_at_ascii_blanks_only(lines):
    found = [[token.text for token in tokens] for tokens in bk.tokenize_all(lines, tokenized=True)]
    assert found == [[piece for piece in line.replace("\t", " ").split(" ") if piece] for line in lines]


@pytest.mark.parametrize(
    "variants", [("Niño", "NIN\u0303O", "ni\u00adño"), ("۱۹۴۸", "၁၉၄၈", "1948"), ("كتاب", "کِتاب"), ("iba’t", "iba't")]
)
def test_matching_keys(variants):
    assert len(set(map(matching_key, variants))) == 1
