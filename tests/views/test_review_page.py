"""The pages in a real browser. Without Chromium these tests skip, except in CI."""

import os
import random
import shutil

import pytest
from made_up import sentence_pairs, sides

import bitextkit as bk

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

SOURCE = ["One is here.", "Two is here.", "Three is here.", "Four is here."]
TARGET = ["Isa ay narito.", "Dalawa ay narito.", "Tatlo ay narito.", "Apat ay narito."]


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found and not os.environ.get("CI"):
        pytest.skip("there is no Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found, args=["--disable-background-networking", "--disable-quic"])


@pytest.fixture
def page(browser):
    context, problems = browser.new_context(), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda r: r.url.startswith(("file:", "blob:", "http://127.0.0.1:")) or problems.append(r.url))
    yield context.new_page()
    context.close()
    assert not problems


@pytest.fixture
def show(page, tmp_path):
    def open_page(alignment, **options):
        bk.review(alignment, **options).write(tmp_path / "page.html")
        visit(page, (tmp_path / "page.html").as_uri())
        return page

    return open_page


@pytest.fixture
def four(show, write):
    bitext = bk.Bitext.from_lines(SOURCE, TARGET)
    bitext.scores[:] = [0.99, 0.3, 0.95, 0.6]
    return show(bitext, links=write("links", ["0-0 2-2"] * 4))


def visit(page, address=None):
    page.goto(address) if address else page.reload()
    page.wait_for_selector("[role=gridcell]:focus")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shown(page):
    """The first letter of each sentence, as "O|I TT|D"."""
    rows = page.evaluate(
        """[...document.querySelectorAll("#rows [role=row]")].map((row) => [...row.querySelectorAll("[role=gridcell]")]
        .map((cell) => [...cell.children].map((sentence) => sentence.textContent.slice(0, 2)).join("")).join("|"))"""
    )
    return " ".join(rows)


def downloaded(page, name, tmp_path):
    with page.expect_download() as download:
        page.get_by_role("button", name=name, exact=True).click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    return path


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ("m", "OnTw|IsDa Th|Ta Fo|Ap"),
        ("m s", "On|Is Tw|Da Th|Ta Fo|Ap"),
        ("s", "On| |Is Tw|Da Th|Ta Fo|Ap"),
        ("ArrowDown Shift+ArrowUp", "OnTw|Is |Da Th|Ta Fo|Ap"),
        ("End ArrowRight Shift+ArrowDown", "On|Is Tw|Da Th|Ta Fo| |Ap"),
        ("ArrowRight Alt+ArrowDown", "On|Da Tw|Is Th|Ta Fo|Ap"),
        ("]", "|Is On|Da Tw|Ta Th|Ap Fo|"),
        ("] [", "On|Is Tw|Da Th|Ta Fo|Ap"),
        ("ArrowDown ArrowDown c Home ]", "|Is On|Da Tw| Th|Ta Fo|Ap"),
        ("m m Control+z", "OnTw|IsDa Th|Ta Fo|Ap"),
        ("m m Control+z Control+z Control+y", "OnTw|IsDa Th|Ta Fo|Ap"),
        ("n n n m", "On|Is TwTh|DaTa Fo|Ap"),
        ("End m", "On|Is Tw|Da Th|Ta Fo|Ap"),
        ("/ t a t l o Escape m", "On|Is Tw|Da ThFo|TaAp"),
    ],
)
def test_keys_correct_the_rows_and_a_reload_keeps_that(four, keys, rows):
    press(four, *keys.split())
    assert shown(four) == rows
    visit(four)
    assert shown(four) == rows


def test_exports_read_back_as_the_saved_file_does(four, cli, tmp_path):
    press(four, "m", "c", "d", "ArrowRight", "e")
    four.get_by_label("Sentence 1").fill("Apat na <b>&amp; ay narito.")
    press(four, "Enter")
    expect(four.locator("[role=gridcell]:focus")).to_have_count(1)
    press(four, "w", "ArrowDown", "2")
    visit(four)
    saved = downloaded(four, "Save", tmp_path)
    four.click("#export")
    files = {name: downloaded(four, name, tmp_path) for name in ("TMX", "TSV", "Beads", "Gold links", "Tokens")}
    passed_on = downloaded(four, "Save the page with your corrections", tmp_path)
    right = [
        "One is here. Two is here.\tIsa ay narito. Dalawa ay narito.\t1.0000",
        "Four is here.\tApat na <b>&amp; ay narito.\t1.0000",
    ]
    assert files["TSV"].read_text().splitlines() == right
    assert all(cli("convert", file, "--to", "tsv").lines == right for file in (files["TMX"], saved, passed_on))
    beads = ["[0, 1]:[0, 1]:1.0000", "[3]:[3]:1.0000"]
    assert files["Beads"].read_text().splitlines() == cli("convert", saved, "--to", "beads").lines == beads
    assert files["Gold links"].read_text().splitlines() == ["0-0 2-2 4-4 6-6", "0-0 1?0 2-9"]
    assert bk.read_bitext(files["Tokens"], tokenized=True).targets[1].split()[9] == "narito"
    assert bk.evaluate_words(files["Gold links"], saved)["aer"] == 0
    visit(four, passed_on.as_uri())
    assert shown(four) == "OnTw|IsDa Th|Ta Fo|Ap"


def test_a_sentence_is_cut_and_stays_one_bead(four, cli, tmp_path):
    press(four, "e", "Home", *["ArrowRight"] * 6, "Shift+Enter")
    assert shown(four) == "On|Is he| Tw|Da Th|Ta Fo|Ap"
    saved = downloaded(four, "Save", tmp_path)
    four.click("#export")
    beads = downloaded(four, "Beads", tmp_path).read_text().splitlines()
    assert beads == cli("convert", saved, "--to", "beads").lines and beads[0] == "[0]:[0]:1.0000" and len(beads) == 4


def test_random_corrections_lose_no_sentence_and_undo_takes_them_all_back(show, tmp_path):
    pairs, rng = sentence_pairs(12), random.Random(1)
    page = show(pairs)
    before = downloaded(page, "Save", tmp_path).read_text()
    keys = "m s s c d ] [ ArrowUp ArrowDown ArrowLeft ArrowRight Shift+ArrowUp Shift+ArrowDown Alt+ArrowUp".split()
    press(page, "Escape", *rng.choices(keys, k=150))
    after = bk.read_review(downloaded(page, "Save", tmp_path))
    for side, texts in enumerate(sides(pairs)):
        assert sorted(own.text for row in after for own in row.sides[side]) == sorted(texts)
    assert [row.numbers(0) for row in after] != [(n,) for n in range(12)]
    press(page, *["Control+z"] * 150)
    assert downloaded(page, "Save", tmp_path).read_text() == before


def test_pointing_at_a_word_lights_its_partners_and_clicks_cycle_a_link(four):
    four.locator("#rows").get_by_text("Two", exact=True).hover()
    expect(four.locator("#rows .lit")).to_have_text(["Two", "Dalawa"])
    for kind in ("none", "sure", "possible"):
        four.get_by_label(f"is, ay: {kind}").click()
    expect(four.get_by_label("is, ay: none")).to_be_focused()
    four.click("#show-table")
    expect(four.locator("#table tr").last.locator("td")).to_have_text(["2", "here", "2", "narito", "sure"])


def test_text_is_never_markup_and_runs_its_own_way(show):
    hostile = '</script><!--<script>document.title="x"</script><img src=x onerror=alert(1)>'
    page = show([(hostile, "BBC کی خبر یہ ہے"), ("ကျွန်တော်", "b")])
    assert page.locator("#rows p").all_text_contents() == [hostile, "BBC کی خبر یہ ہے", "ကျွန်တော်", "b"]
    assert (page.locator("img").count(), page.title()) == (0, "bitextkit review")
    expect(page.locator("#rows p").nth(1)).to_have_attribute("dir", "rtl")


def test_only_the_rows_near_the_screen_are_drawn(show):
    page = show(pairs := sentence_pairs(1500))
    press(page, "End")
    expect(page.locator("[role=gridcell]:focus")).to_have_text(pairs[-1][0])
    expect(page.locator("[role=gridcell]:focus")).to_be_in_viewport()
    assert page.locator("#rows [role=row]").count() < 200


def test_a_saved_file_opens_and_a_wrong_one_changes_nothing(four, write, tmp_path):
    press(four, "m")
    saved = downloaded(four, "Save", tmp_path)
    press(four, "Control+z")
    four.set_input_files("#file", write("other.json", "{}"))
    expect(four.locator("#message")).to_contain_text("not a review file")
    four.set_input_files("#file", saved)
    expect(four.locator("#progress")).to_contain_text("3 rows")


def test_a_second_tab_does_not_overwrite_the_first(four):
    visit(other := four.context.new_page(), four.url)
    press(four, "m")
    visit(four)
    press(other, "s")
    expect(other.locator("#warning")).to_contain_text("another tab")
    visit(four)
    assert shown(four).startswith("OnTw|IsDa")
