"""Which places the aligner may end a sentence at, and what shows it the right ones."""

import random

import numpy as np
import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.sentences.boundaries.candidates import (
    AFTER_SHORT_WORD,
    PAST_QUOTE,
    Spacing,
    inner_candidates,
    spacing_of,
)
from bitextkit.sentences.boundaries.cues import _trust, first_odds, usual_odds
from bitextkit.sentences.boundaries.pieces import cut_into_pieces
from bitextkit.sentences.inputs.layout import Layout


@pytest.mark.parametrize(
    ("before", "sentence", "after", "places"),
    [
        ("", "Then Ms. Schroeder ran.", "", []),
        ("", "Why? she asked.", "", []),
        ("", "He left the U.N. Maria stayed.", "", [(17, AFTER_SHORT_WORD)]),
        ("他走了。", "“罗莎”正在向北移动。", "", []),
        ("他说：“走吧。”", "“好。", "", []),
        ("他走了。", "“她留下了。", "", [(1, PAST_QUOTE)]),
        ("", "他告诉记者。“", "我们谈过了。", [(6, PAST_QUOTE)]),
        ("", "他告诉记者。“", "“我们谈过了。", []),
    ],
)
def test_places_inside_a_sentence(before, sentence, after, places):
    assert inner_candidates(before, sentence, after, Spacing.MARKS) == places


def test_a_colon_or_an_abbreviation_may_answer_a_full_stop():
    english = ["The council met on Monday in Paris.", "It faced one problem:", "The budget for 2020 was too small."]
    english += ["He moved to the U.N.", "Maria stayed at home with their 3 children.", "They met again in 1980."]
    french = "Le conseil s'est réuni lundi à Paris. Il avait un problème. Le budget pour 2020 était trop petit. Il est "
    french += "parti à l'ONU. Maria est restée à la maison avec leurs 3 enfants. Ils se sont revus en 1980."
    assert list(bk.align_sentences(" ".join(english), french).sources) == english


def test_blanks_around_names_are_not_taken_for_those_between_sentences():
    english = ["The committee in Rome postponed its decision until spring."] * 40
    sentence = "委员会把决定推迟到明年春天"
    assert spacing_of([f"{sentence * 4} A B C {sentence}"] * 8, english) is Spacing.WORDS
    assert spacing_of([" ".join([sentence] * 5)] * 8, english) is Spacing.BLANKS


@pytest.mark.parametrize(("template", "shift"), [("{sentence} {word}ыю", 0), ("ы{word} {sentence}", 1)])
def test_the_ends_of_paragraphs_show_the_affix_that_ends_or_opens_sentences(template, shift):
    sources, targets = sides(sentence_pairs(300))
    rng = random.Random(0)
    targets = [
        template.format(sentence=target.lower().rstrip("."), word="".join(rng.choices("бвгдзклмн", k=6)))
        for target in targets
    ]
    texts = ("\n\n".join(" ".join(lines[n : n + 3]) for n in range(0, 300, 3)) for lines in (sources, targets))
    _, pieces = cut_into_pieces(Layout([bk.DocumentPair(*map(bk.split_sentences, texts))]))
    odds = first_odds(pieces, usual_odds(pieces, 300))
    words = " ".join(targets).split()
    likeliest = odds[1:-1].argsort()[-299:].tolist()
    assert sum("ы" in words[place + shift] for place in likeliest) >= 285


def test_a_cue_is_trusted_as_far_as_it_predicts_the_ends():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 1, 20_000)
    ends = rng.random(len(truth)) < 1 / (1 + np.exp(-truth))
    noise = rng.normal(0, 0.3, len(truth))
    weights = np.ones(len(truth))
    assert _trust(truth, np.zeros(len(truth)), ends, weights) > 0.9
    assert _trust(noise, truth, ends, weights) < 0.1


@pytest.mark.parametrize("sentences", [["Նա եկավ տուն :", "Հետո գնաց:"], ["ገበሬው ሞተ፣፡፡", "ሰውየው ተገኘ፡፡"]])
def test_a_look_alike_stop_may_follow_a_slip(sentences):
    assert list(bk.split_sentences(" ".join(sentences))) == sentences
