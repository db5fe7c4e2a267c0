"""Inline codes and details through the page's edits, into a TMX that is the same as the command's."""

import random

import pytest
from tagged import TMX, canonical_body, inline_pairs

import bitextkit as bk

pytest.importorskip("playwright.sync_api")

PAGES = (
    '<p>😀 Shut the <b>red valve. Then <i>wait</i></b> here<img src="a">. See <a href="en">the list</a>.',
    '<p>Isara ang <b>pulang balbula. Saka <i>maghintay</i></b> dito<img src="a">. Tingnan <a href="fil">ang tala</a>.',
)


@pytest.fixture
def aligned(write):
    pairs = bk.read_pairs(write("en.html", PAGES[0]), write("fil.html", PAGES[1]))
    return bk.align_sentences(pairs, method="gale-church").with_properties({"client": "<Acme>"})


def show(page, bitext, write):
    path = write("page.html", "")
    bk.review(bitext, links=write("links", [""] * len(bitext))).write(path)
    page.goto(path.as_uri())
    page.wait_for_selector("[role=gridcell]:focus")


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=name, exact=True).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def exported(page, folder):
    saved = downloaded(page, "Save", folder)
    page.click("#export")
    page.select_option("#export-scope", index=page.locator("#export-scope option").count() - 1)
    memory = downloaded(page, "TMX", folder)
    bk.read_bitext(saved).write(folder / "by-command.tmx")
    assert canonical_body(memory) == canonical_body(folder / "by-command.tmx")
    return bk.read_bitext(memory)


def edit(page, text, cut_at=None):
    page.keyboard.press("e")
    field = page.get_by_label("Sentence 1")
    field.fill(text)
    if cut_at:
        field.evaluate("(field, offset) => field.setSelectionRange(offset, offset)", cut_at)
        page.click("#editor-cut")
    else:
        page.keyboard.press("Enter")
    page.wait_for_selector("[role=gridcell]:focus")


@pytest.mark.parametrize(
    ("text", "cut_at", "right"),
    [
        ("Now 😀😀 shut the big red valves.", None, ["Now 😀😀 shut the big <b>red valves.</b>"]),
        ("😀 Shut the blue valve.", None, ["😀 Shut the <b>blue valve.</b>"]),
        ("😀 Shut the valve.", None, ["😀 Shut the <b>valve.</b>"]),
        ("😀 Shut the", None, ["😀 Shut the"]),
        ("😀 Shut the red valve.", 15, ["😀 Shut the <b>red</b>", "<b>valve.</b>"]),
    ],
)
def test_codes_stay_on_their_words(page, aligned, write, tmp_path, text, cut_at, right):
    show(page, aligned, write)
    edit(page, text, cut_at)
    assert [source for source, _ in inline_pairs(exported(page, tmp_path))][: len(right)] == right


def test_merged_rows_have_their_span_whole(page, aligned, write, tmp_path):
    show(page, aligned, write)
    page.keyboard.press("m")
    page.keyboard.press("m")
    memory = exported(page, tmp_path)
    assert inline_pairs(memory) == [tuple(text.removeprefix("<p>").replace('"a">', '"a"/>') for text in PAGES)]
    assert next(memory.details()).properties == (("x-client", "<Acme>"),)


@pytest.mark.parametrize("seed", range(3))
def test_a_memory_loses_no_code_or_note_to_regrouping(page, write, tmp_path, seed):
    given = bk.read_bitext(write("given.tmx", TMX))
    show(page, given, write)
    keys = ["m", "s", "c", "Shift+ArrowDown", "Shift+ArrowUp", "Alt+ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp"]
    for key in random.Random(seed).choices(keys, k=6 * seed):
        page.keyboard.press(key)

    def kept(bitext):
        codes = {
            (side, code.kind, code.markup) for side in (0, 1) for text in bitext.formatted(side) for code in text.codes
        }
        return codes, {note for side in (None, 1) for details in bitext.details(side) for note in details.notes}

    assert kept(exported(page, tmp_path)) == kept(given)
