"""A person's work through --fixed, run, --realign, --links and evaluate, over several rounds."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.results.review import Row, Sentence

STORED = Path(__file__).parents[1] / "stored"
pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")


@pytest.fixture
def folders(examples, tmp_path):
    return [shutil.copytree(folder, tmp_path / folder.name) for folder in examples]


@pytest.fixture
def first_review(cli, folders):
    cli("run", *folders, "-o", "out")
    return bk.review(bk.read_run("out"))


def changed(review, number, **fields):
    rows = list(review.rows)
    rows[number] = rows[number]._replace(**fields)
    return bk.Review(**vars(review) | {"rows": rows})


def with_a_cut(review, number):
    """Cut the source after its first word, confirm that with the whole target, and delete the rest."""
    row = review[number]
    (sentence,) = row.source
    head, tail = sentence.text.split(" ", 1)
    kept = Row([Sentence(sentence.number, head, None, sentence.text)], row.target, None, row.document, "confirmed")
    deleted = Row([Sentence(sentence.number, tail, None, "")], [], None, row.document, "deleted")
    return bk.Review(**vars(review) | {"rows": [*review[:number], kept, deleted, *review[number + 1 :]]})


def states(folder="out"):
    return {number: row.state for number, row in enumerate(bk.read_run(folder)) if row.state}


def column(name, number):
    return [line.split("\t")[number] for line in Path("out", name).read_text("utf-8").splitlines()]


def test_cuts_deletions_and_checked_links_hold_through_every_round(cli, folders, first_review):
    review = changed(with_a_cut(first_review, 1), 0, links=[(0, 3, True), (1, 1, False)], links_checked=True)
    review.write("one.json")
    assert cli("run", *folders, "-o", "out", "--fixed", "one.json").code == 0
    changed(bk.review(bk.read_run("out")), 20, state="confirmed").write("two.json")
    for arguments in (["--fixed", "two.json"], []):
        assert cli("run", *folders, "-o", "out", *arguments).code == 0
        assert states() == {1: "confirmed", 2: "deleted", 20: "confirmed"}
        assert column("corpus.tsv", 0)[1] == "The" and column("leftover.tsv", 3)[0] == "deleted in review"
        assert json.loads(column("links.jsonl", 0)[0])["links"] == [[0, 3, 1]]
        assert bk.review(bk.read_run("out"))[0].links == review[0].links
    assert column("corpus.tsv", 2)[1] == "1.0000"


def test_a_later_state_of_a_review_takes_back_and_another_persons_adds(cli, folders, first_review):
    def fix(sitting, number):
        replace(changed(first_review, number, state="confirmed"), sittings=[sitting]).write("review.json")
        assert cli("run", *folders, "-o", "out", "--fixed", "review.json").code == 0
        return list(states())

    assert [fix("hers", 1), fix("hers", 2), fix("his", 3)] == [[1], [2], [2, 3]]


def test_corrections_find_a_renamed_document_and_wait_for_a_missing_one(cli, folders, first_review):
    changed(changed(first_review, 1, state="confirmed"), 20, state="confirmed").write("review.json")
    for folder in folders:
        (folder / "clinic.txt").rename(folder / "a-clinic.txt")
    assert cli("run", *folders, "-o", "out", "--fixed", "review.json").code == 0
    assert list(states()) == [1, 20]
    away = cli("run", *folders, "-o", "out", "--source-glob", "lib*")
    assert "unplaced.json" in away.err and len(states()) == len(bk.read_review("out/unplaced.json")) == 1
    assert cli("run", *folders, "-o", "out").code == 0
    assert list(states()) == [1, 20] and not Path("out/unplaced.json").exists()


def test_a_confirmed_row_need_not_hold_neighbouring_sentences():
    source, target = sides(sentence_pairs(8))
    row = Row([Sentence(2, source[2]), Sentence(4, source[4])], [Sentence(2, target[2])], None, 0, "confirmed")
    beads = [bead[:2] for bead in bk.align_sentences(source, target, fixed=bk.Review([row])).beads()]
    assert ((2, 4), (2,)) in beads and sorted(number for bead in beads for number in bead[0]) == list(range(8))


def test_realigning_keeps_checked_links_and_without_corrections_changes_nothing(first_review):
    assert bk.review(first_review, realign=True).rows == first_review.rows
    checked = changed(first_review, 3, links=[(0, 0, False)], links_checked=True)
    assert bk.review(checked, realign=True).rows == checked.rows


def test_realigning_knows_the_times(write):
    """Only the times tell which of the equal lines has no translation."""
    source, target = sides(sentence_pairs(30))
    source[10:14], target[10:14] = ["Yes, yes."] * 4, ["Oo, oo."] * 4
    times = [(10.0 * number, 10.0 * number + 4) for number in range(30)]
    for missing in (10, 12):
        kept = [number for number in range(30) if number != missing]
        documents = (
            bk.Document(source, times=times),
            bk.Document([target[n] for n in kept], times=[times[n] for n in kept]),
        )
        bk.align_sentences(*documents).write(path := write("review.json", ""))
        review = bk.read_review(path)
        moved = replace(review, rows=[row._replace(score=None) for row in review])
        assert [row.numbers(0) for row in bk.review(moved, realign=True) if not row.target] == [(missing,)]


@pytest.fixture
def two_checked(write):
    """Rows 1 and 3 of four are checked, and row 0 is deleted."""
    review = bk.review([(f"a{n} b", f"x{n} y") for n in range(4)], links=write("links", ["0-0 1-1"] * 4))
    review = changed(changed(review, 1, links_checked=True, links=[(0, 1, True)]), 3, links_checked=True)
    changed(review, 0, state="deleted").write(path := write("review.json", ""))
    return path


@pytest.mark.parametrize("lines", [4, 3, 2])
def test_gold_is_the_checked_rows(two_checked, write, lines):
    scores = bk.evaluate_words(write("ours", ["0-0 1-1"] * lines), two_checked)
    assert (scores["pairs"], scores["precision"], scores["recall"]) == (2, 0.5, pytest.approx(2 / 3))


def test_other_links_leave_the_checked_rows_alone(two_checked, write):
    review = bk.review(bk.read_review(two_checked), links=write("other", ["1-0"] * 4))
    assert [len(row.links) for row in review] == [1, 1, 1, 2] and review[1].links == [(0, 1, True)]


def test_the_links_of_a_run_are_matched_by_their_text(cli, first_review):
    bk.Review(first_review.rows, first_review.documents).write("unchecked.json")
    assert "no gold" in cli("evaluate", "words", "out/links.jsonl", "unchecked.json").error
    assert cli("review", "out", "--links", "out/links.jsonl", "-o", "given.json").code == 0
    changed(bk.read_review("given.json"), 40, links_checked=True).write("review.json")
    scores = bk.evaluate_words("out/links.jsonl", "review.json")
    assert (scores["pairs"], scores["aer"]) == (1, 0)


def test_links_move_to_the_tokens_that_the_commands_make():
    typed = Sentence(0, "kay-sa iyo", ["kay", "-", "sa", "iyo"], "kaysa iyo")
    row = Row([Sentence(0, "than you", ["than", "you"])], [typed], 0.9, links=[(0, 0, True), (1, 3, True)])
    (row,) = bk.review(bk.Review([row._replace(links_checked=True)]))
    assert (row.words(1), row.links) == (["kay-sa", "iyo"], [(0, 0, True), (1, 1, True)])


def test_version_1_rows_that_a_gap_moved_are_not_taken_for_mended(write):
    stored = json.loads((STORED / "review-1.json").read_text())
    assert [row.mended for row in bk.read_review(STORED / "review-1.json")] == [True, False, True]
    moved = {name: value for name, value in stored["rows"][0].items() if name != "state"}
    assert not bk.read_review(write("gap.json", json.dumps(stored | {"rows": [moved] * 20}))).good


def test_version_2_files_open_whole(tmp_path):
    review = bk.read_review(STORED / "review-2.json")
    assert [(row.state, row.links_checked, row.recheck, row.mended) for row in review[:4]] == [
        ("confirmed", True, False, False),
        ("", False, True, True),
        ("", False, True, True),
        ("deleted", False, False, False),
    ]
    assert review[0].source[0].opens_paragraph and review[0].source[0].time == (1, 3) and review.sittings
    review.write(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads((STORED / "review-2.json").read_text())
    assert states(STORED / "run-2") == {0: "confirmed", 3: "deleted"}


def test_a_repeated_sentence_that_is_now_there_once_does_not_stop_the_rest():
    review = bk.review([("Yes.", "Oo."), ("No.", "Hindi."), ("Yes.", "Oo.")])
    review = bk.Review([row._replace(state="confirmed") for row in review])
    with pytest.warns(bk.BitextkitWarning, match="1 corrected row cannot be found"):
        assert list(bk.align_sentences(["Yes.", "No."], ["Oo.", "Hindi."], fixed=review).scores) == [1, 1]


def test_checked_links_reach_a_run_in_shards(cli, write, tiny_shards):
    pairs = sentence_pairs(300)
    files = [write(name, lines) for name, lines in zip("ab", sides(pairs), strict=True)]
    changed(bk.review(pairs), 250, links=[(0, 1, True)], links_checked=True).write("review.json")
    assert cli("run", *files, "--presplit", "-o", "out", "--fixed", "review.json").code == 0
    linked = {pair["source"]: pair["links"] for pair in map(json.loads, column("links.jsonl", 0))}
    assert linked[pairs[250][0]] == [[0, 1, 1]] and len(linked[pairs[249][0]]) > 1
