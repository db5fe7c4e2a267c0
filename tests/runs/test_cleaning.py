"""What a run leaves out of its corpus. The sample sentences are model-written."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk
from bitextkit.filtering.clean import junk_reasons
from bitextkit.results.scored_pairs import KEPT
from bitextkit.runs.selection import select

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")

PAIRS = sentence_pairs(400, seed=3)
JUNK = {
    10: ("Check the seal of the pump.", "Check the seal of the pump.", "untranslated"),
    20: ("1234", "1234", "no words"),
    30: (*PAIRS[5], "repeated"),
    40: (f"14 {PAIRS[40][0]}", f"63 {PAIRS[40][1]}", "numbers differ"),
    50: ("Care . . . . . . . . 12", "Уход . . . . . . . . 12", "code or contents"),
}


@pytest.fixture
def files(write):
    rows = [JUNK.get(number, pair) for number, pair in enumerate(PAIRS[:100])]
    rows[60] = [f"• {text}" for text in rows[60]]
    return list(map(write, "ab", sides(rows)))


def texts(bitext):
    return [bead[:2] for bead in bitext]


def test_junk_is_left_over_with_its_reason_and_teaches_nothing(files, tmp_path):
    done = bk.run(*files, tmp_path / "out", presplit=True)
    assert [(row.source, row.target, row.reason) for row in done.leftovers] == list(JUNK.values())
    assert texts(done.corpus) == [pair for number, pair in enumerate(PAIRS[:100]) if number not in JUNK]
    assert "seal" not in {entry.source for entry in done.lexicon}
    assert "seal" not in bk.load_model(tmp_path / "out/words.model").counted.words[0]
    assert "numbers differ: 1" in repr(done) and not done.untranslated


def test_one_option_keeps_it_all(cli, files, tmp_path):
    assert cli("run", *files, "--presplit", "--keep-all", "-o", "out").code == 0
    assert texts(bk.read_bitext(tmp_path / "out/corpus.tsv")) == texts(bk.read_bitext(*files))


def test_a_confirmed_pair_is_never_cleaned_away(files, tmp_path):
    bk.run(*files, tmp_path / "out", presplit=True)
    review = bk.read_run(tmp_path / "out")
    rows = [row._replace(state="confirmed") if number in JUNK else row for number, row in enumerate(review)]
    done = bk.run(*files, tmp_path / "out", presplit=True, fixed=replace(review, rows=rows))
    assert {junk[:2] for junk in JUNK.values()} <= set(texts(done.corpus))
    assert [(row.source, row.reason) for row in done.leftovers] == [(PAIRS[5][0], "repeated")]


def test_settled_pairs_stay(files, tmp_path):
    done = bk.run(*files, tmp_path / "out", presplit=True)
    _, leftovers = select(done.pairing, done.aligned, 0.5, settled=np.arange(100) < 25)
    assert [row.reason for row in leftovers] == ["repeated", "numbers differ", "code or contents"]


def test_a_page_that_was_mostly_left_in_english(write, tmp_path):
    english = ["# Pump manual", "Close the red valve before you open the cover.", "## Monthly care", "Check the seal."]
    bengali = ["# পাম্পের নির্দেশিকা", "ঢাকনা খোলার আগে লাল ভালভটি বন্ধ করুন।", *english[2:]]
    english += ["If the seal leaks, replace it with a new one.", "12"]
    bengali += ["If the seal leaks, then replace it with a new one.", "14"]
    done = bk.run(write("en.md", "\n\n".join(english)), write("bn.md", "\n\n".join(bengali)), tmp_path / "out")
    assert list(done.corpus.sources) == ["Pump manual", english[1]]
    assert "Largely untranslated: bn.md (60%)" in repr(done)
    assert "Largely untranslated documents" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_wrong_guess_gives_no_pairs_for_all_its_boilerplate(write, tmp_path):
    menu = PAIRS[300:320]
    unrelated = [(source, PAIRS[number + 1][0]) for number, (source, _) in enumerate(PAIRS[200:205])]
    pages = {"a": [*menu, PAIRS[399], *unrelated], "b": [*menu, *PAIRS[:60]], "c": [*menu, *PAIRS[60:65]]}
    for name, rows in pages.items():
        for folder, lines in zip("st", sides(rows), strict=True):
            write(f"{folder}/{name}.txt", lines)
    pairing = replace(bk.read_pairs(tmp_path / "s", tmp_path / "t", presplit=True), scores=[0.8, 1, 0.8])
    corpus, leftovers = select(pairing, bk.align_sentences(pairing), 0.5)
    assert texts(corpus) == [*menu, *PAIRS[:65]]
    assert {row.reason for row in leftovers if row.source_document == "a.txt"} == {"documents do not match"}


def test_of_the_doubted_pairs_only_those_that_are_no_translations_go():
    long = [number for number, (source, _) in enumerate(PAIRS) if source.count(" ") > 10]
    wrong, right = long[:6], long[6:12]
    pairs = list(PAIRS)
    for number, other in zip(wrong, long[20:], strict=False):
        pairs[number] = PAIRS[number][0], PAIRS[other][1]
    bitext = bk.Bitext.from_lines(*sides(pairs))
    bitext.scores[wrong + right] = 0.8
    protected = np.arange(len(pairs)) == wrong[0]
    reasons = junk_reasons(bitext, np.zeros(len(pairs), np.int8), protected, 0.5, np.zeros(1, bool))
    assert np.flatnonzero(reasons != KEPT).tolist() == wrong[1:]
