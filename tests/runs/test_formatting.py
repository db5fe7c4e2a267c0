"""Formatting and properties from documents to a run's memory."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from made_up import sentence_pairs
from tagged import inline_pairs

import bitextkit as bk

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")

EXAMPLES = Path(__file__).parents[2] / "examples"
LIBRARY = EXAMPLES / "library.en.docx", EXAMPLES / "library.fil.docx"
BORROWING = "Every family may borrow <b>three books</b>.", "Maaaring humiram ng <b>tatlong aklat</b> ang bawat pamilya."


def tagged_pairs(path):
    return [pair for pair in inline_pairs(bk.read_bitext(path)) if "<" in pair[0]]


def test_a_run_keeps_them_through_corrections_and_additions(cli):
    assert cli("run", *LIBRARY, "-o", "out", "--property", "client=Library").code == 0
    first = tagged_pairs("out/corpus.tmx")
    assert len(first) == 4 and BORROWING in first
    assert "<" not in Path("out/corpus.tsv").read_text("utf-8")

    review = bk.read_review("out/alignment.json")
    rows = list(review)
    number = next(number for number, row in enumerate(rows) if "three" in row.source[0].text)
    (sentence,) = rows[number].source
    edited = sentence._replace(text="A family may take three books.", original=sentence.text)
    rows[number] = rows[number]._replace(source=[edited], state="confirmed")
    replace(review, rows=rows).write("review.json")
    corrected = [("A family may take <b>three books</b>.", pair[1]) if pair == BORROWING else pair for pair in first]
    assert cli("run", *LIBRARY, "-o", "out", "--fixed", "review.json", "--property", "client=Library").code == 0
    assert tagged_pairs("out/corpus.tmx") == corrected

    clinic = [EXAMPLES / language / "clinic.txt" for language in ("english", "filipino")]
    assert cli("run", *clinic, "-o", "out", "--add", "--property", "client=Clinic").code == 0
    assert tagged_pairs("out/corpus.tmx") == corrected
    corpus = bk.read_bitext("out/corpus.tmx")
    clients = {
        (bead.source_document, *details.properties) for bead, details in zip(corpus, corpus.details(), strict=True)
    }
    assert clients == {("library.en.docx", ("x-client", "Library")), ("clinic.txt", ("x-client", "Clinic"))}


def test_a_site_keeps_them_without_its_bullets(write, cli):
    for code, language in (("en", "english"), ("fil", "filipino")):
        lines = (EXAMPLES / language / "clinic.txt").read_text("utf-8").split("\n")
        page = "".join(f"<p>• <b>{line.replace(' ', '</b> ', 1)}</p>" for line in lines if " " in line)
        write(f"site/{code}/clinic.html", page)
    assert cli("run", "site", "--languages", "en", "fil", "-o", "out", "--property", "project=Site").code == 0
    pairs = tagged_pairs("out/corpus.tmx")
    assert pairs and pairs == tagged_pairs("out/en-fil/corpus.tmx")
    assert all(text.startswith("<b>") and text.split(" ")[0].endswith("</b>") for pair in pairs for text in pair)
    assert {details.properties for details in bk.read_bitext("out/corpus.tmx").details()} == {(("x-project", "Site"),)}


def test_sentences_writes_them_and_aligns_as_without(cli, write):
    assert cli("sentences", *LIBRARY, "-o", "a.xlf", "--property", "client=Library").code == 0
    assert BORROWING in tagged_pairs("a.xlf")
    assert next(bk.read_bitext("a.xlf").details()).properties == (("x-client", "Library"),)
    documents = list(map(bk.read_document, LIBRARY))
    plain = [replace(document, inline_codes=()) for document in documents]
    assert bk.align_sentences(*documents) == bk.align_sentences(*plain)


def test_they_wait_on_disk_with_their_sentences(monkeypatch, tmp_path):
    right = inline_pairs(bk.align_sentences(bk.read_pairs(*LIBRARY), method="gale-church"))
    monkeypatch.setattr("bitextkit.sharding.paged.PAGE_ITEMS", 3)
    monkeypatch.setattr("bitextkit.sharding.spill.Spillable.in_memory", False)
    aligned = bk.align_sentences(bk.read_pairs(*LIBRARY), method="gale-church")
    assert not isinstance(aligned.documents[0].source.inline_codes, list)
    assert inline_pairs(aligned) == right
    assert inline_pairs(aligned[::-1] + bk.Bitext.from_lines(["a"], ["b"])) == [*right[::-1], ("a", "b")]


def test_they_stay_on_their_words_when_the_aligner_cuts_sentences_anew(write):
    pairs = sentence_pairs(600)
    source = " ".join(source for source, _ in pairs)
    # Only the translation shows where these sentences end. Each has its first word in bold.
    unmarked = [target.rstrip(".").lower() for _, target in pairs]
    targets = [re.sub(r"^\w+", r"<b>\g<0></b>", text) for text in unmarked]
    page = "".join(f"<p>{' '.join(targets[start : start + 5])}</p>" for start in range(0, len(targets), 5))
    target = bk.read_document(write("a.html", page))
    aligned = bk.align_sentences(source, target)
    assert len(aligned.documents[0].target) > 4 * len(target)
    assert " ".join(text for _, text in inline_pairs(aligned) if text) == " ".join(targets)
