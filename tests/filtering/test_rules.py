"""The sample sentences are model-written."""

import random

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import LATIN, WORDS, sentence_pairs, sides, vocabulary

import bitextkit as bk
from bitextkit.filtering.layout import without_list_markers
from bitextkit.filtering.numbers import numbers_differ
from bitextkit.filtering.repeats import is_repeat, pair_hashes, text_hashes
from bitextkit.filtering.rules import rule_faults
from bitextkit.results.scored_pairs import REASONS
from bitextkit.words.tokenized_corpus import tokenize_sides

PAIRS = sentence_pairs(300, seed=5)


def reasons(pairs):
    return [REASONS[reason] for reason in rule_faults(tokenize_sides(*sides(pairs), tokenized=False))]


def respelt(text, words):
    return " ".join(words[WORDS[0].index(word)] for word in text.lower().rstrip(".").split())


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("14 people were hurt.", "63 personnes ont été blessées."),
        ("It sold 722 boxes in 2024.", "Nagbenta ito ng 783 kahon noong 2024."),
        ("It sold 722 boxes in 2024.", "Nagbenta ito ng 722 kahon noong 2017."),
        ("Take 3 tablets.", "ဆေး ၅ လုံး သောက်ပါ။"),
        ("About 1,500 came.", "تقریباً ۲۵۰۰ آئے۔"),
        ("It is 10 miles away.", "Il est à 45 km."),
        ("Use version 2.4.", "Verwenden Sie Version 2.6."),
        ("Take 5 mg a day.", "Prenez 50 mg par jour."),
        ("Take 2.5 mg a day.", "Prenez 25 mg par jour."),
        ("Dose: 1 tablet a day.", "Dosis: 2 tableta bawat araw."),
        ("A man bought 4 hens.", "Bumili ang lalaki ng 1 inahin."),
        ("It costs $40.", "Cuesta $55."),
    ],
)
def test_numbers_that_disagree(source, target):
    assert numbers_differ(source, target) and numbers_differ(target, source)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("14 people", "၁၄ ယောက်"),
        ("In 2006", "၂ဝဝ၆ ခုနှစ်"),
        ("In 2016", "၂ ၀ ၁ ၆ ခု နှစ်"),
        ("1,500 in all", "1500 en tout"),
        ("1 , 500 in all", "1500 en tout"),
        ("14 people", "۱۴ لوگ"),
        ("14 people", "１４人"),
        ("14 people", "quatorze personnes"),
        ("1,234.50 in all", "1.234,5 insgesamt"),
        ("2.50 each", "2,5 chacun"),
        ("1,234,567 in all", "1 234 567 en tout"),
        ("1,234,567 in all", "कुल 12,34,567"),
        ("1.5 million people", "150万人"),
        ("2.5 million people", "25 लाख लोग"),
        ("1.5 million people", "1 500 000 personnes"),
        ("5 cm long", "50 mm lang"),
        ("30 million people", "3千万人"),
        ("12,500 people", "1万2500人"),
        ("Two of the 15 left.", "2 des quinze sont partis."),
        ("Lima sa 20 ang umalis.", "5 von zwanzig gingen."),
        ("On 2024-03-05", "Am 5.3.2024"),
        ("In March, 7 left.", "3月有七人离开。"),
        ("At 7 p.m.", "À 19 h"),
        ("At 7:30 pm", "Um 19.30 Uhr"),
        ("At 3 p.m.", "Saa 9 mchana"),
        ("In the 1990s", "Dans les années 90"),
        ("In 2018", "ในปี 2561"),
        ("In 2019", "平成31年"),
        ("It is 10 miles away.", "Il est à 16 km."),
        ("It is 100 miles away.", "距离160公里。"),
        ("He is 6 feet tall.", "Er ist 1,83 m groß."),
        ("He is 6-foot-6.", "Il mesure 1,98 m."),
        ("It weighs 150 pounds.", "Il pèse 68 kg."),
        ("Bake at 350°F.", "Bei 180 °C backen."),
        ("It covers 50 acres.", "Cubre 20 hectáreas."),
        ("It costs $40.", "Es kostet 37 €."),
    ],
)
def test_numbers_that_agree(source, target):
    assert not numbers_differ(source, target) and not numbers_differ(target, source)


@given(*[st.text("0123456789٣²½ ,.:-$°fmh万", max_size=40)] * 2)
def test_numbers_are_compared_alike_both_ways(source, target):
    assert numbers_differ(source, target) == numbers_differ(target, source)
    assert not numbers_differ(source, source)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("12", "14", "no words"),
        ("Note", "* * *", "no words"),
        ("Check the seal.", "check the seal", "untranslated"),
        ("If it leaks, replace the seal.", "If it leaks, then replace the seal.", "untranslated"),
        ("Look for leaks.", "Check the seal.", "wrong language"),
        ("Look for leaks.", "Ελέγξτε για διαρροές.", "wrong language"),
        ("Care . . . . . . . . 12", "Уход . . . . . . . . 14", "code or contents"),
        ("2.1 Care 12", "2.1 Уход 14", "code or contents"),
        ("cp /etc/pump.conf ~/old/", "cp /etc/pump.conf ~/staroe/", "code or contents"),
        ("Open 3 valves.", "Откройте 4 клапана.", "numbers differ"),
        ("2.1 Care of model 12", "2.1 Уход за моделью 12", ""),
        ("Well...... no.", "Ну...... нет.", ""),
        ("Now edit /etc/pump/valves/main.conf.", "Теперь измените /etc/pump/valves/main.conf.", ""),
        ("Install Debian GNU Linux.", "Установите Debian GNU Linux.", ""),
    ],
)
def test_each_rule(source, target, reason):
    assert reasons([*PAIRS, (source, target)]) == [""] * len(PAIRS) + [reason]


def test_the_other_sides_language_is_noticed_in_one_script():
    words = vocabulary(LATIN[::-1])
    pairs = [(source, respelt(source, words)) for source, _ in PAIRS]
    long = [source for source, _ in PAIRS if source.count(" ") > 12]
    assert reasons([*pairs, (long[0], long[1])]) == [""] * len(pairs) + ["wrong language"]


def test_stale_text_does_not_outvote_a_few_translations():
    stale = [(PAIRS[number][0], PAIRS[number + 1][0]) for number in range(200)]
    assert reasons([*PAIRS[:10], *stale])[:10] == [""] * 10


def test_close_languages_may_share_most_words():
    rng = random.Random(0)
    words = [word + "j" * (rng.random() < 0.25) for word in WORDS[0]]
    pairs = [(source, respelt(source, words)) for source, _ in PAIRS]
    assert reasons(pairs) == ["" if "j" in target else "untranslated" for _, target in pairs]


@pytest.mark.parametrize(
    ("pair", "bare"),
    [
        (("• Open it", "•Buksan"), ("Open it", "Buksan")),
        (("- Open it", "Buksan"), ("Open it", "Buksan")),
        (("– 5 degrees", "– 5 Grad"), None),
        (("“Hello.”", "— Bonjour."), None),
        (("- Ready? - Yes.", "- Handa na? - Oo."), None),
    ],
)
def test_list_markers(pair, bare):
    assert without_list_markers(*pair) == (bare or pair)


def test_what_counts_as_the_same_text():
    same = text_hashes(["It's café time.", "it’s  cafe\u0301 time", "IT'S CAFÉ TIME!"])
    different = text_hashes(["Yes.", "Yes?", "1.5", "15", "-15", "C", "C++", "का", "की", ""])
    assert len(set(same)) == 1 and len(set(different)) == len(different)
    assert pair_hashes(different[:1], different[1:2]) != pair_hashes(different[1:2], different[:1])


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans())))
def test_repeats_against_brute_force(rows):
    hashes = np.array([value for value, _ in rows], np.uint64)
    preferred = np.array([flag for _, flag in rows], bool)
    assert is_repeat(hashes, preferred).tolist() == [
        not flag and ((value, True) in rows or value in hashes[:number]) for number, (value, flag) in enumerate(rows)
    ]


def test_score_goes_by_the_rules_and_rejects_repeats(cli, write):
    source, target = PAIRS[0]
    pairs = [*PAIRS, (f"14 {source}", f"63 {target}"), (f"14 {source}", f"١٤ {target}"), PAIRS[1]]
    wrong, right, repeat = bk.score_pairs(pairs)[-3:]
    assert (wrong.score, wrong.reason, right.reason, repeat.reason) == (0, "numbers differ", "", "repeated")
    assert repeat.score > 0.5
    rows = cli("score", *map(write, "ab", sides(pairs)), "--keep-repeats", "--to", "tsv").lines
    assert rows[-1].split("\t")[3] == ""
