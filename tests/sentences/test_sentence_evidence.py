"""What the user gives beside the documents reaches the aligner as they meant it."""

import numpy as np
import pytest
from made_up import WORDS, sentence_pairs, sides

import bitextkit as bk
from bitextkit.core.arrays import Ragged
from bitextkit.lexical.bags import TermBags
from bitextkit.lexical.prior import PriorSettings, gather

PAIRS = sentence_pairs(1500)
TURNED = [(target, source) for source, target in PAIRS]
# Only their words tell these apart.
SOURCE, TARGET = (
    ["{} {} {}.".format(*(word.ljust(9, "-") for word in words[n : n + 3])) for n in range(3, 27, 3)] for words in WORDS
)


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@pytest.mark.parametrize("name", ["model", "parallel"])
def test_evidence_the_wrong_way_round_is_turned(name):
    evidence = {name: bk.train_words(TURNED) if name == "model" else TURNED}
    source, target = sides(sentence_pairs(4, seed=2))
    for missing in (2, 5):
        bitext = bk.align_sentences(SOURCE + source, TARGET[:missing] + TARGET[missing + 1 :] + target, **evidence)
        assert [bead.source for bead in bitext if not bead.target] == [SOURCE[missing]]


def test_a_model_of_other_languages_is_named():
    text = [f"Это предложение номер {number} из совсем другой книги." for number in range(20)]
    with pytest.warns(bk.BitextkitWarning, match="model"):
        bk.align_sentences(text, text, model=bk.train_words(PAIRS[:200]))


def test_fixed_pairs_are_read_in_the_named_encoding(cli, write):
    source, target = ["Да.", "Нет."], ["Yes.", "No."]
    files = [write(name, "\n".join(lines).encode("koi8-r")) for name, lines in (("a.txt", source), ("b.txt", target))]
    fixed = write("fixed.tsv", "Да.\tNo.\n".encode("koi8-r"))
    lines = cli("sentences", *files, "--presplit", "--fixed", fixed, "--encoding", "koi8-r", "--to", "beads").lines
    assert any(line.startswith("[0]:[1]") for line in lines)


def letters(words, side):
    """Take a word's two letters for its terms."""
    numbers = [side.terms.index(letter) if letter in side.terms else -1 for word in words for letter in word]
    return Ragged(np.array(numbers, np.int32), 2 * np.arange(len(words) + 1))


@pytest.mark.parametrize(
    ("by_position", "expected"),
    [(True, {"ax": 4, "by": 2}), (False, {"ax": 4, "ay": 2, "bx": 2, "by": 2})],
)
def test_the_prior_pairs_the_terms_that_the_texts_hold(by_position, expected):
    one_word = Ragged(np.array([0, 1], np.int32), np.array([0, 2]))
    source, target = (TermBags([word], list(word), one_word, one_word) for word in ("ab", "xy"))
    settings = PriorSettings(letters, entry_count=2.0, by_position=by_position, parallel_texts=False)
    prior = gather((source, target), settings, [("ab", "xy"), ("ac", "xz")], [])
    assert {source.terms[s] + target.terms[t]: count for s, t, count in zip(*prior.pairs, strict=True)} == expected
    assert [side.tolist() for side in prior.occurrences] == [[4, 2], [4, 2]]
