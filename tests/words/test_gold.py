"""The source has a particle before some words. The gold links it to that word's partner, or to the one before."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk

STORED = Path(__file__).parents[1] / "stored"
PARTICLE = "zu"


def with_particles(count, seed):
    chance = random.Random(seed)
    pairs = []
    for source, target in sentence_pairs(count, seed):
        words = source.rstrip(".").split()
        words.insert(chance.randrange(1, len(words)), PARTICLE)
        pairs.append((" ".join(words), target.rstrip(".")))
    return pairs


def gold_links(pair, forward):
    words = pair[0].split()
    at = words.index(PARTICLE)
    return sorted([(at, at - 1 + forward), *((i, i - (i > at)) for i in range(len(words)) if i != at)])


def line_of(links):
    return " ".join(f"{i}-{j}" for i, j in links)


def cells(links):
    return [[(i, j) for i, j, _ in links.scored_cells(pair)] for pair in range(len(links))]


def share_in_convention(rows, forward):
    return sum(row == gold_links(pair, forward) for pair, row in zip(CORPUS, rows, strict=True)) / len(CORPUS)


CORPUS = with_particles(400, 0)
CHECKED = with_particles(20, 1)


@pytest.fixture(scope="module")
def model():
    return bk.train_words(bk.Bitext.from_lines(*sides(CORPUS), tokenized=True))


@pytest.fixture
def gold_file(write):
    return lambda forward, pairs=CHECKED: write("gold", [line_of(gold_links(pair, forward)) for pair in pairs])


@pytest.mark.parametrize("forward", [True, False])
def test_either_convention_is_learnt_saved_and_turned_round(model, gold_file, tmp_path, forward):
    taught = model.with_gold((CHECKED, gold_file(forward)))
    links = taught.align_all(CORPUS)
    assert share_in_convention(cells(model.align_all(CORPUS)), forward) < 0.6
    assert share_in_convention(cells(links), forward) > 0.85
    taught.save(tmp_path / "model")
    loaded = bk.load_model(tmp_path / "model")
    assert loaded.align_all(CORPUS, threads=3).scores.tolist() == links.scores.tolist()
    turned = cells(loaded.align_all([pair[::-1] for pair in CORPUS]))
    assert share_in_convention([sorted((i, j) for j, i in row) for row in turned], forward) > 0.85
    assert share_in_convention(cells(loaded.learn(with_particles(50, 2)).align_all(CORPUS)), forward) > 0.85


def test_the_command_takes_texts_or_a_review_and_checked_pairs_keep_their_links(cli, write, gold_file):
    corpus = write("corpus.tsv", map("\t".join, CHECKED + CORPUS))
    texts = [write(name, lines) for name, lines in zip("ab", sides(CHECKED), strict=True)]
    stop_words = write("stop", [CHECKED[0][1].split()[0]])
    lines = cli("words", corpus, "--gold", *texts, gold_file(True)).lines
    wanted = [line_of(gold_links(pair, True)) for pair in CHECKED + CORPUS]
    assert lines[:20] == wanted[:20]
    assert sum(map(str.__eq__, lines, wanted)) > 350
    assert cli("words", corpus, "--stop-words", stop_words, "--gold", *texts, "gold").lines[:20] == wanted[:20]

    review = bk.review(CHECKED + CORPUS[:5])
    rows = [
        row._replace(links=[(i, j, True) for i, j in gold_links(pair, True)], links_checked=True)
        for row, pair in zip(review, CHECKED, strict=False)
    ]
    replace(review, rows=[*rows, *review.rows[20:]]).write("review.json")
    assert cli("words", corpus, "--gold", "review.json", "--save-model", "model").lines == lines
    assert cli("words", corpus, "--model", "model").lines == lines


def test_gold_that_runs_the_other_way_is_turned_round(model, write):
    lines = [line_of((j, i) for i, j in gold_links(pair, True)) for pair in CHECKED]
    taught = model.with_gold(([pair[::-1] for pair in CHECKED], write("gold", lines)))
    assert share_in_convention(cells(taught.align_all(CORPUS)), True) > 0.85


def test_shifted_lines_are_named_and_do_no_harm(model, write):
    rows = [gold_links(pair, True) for pair in CHECKED]
    longest = max(range(1, len(rows)), key=lambda number: len(rows[number]))
    rows[longest] = [(i, j - 2) for i, j in rows[longest] if j > 1]
    rows[0] = [(i + 1, j + 1) for i, j in rows[0]]
    with pytest.warns(bk.BitextkitWarning) as warnings:
        taught = model.with_gold((CHECKED, write("gold", map(line_of, rows))))
    outside, shifted = (str(warning.message) for warning in warnings)
    assert "line 1: some links lie outside" in outside
    assert f"line {longest + 1}: the links look shifted" in shifted
    assert share_in_convention(cells(taught.align_all(CORPUS)), True) > 0.85


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [[(i + 1, j + 1) for i, j in row] for row in rows], "count from 0"),
        (lambda rows: [[(i, j - 1) for i, j in row if j] for row in rows], "contradict"),
        (lambda rows: rows[1:], "19 lines"),
        (lambda rows: [[] for _ in rows], "no links"),
    ],
)
def test_gold_that_is_wrong_throughout_is_refused(model, write, change, message):
    rows = change([gold_links(pair, True) for pair in CHECKED])
    with pytest.raises(bk.BitextkitError, match=message):
        model.with_gold((CHECKED, write("gold", map(line_of, rows))))


def test_what_is_no_gold_is_refused(model, gold_file):
    with pytest.raises(bk.BitextkitError, match="no review file"):
        model.with_gold(gold_file(True))
    with pytest.raises(bk.BitextkitError, match="checked word links"):
        model.with_gold(bk.review(CHECKED, model=model))
    with pytest.raises(bk.BitextkitError, match="learns nothing from gold"):
        bk.train_words(CORPUS, method="hmm", gold=(CHECKED, gold_file(True)))


def test_later_gold_adds_to_earlier_and_wins_on_the_same_pair(model, gold_file):
    taught = model.with_gold((CHECKED, gold_file(True))).with_gold((CHECKED[:1], gold_file(False, CHECKED[:1])))
    assert cells(taught.align_all(CHECKED[:2])) == [gold_links(CHECKED[0], False), gold_links(CHECKED[1], True)]
    assert share_in_convention(cells(taught.align_all(CORPUS)), True) > 0.8


def test_a_model_without_a_second_pass_learns_from_gold_too(gold_file, tmp_path):
    old = bk.load_model(STORED / "auto-1.model").learn(CORPUS)
    old.with_gold((CHECKED, gold_file(True))).save(tmp_path / "model")
    loaded = bk.load_model(tmp_path / "model")
    assert loaded.joins_elisions
    assert share_in_convention(cells(loaded.align_all(CORPUS)), True) > 0.8


def test_a_stored_model_keeps_its_gold_and_what_it_learnt_from_it():
    model = bk.load_model(STORED / "auto-2-gold.model")
    assert cells(model.align_all(CHECKED[:12])) == [gold_links(pair, True) for pair in CHECKED[:12]]
    rows = cells(model.align_all([(f"{source} !", f"{target} !") for source, target in CHECKED[:12]]))
    assert sum(set(gold_links(pair, True)) <= set(row) for pair, row in zip(CHECKED, rows, strict=False)) >= 9
