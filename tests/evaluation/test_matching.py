"""Predicted and gold data are matched up rightly, or refused."""

import pytest

import bitextkit as bk


def documents(names):
    """Document `n` has n + 1 sentences, so that none can pass for another."""
    return [
        bk.Document([f"Line {line}." for line in range(number + 1)], name=name) for number, name in enumerate(names)
    ]


def write_gold(write, stems):
    for number, stem in enumerate(stems):
        path = write(f"gold/{stem}.gold", [f"[{line}]:[{line}]" for line in range(number + 1)])
    return path.parents[stem.count("/")]


def aligned(names):
    in_order = sorted(documents(names), key=lambda document: document.name, reverse=True)
    return bk.align_sentences([(document, document) for document in in_order], method="gale-church")


@pytest.mark.parametrize(("name", "stem"), [("{}.txt", "{}"), ("d{}.txt", "d{}"), ("news/{}.en.txt", "news/{}")])
def test_a_bitext_matches_a_folder_by_stem(write, name, stem):
    bitext = aligned(list(map(name.format, range(12))))
    gold = write_gold(write, list(map(stem.format, range(12))))
    assert bk.evaluate_sentences(bitext, gold)["strict"]["f1"] == 1
    assert bk.evaluate_sentences(gold, bitext)["strict"]["f1"] == 1


def test_other_documents_are_refused(write):
    with pytest.raises(bk.BitextkitError, match="one side only: 1, 2"):
        bk.evaluate_sentences(aligned(["0.txt", "1.txt"]), write_gold(write, ["0", "2"]))


def test_lists_and_single_documents_match_by_position(write):
    gold = write_gold(write, ["a", "b"])
    beads = [bk.read_beads(gold / name) for name in ("b.gold", "a.gold")]
    assert bk.evaluate_sentences(aligned(["0.txt", "1.txt"]), beads)["strict"]["f1"] == 1
    assert bk.evaluate_sentences(beads[::-1], gold)["strict"]["f1"] == 1
    assert bk.evaluate_sentences(aligned(["other.txt"]), gold / "a.gold")["strict"]["f1"] == 1


@pytest.mark.parametrize("evaluate", [bk.evaluate_mining, bk.evaluate_pairs])
def test_gold_pairs_with_the_target_first_are_turned_round(evaluate):
    predicted = [("en/a", "fil/a", 0.9), ("en/b", "fil/c", 0.5)]
    expected = evaluate(predicted, [("en/a", "fil/a"), ("en/b", "fil/b")])
    with pytest.warns(bk.BitextkitWarning, match="other way"):
        assert evaluate(predicted, [("fil/a", "en/a"), ("fil/b", "en/b")]) == expected
    assert expected["f1"] == 0.5


def test_a_gold_dictionary_is_turned_round_unless_its_order_is_named(cli, write):
    files = write("ours.tsv", ["water\ttubig", "child\tbata"]), write("gold.tsv", ["tubig\twater", "bata\tchild"])
    detected = cli("evaluate", "lexicon", *files)
    assert detected.lines[0].split() == ["precision_at_1", "1.0000"] and "other way" in detected.err
    named = cli("evaluate", "lexicon", *files, "--gold-order", "source-target")
    assert named.lines[0].split() == ["precision_at_1", "0.0000"]
