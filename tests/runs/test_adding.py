"""A run that grows from month to month."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from made_up import sentence_pairs

import bitextkit as bk
from bitextkit.results.scored_pairs import REASONS
from bitextkit.runs.adding import beads

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")

STORED = Path(__file__).parents[1] / "stored"
PAIRS = sentence_pairs(150)
FIRST, SECOND, THIRD = PAIRS[:60], PAIRS[60:100], PAIRS[100:]


@pytest.fixture
def month(write, tmp_path, monkeypatch):
    """Write documents into a month's two folders. A name that ends in a side's code has only that side."""
    monkeypatch.chdir(tmp_path)

    def write_month(name, **documents):
        for document, pairs in documents.items():
            stem, _, only = document.partition("_")
            for side, code in enumerate(("en", "fil")):
                if only in ("", code):
                    write(f"{name}/{code}/{stem}.txt", "\n\n".join(pair[side] for pair in pairs))
        return f"{name}/en", f"{name}/fil", "out"

    return write_month


def lines(name):
    return Path("out", name).read_text("utf-8").splitlines()


def contents():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


def by_name(run):
    return {part[0].source_document: [bead[:2] for bead in part] for part in run.corpus.by_document() if part}


def test_earlier_pairs_stay_although_their_files_are_gone(month, cli):
    bk.run(*month("jan", a=FIRST), source_language="en", target_language="fil", threshold=0.6)
    before = lines("corpus.tsv")
    shutil.rmtree("jan")
    source, target, _ = month("feb", b=SECOND)
    assert cli("run", source, target, "-o", "out", "--add").code == 0
    assert lines("corpus.tsv")[: len(before)] == before
    corpus = bk.read_bitext("out/corpus.tmx")
    assert [bead[:2] for bead in corpus] == FIRST + SECOND and corpus.target_language == "fil"
    names = ["a.txt"] * 60 + ["b.txt"] * 40
    assert [json.loads(line)["source_document"] for line in lines("links.jsonl")] == names
    assert [bead.target_document for bead in bk.read_bitext("out/alignment.json")] == names
    assert json.loads(Path("out/run.json").read_text())["threshold"] == 0.6
    assert "not de" in cli("run", source, target, "-o", "out", "--add", "--target-lang", "de").error
    assert "would drop a.txt" in cli("run", source, target, "-o", "out").error


def test_the_same_documents_change_nothing_and_are_not_aligned(month, monkeypatch):
    folders = month("jan", a=[*FIRST, FIRST[0], ("1984", "1984")], b_en=SECOND)
    bk.run(*folders)
    before = contents()
    monkeypatch.setattr("bitextkit.runs.chain.align_sentences", None)
    bk.run(*folders, add=True)
    assert {name for name, data in contents().items() if data != before[name]} <= {"run.json", "report.html"}


def test_what_was_cleaned_away_stays_out(month, monkeypatch):
    def reject_the_first(aligned, reasons, *_):
        reasons[0] = REASONS.index("not a translation")

    with monkeypatch.context() as patch:
        patch.setattr("bitextkit.filtering.clean._judge_doubted", reject_the_first)
        bk.run(*month("jan", a=FIRST))
    folders = month("feb", b=SECOND)
    assert by_name(bk.run(*folders, add=True))["a.txt"] == FIRST[1:]
    assert by_name(bk.run(*folders, add=True, keep_all=True))["a.txt"] == FIRST


@pytest.mark.parametrize(("folder", "changed"), [("feb", FIRST[:30] + THIRD[:20]), ("jan", THIRD)])
def test_a_changed_document_replaces_its_earlier_self(month, folder, changed):
    bk.run(*month("jan", a=FIRST, b=SECOND))
    assert by_name(bk.run(*month(folder, a=changed), add=True)) == {"a.txt": changed, "b.txt": SECOND}


def test_another_document_of_the_same_name_replaces_nothing(month):
    bk.run(*month("jan", report=FIRST))
    bk.run(*month("feb", report=SECOND), add=True)
    done = bk.run(*month("mar", report=SECOND[:30]), add=True)
    assert by_name(done) == {"report.txt": FIRST, "report (2).txt": SECOND[:30]}


def test_one_side_may_come_later_or_change_alone(month):
    bk.run(*month("jan", a=FIRST, b_en=SECOND, c_en=THIRD))
    mended = [(FIRST[0][0], FIRST[0][1][:-1] + "!"), *FIRST[1:]]
    month("feb", d_en=[("Alone.", "")])
    done = bk.run(*month("feb", a_fil=mended, b_fil=SECOND), add=True, by="names")
    assert by_name(done) == {"a.txt": mended, "b.txt": SECOND}
    assert [leftover.source for leftover in done.leftovers] == [source for source, _ in THIRD] + ["Alone."]


def test_folders_that_are_given_the_other_way_round(month):
    bk.run(*month("jan", a=FIRST))
    source, target, out = month("feb", b=SECOND)
    assert by_name(bk.run(target, source, out, add=True))["b.txt"] == SECOND


def test_corrections_stay_and_more_can_be_given(month, monkeypatch):
    folders = month("jan", a=FIRST, b=SECOND)
    bk.run(*folders)
    review = bk.read_run("out")
    rows = list(review)
    rows[0] = rows[0]._replace(state="deleted")
    rows[1] = rows[1]._replace(target=[rows[1].target[0]._replace(text="Inayos.", original=FIRST[1][1])])
    bk.run(*folders, fixed=replace(review, rows=rows))
    expected = [(FIRST[1][0], "Inayos."), *FIRST[2:]]
    aligned = []
    monkeypatch.setattr(beads, "Pairing", lambda pairs: aligned.extend(pairs) or bk.Pairing(pairs))
    assert by_name(bk.run(*month("feb", c=THIRD), add=True))["a.txt"] == expected
    assert [source.name for source, _ in aligned] == ["c.txt"]
    review = bk.read_run("out")
    rows = [row._replace(state="deleted") if row.source[0].text == SECOND[0][0] else row for row in review]
    done = bk.run(*month("mar", a=FIRST[:49]), add=True, fixed=replace(review, rows=rows))
    assert by_name(done) == {"a.txt": expected[:48], "b.txt": SECOND[1:], "c.txt": THIRD}
    assert sum(row.decided for row in bk.read_run("out")) == 3


@pytest.mark.parametrize("stored", ["run-1", "run-2"])
def test_stored_runs_can_be_added_to(stored, month, examples):
    shutil.copytree(STORED / stored, "out")
    os.utime("out/run.json")
    before = [line.split("\t")[:2] for line in lines("corpus.tsv")]
    left_over = {tuple(line.split("\t")[:2]) for line in lines("leftover.tsv")}
    bk.run(*(folder / "typhoon.txt" for folder in examples), "out", add=True)
    after = [line.split("\t")[:2] for line in lines("corpus.tsv")]
    assert after[: len(before)] == before and len(after) > len(before)
    assert left_over <= {tuple(line.split("\t")[:2]) for line in lines("leftover.tsv")}


class Killed(BaseException):
    pass


def add_until_killed(folders, monkeypatch, moves):
    """Stop at one of the moves by which files take their places."""
    real_replace = Path.replace
    made = []

    def replace_file(path, destination):
        if Path(destination).parent.name == "out":
            if len(made) == moves:
                raise Killed
            made.append(destination)
        return real_replace(path, destination)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", replace_file)
        bk.run(*folders, add=True)


@pytest.mark.parametrize("moves", [0, 4, 8])
def test_a_kill_loses_nothing(month, monkeypatch, moves):
    bk.run(*month("jan", a=FIRST))
    add_until_killed(month("feb", b=SECOND), monkeypatch, moves)
    assert by_name(bk.run(*month("mar", c=THIRD), add=True)) == {"a.txt": FIRST, "b.txt": SECOND, "c.txt": THIRD}
    assert not list(Path("out").glob(".*"))


def test_a_file_edited_after_a_kill_stays(month, monkeypatch):
    bk.run(*month("jan", a=FIRST))
    folders = month("feb", b=SECOND)
    add_until_killed(folders, monkeypatch, 1)
    Path("out/lexicon.tsv").write_text("mine")
    with pytest.raises(bk.BitextkitError, match=r"lexicon\.tsv changed"):
        bk.run(*folders, add=True)
    assert lines("lexicon.tsv") == ["mine"]
