from dataclasses import replace
from shutil import copytree

import pytest
from lxml import html

import bitextkit as bk
from bitextkit.core.errors import collecting_warnings
from bitextkit.runs.report import report_lines

COPIED = [f"This sentence, number {number}, was never translated by anyone at all." for number in range(40)]


@pytest.fixture(scope="module")
def run(examples, tmp_path_factory):
    """The examples, of which clinic.txt is mostly untranslated, and a document with no partner."""
    folder = tmp_path_factory.mktemp("report")
    sides = [copytree(side, folder / side.name) for side in examples]
    for side in sides:
        with (side / "clinic.txt").open("a") as stream:
            stream.write("\n\n" + "\n\n".join(COPIED))
    (sides[0] / "alone.txt").write_text("Nobody has translated this notice.")
    with collecting_warnings():
        return bk.run(*sides, folder / "out")


def report(run):
    return html.fromstring("\n".join(report_lines(run)))


def text(page, anchor):
    return page.get_element_by_id(anchor).text_content()


def test_a_document_that_kept_little_says_why_and_leads_to_its_leftovers(run):
    page = report(run)
    assert "1 document pair kept under 70%" in text(page, "attention")
    worst = page.xpath("//*[@id='documents']//tr[td]")[0]
    (reason,) = worst.xpath(".//a[starts-with(., 'untranslated')]")
    assert "clinic.txt" in worst.text_content() and reason.text == "untranslated: 40"
    assert all(sentence in text(page, reason.get("href")[1:]) for sentence in COPIED)
    (alone,) = page.xpath("//*[@id='unpaired']//tr[contains(., 'alone.txt')]//a/@href")
    assert "Nobody has translated this notice." in text(page, alone[1:])


def test_every_link_leads_somewhere(run):
    guessed = replace(run.pairing, scores=[0.9] * len(run.pairing))
    page = report(replace(run, pairing=guessed, warnings=["Mind this."], unreadable=["No text."]))
    assert len(page.xpath("//*[@id='attention']//a")) == 6
    assert {address[1:] for address in page.xpath("//a/@href")} <= set(page.xpath("//@id"))


def test_the_score_chart_leaves_out_dropped_copies(run):
    counts = report(run).xpath("//*[@id='scores']//td[@data-label='Beads']/text()")
    low = sum(leftover.reason == "low score" for leftover in run.leftovers)
    assert sum(map(int, counts)) == len(run.corpus) + low < len(run.aligned) - 39


def test_a_guessed_pairing_stands_out_however_well_it_aligned(run):
    assert not report(run).xpath("//*[@id='guessed']")
    page = report(replace(run, pairing=replace(run.pairing, scores=[1, 0.81, 1])))
    assert "1 guessed pairing" in text(page, "attention")
    assert run.pairing[1].source.name in text(page, "guessed") and "clinic.txt" not in text(page, "guessed")


def test_warnings_are_shown_as_text_and_without_the_way_to_the_folders(run):
    page = report(replace(run, warnings=[f"<b>Mind</b> {run.pairing[0].source.path}."]))
    assert text(page, "warnings").strip().endswith("\n<b>Mind</b> english/clinic.txt.")


def test_a_long_list_of_leftovers_says_that_it_is_cut(run, monkeypatch):
    monkeypatch.setattr("bitextkit.runs.report._MOST_LEFTOVERS", 1)
    monkeypatch.setattr("bitextkit.runs.report._LEFTOVERS_OF_THE_WORST", 3)
    listed = text(report(run), "leftovers-1")
    assert "all in leftover.tsv" in listed and COPIED[2] in listed and COPIED[3] not in listed
