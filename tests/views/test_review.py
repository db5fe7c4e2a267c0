import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies as st
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.results.review import Row, Sentence

STORED = Path(__file__).parents[1] / "stored"
SOURCE, TARGET = sides(sentence_pairs(60))


def row(sources, targets, state="confirmed"):
    return Row([Sentence(n, SOURCE[n]) for n in sources], [Sentence(n, TARGET[n]) for n in targets], None, 0, state)


def numbers(bitext):
    return [bead[:2] for bead in bitext.beads()]


@pytest.fixture
def files(write):
    return write("a.txt", SOURCE), write("b.txt", TARGET)


def test_confirmed_rows_stay_with_their_edits_and_the_rest_is_aligned(cli, files):
    edited = row([20], [20])._replace(target=[Sentence(20, "Mended.", None, TARGET[20])])
    bk.Review([row([3, 4], [3]), row([9], [9], "deleted"), edited, row([30], [31], "")]).write("review.json")
    result = cli("sentences", *files, "--presplit", "--fixed", "review.json", "--to", "beads")
    beads = [line.rpartition(":")[0] for line in result.lines]
    assert {"[3, 4]:[3]", "[9]:[]", "[]:[9]", "[30]:[30]", "[59]:[59]"} < set(beads)
    assert "1 row that you changed" in result.err
    assert f"{SOURCE[20]}\tMended.\t1.0000" in cli("sentences", *files, "--presplit", "--fixed", "review.json").lines


@given(st.data())
def test_any_fixed_beads_are_kept_and_every_line_is_in_one_bead(data):
    runs = [[tuple(range(3 * n, 3 * n + data.draw(st.integers(0, 2)))) for n in range(5)] for _ in "st"]
    fixed = [bead for bead in zip(runs[0], data.draw(st.permutations(runs[1])), strict=True) if any(bead)]
    given_beads = bk.Beads([bk.NumberedBead(*bead) for bead in fixed])
    found = numbers(bk.align_sentences(SOURCE[:15], TARGET[:16], method="gale-church", fixed=given_beads))
    assert set(fixed) <= set(found)
    assert [n for bead in found for n in bead[0]] == list(range(15))
    assert sorted(n for bead in found for n in bead[1]) == list(range(16))


def test_a_repeated_sentence_is_fixed_at_its_own_place():
    source, target = (["Yes.", "No.", "Yes.", "Yes."], ["Oo.", "Hindi.", "Oo.", "Oo."])
    review = bk.review(list(zip(source, target, strict=True)))
    review = replace(review, rows=[*review[:3], review[3]._replace(state="deleted")])
    found = numbers(bk.align_sentences(source, target, fixed=review))
    assert found[:3] == [((n,), (n,)) for n in range(3)] and sorted(found[3:]) == [((), (3,)), ((3,), ())]


def test_fixed_rows_of_other_documents_are_refused(cli, files, write):
    assert "Check the files" in cli("sentences", *files, "--fixed", write("f.tsv", ["Other.\tIba."])).error
    overlap = write("f.beads", ["[0]:[0]", "[0, 1]:[1]"])
    assert "error" in cli("sentences", *files, "--presplit", "--fixed", overlap).error


def test_a_run_is_reviewed_and_run_again_with_the_corrections(cli, examples):
    assert cli("run", *examples, "-o", "out").code == cli("review", "out", "-o", "review.json").code == 0
    review = bk.read_review("review.json")
    assert len(review) == 46 and review.documents[1] == ("library.txt", "library.txt") and review[3].links
    first, second = review[20:22]
    merged = Row([*first.source, *second.source], [*first.target, *second.target], None, 1, "confirmed")
    replace(review, rows=[*review[:20], merged, *review[22:]]).write("review.json")
    assert cli("run", *examples, "-o", "out", "--fixed", "review.json").code == 0
    assert bk.read_run("out")[20].numbers(0) == merged.numbers(0)
    assert cli("review", "review.json", "--realign", "--source-glob", "lib*", "-o", "page.html").code == 0
    (kept,) = [own for own in bk.read_review("page.html") if own.state]
    assert kept.numbers(1) == merged.numbers(1) and kept.links


def test_realigning_mends_a_slip():
    slipped = [row([n], [n + 1], "")._replace(score=0.1) for n in range(5, 59)]
    rows = [row(range(5), range(5)), row([], [5], "")._replace(score=0), *slipped, row([59], [], "")._replace(score=0)]
    assert numbers(bk.review(bk.Review(rows), realign=True))[1:] == [((n,), (n,)) for n in range(5, 60)]


def test_beads_are_shown_with_the_sentences_that_they_skip(cli, write):
    documents = write("a", SOURCE[:4]), write("b", TARGET[:3])
    beads = write("x.beads", ["[0, 2]:[1]", "[3]:[0]"])
    assert "--documents" in cli("review", beads).error
    cli("review", beads, "--documents", *documents, "-o", "review.json")
    assert sorted(bead[:2] for bead in bk.read_beads("review.json")) == [
        ((), (2,)),
        ((0, 2), (1,)),
        ((1,), ()),
        ((3,), (0,)),
    ]


def test_checked_links_enter_the_memory(cli, write):
    review = bk.review([("a b", "x y"), ("c d", "z w")], links=write("links", ["0-1 1-0 0?0", "0-0"]))
    review.write("review.json")
    assert "checked" in cli("memory", "correct", "m.db", "review.json").error
    replace(review, rows=[review[0]._replace(links_checked=True), review[1]]).write("review.json")
    assert cli("memory", "correct", "m.db", "review.json").code == 0
    assert cli("words", write("c.tsv", ["a b\tx y"] * 3), "--store", "m.db").lines[0] == "0-1 1-0"


def test_stored_reviews_and_runs_open():
    review = bk.read_review(STORED / "review-1.json")
    assert [own.state for own in review] == ["confirmed", "deleted", ""] and review[2].links_checked
    assert review[2].target[0].original == "Apat ay narito." and review.beads()[0][:2] == ((0, 1), (0, 1))
    run = bk.read_run(STORED / "run-1")
    assert (len(run), run.languages, run[14].target) == (15, ("en", "fil"), [])


def test_a_reformatted_review_opens_and_a_newer_one_is_refused(cli, write):
    reordered = dict(reversed(json.loads((STORED / "review-1.json").read_text()).items()))
    assert bk.read_review(write("r.json", json.dumps(reordered, indent=1))) == bk.read_review(STORED / "review-1.json")
    newer = json.loads((STORED / "review-1.json").read_text()) | {"version": 3}
    assert "Upgrade" in cli("convert", write("r.json", json.dumps(newer, indent=2))).error


@given(st.data())
def test_a_damaged_review_gives_a_message(mangled, tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(mangled((STORED / "review-1.json").read_bytes(), data))
    try:
        assert len(bk.review(bk.read_review(path, encoding="utf-8"))) <= 3
    except bk.BitextkitError as error:
        assert "damaged.json" in str(error)
