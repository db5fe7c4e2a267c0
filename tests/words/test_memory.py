import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import bitextkit as bk
from bitextkit.words.memory.store import Store

DOCTOR, TEACHER = "my father is a doctor ||| doktor ang aking ama", "my father is a teacher ||| guro ang aking ama"
RIGHT = "0-2 1-3 4-0"


@pytest.fixture
def corrected(cli, write):
    assert (
        cli("memory", "correct", "memory.db", write("checked", [DOCTOR]), "--links", write("links", [RIGHT])).lines
        == []
    )


def align(cli, write, *pairs):
    return cli("words", write("corpus", pairs), "--store", "memory.db").lines


def test_corrections_win_over_the_model(cli, write):
    assert align(cli, write, DOCTOR) != [RIGHT]
    cli("memory", "correct", "memory.db", "corpus", "--links", write("links", [RIGHT]))
    assert align(cli, write, DOCTOR) == align(cli, write, DOCTOR.upper()) == [RIGHT]
    assert not any(line.startswith("my\tdoktor") for line in cli("memory", "export", "memory.db").lines)


def test_a_near_match_is_reused_and_its_new_word_inferred(cli, write, corrected):
    assert align(cli, write, TEACHER) == align(cli, write, TEACHER) == [RIGHT]
    assert cli("memory", "export", "memory.db").lines == ["teacher\tguro\tinferred\t1"]


def test_links_follow_words_that_moved(cli, write, corrected):
    assert align(cli, write, "my father is a doctor ||| ang aking ama doktor") == ["0-1 1-2 4-3"]


def test_a_match_under_the_bar_on_one_side_is_not_used(cli, write, corrected):
    pair = "my father is a doctor ||| siya po ang ama"
    assert align(cli, write, pair) == cli("words", "corpus").lines


def test_the_dictionary_fills_gaps_and_is_not_inferred(cli, write, corrected):
    result = cli(
        "words",
        write("corpus", [TEACHER]),
        "--store",
        "memory.db",
        "--dictionary",
        write("dictionary", ["teacher\tguro"]),
    )
    assert (result.lines, cli("memory", "export", "memory.db").lines) == ([RIGHT], [])


def test_two_open_memories_see_each_others_pairs(tmp_path, write):
    doctor, teacher = (bk.read_bitext(write("corpus", [pair])) for pair in (DOCTOR, TEACHER))
    model = bk.train_words(teacher)
    with bk.AlignmentMemory(tmp_path / "db") as first, bk.AlignmentMemory(tmp_path / "db") as second:
        first.align(model.align_all([("one", "isa")]))
        second.correct(bk.read_links(write("links", [RIGHT]), doctor))
        assert [link[:2] for link in first.align(model.align_all(teacher)).scored_cells(0)] == [(0, 2), (1, 3), (4, 0)]
        assert len(second) == 3


def test_an_open_memory_lists_its_corrections_again_only_after_a_new_one(tmp_path, write, monkeypatch):
    listings = []
    corrected_ids = Store.corrected_ids
    monkeypatch.setattr(Store, "corrected_ids", lambda store: listings.append(store) or corrected_ids(store))
    doctor = bk.read_bitext(write("corpus", [DOCTOR]))
    computed = bk.train_words(doctor).align_all(doctor)
    right = [(0, 2), (1, 3), (4, 0)]
    with bk.AlignmentMemory(tmp_path / "db") as memory:

        def cells():
            return [link[:2] for link in memory.align(computed).scored_cells(0)]

        assert cells() == cells() != right
        memory.correct(bk.read_links(write("links", [RIGHT]), doctor))
        assert cells() == cells() == right
    assert len(listings) == 2


def test_other_files_are_refused_and_left_alone(cli, write, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    for path in (tmp_path / "other.db", write("notes.txt", "my notes " * 50)):
        before = path.read_bytes()
        assert "alignment memory" in cli("words", write("corpus", [DOCTOR]), "--store", path).error
        assert path.read_bytes() == before


def test_memories_of_format_1_still_open(cli, write, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "stored/memory-1.db", tmp_path / "memory.db")
    assert cli("memory", "export", "memory.db").lines == ["teacher\tguro\tinferred\t1"]
    assert align(cli, write, DOCTOR, TEACHER) == [RIGHT] * 2


def test_uncorrected_links_yield_to_the_model_in_use(cli, write):
    corpus = write("corpus", [DOCTOR])
    first = align(cli, write, DOCTOR)
    entries = write("dictionary", ["father\tama", "doctor\tdoktor", "my\taking"])
    for options in (["--dictionary", entries], ["--threshold", 0.99]):
        assert cli("words", corpus, "--store", "memory.db", *options).lines == cli("words", corpus, *options).lines
        assert cli("words", corpus, *options).lines != first


def test_a_threshold_drops_links_by_elimination_but_no_corrections(cli, write, corrected):
    corpus = write("corpus", [DOCTOR, TEACHER])
    assert cli("words", corpus, "--store", "memory.db", "--threshold", 1).lines == [RIGHT, "0-2 1-3"]


def test_look_alike_pairs_keep_their_own_corrections(cli, write):
    pairs = ["a b c ||| x y z", "b a c ||| x y z", "A b c ||| x y z", "a b c ||| z y x"]
    links = ["0-0", "0-1 2-2", "1-2", ""]
    cli("memory", "correct", "memory.db", write("checked", pairs), "--links", write("links", links))
    assert align(cli, write, *pairs, "B A C ||| X Y Z") == [*links, links[1]]


def test_correcting_says_what_it_did(cli, write, corrected):
    def correct(pairs, links):
        return cli("memory", "correct", "memory.db", write("checked", pairs), "--links", write("links", links)).err

    assert "2 pairs in memory.db: 1 new, 0 in place of an earlier correction, 1 as before." in correct(
        [DOCTOR, TEACHER], [RIGHT] * 2
    )
    assert "0 new, 1 in place of an earlier correction, 0 as before. Left out 1 pair" in correct(
        [DOCTOR, "alone ||| "], ["0-0", ""]
    )


def test_recall_stores_nothing(tmp_path, write, corrected):
    teacher = bk.read_bitext(write("corpus", [TEACHER]))
    with bk.AlignmentMemory(tmp_path / "memory.db") as memory:
        links = memory.recall(bk.train_words(teacher).align_all(teacher))
        assert [link[:2] for link in links.scored_cells(0)] == [(0, 2), (1, 3), (4, 0)]
        assert (len(memory), memory.inferred()) == (1, [])


@pytest.mark.parametrize("links", ["[[500,500,0.9]]", "[[-1,0,1]]", "[[0,0]]", "[[0.5,0,1]]", "7", "[["])
def test_damaged_links_are_reported(cli, write, tmp_path, corrected, links):
    with closing(sqlite3.connect(tmp_path / "memory.db")) as database, database:
        database.execute("UPDATE pairs SET links = ?", [links])
    assert "damaged" in cli("words", "checked", "--store", "memory.db").error
    assert "damaged" in cli("memory", "correct", "memory.db", "checked", "--links", "links").error
