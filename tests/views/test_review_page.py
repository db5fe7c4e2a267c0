"""The pages in a real browser. Without Chromium these tests skip, except in CI."""

import json
import random
from hashlib import sha256
from pathlib import Path

import pytest
from browsers import new_page
from made_up import sentence_pairs, sides

import bitextkit as bk

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

SOURCE = ["One is here.", "Two is here.", "Three is here.", "Four is here."]
TARGET = ["Isa ay narito.", "Dalawa ay narito.", "Tatlo ay narito.", "Apat ay narito."]


@pytest.fixture
def page(browser):
    with new_page(browser, viewport={"width": 1366, "height": 650}) as tab:
        yield tab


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
    press(four, "m", "c", "d", "ArrowDown", "ArrowRight", "e")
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
        "Four is here.\tApat na <b>&amp; ay narito.\t0.6000",
    ]
    assert files["TSV"].read_text().splitlines() == right
    assert all(cli("convert", file, "--to", "tsv").lines == right for file in (files["TMX"], saved, passed_on))
    beads = ["[0, 1]:[0, 1]:1.0000", "[3]:[3]:0.6000"]
    assert files["Beads"].read_text().splitlines() == cli("convert", saved, "--to", "beads").lines == beads
    assert files["Gold links"].read_text().splitlines() == ["0-0 1?0 2-9"]
    assert bk.read_bitext(files["Tokens"], tokenized=True).targets[0].split()[9] == "narito"
    assert bk.evaluate_words(files["Gold links"], saved)["aer"] == 0
    visit(four, passed_on.as_uri())
    assert shown(four) == "OnTw|IsDa Th|Ta Fo|Ap"


def test_a_sentence_is_cut_and_stays_one_bead(four, cli, tmp_path):
    press(four, "e", "Home", *["ArrowRight"] * 6, "Shift+Enter")
    assert shown(four) == "On|Is he| Tw|Da Th|Ta Fo|Ap"
    saved = downloaded(four, "Save", tmp_path)
    four.click("#export")
    beads = downloaded(four, "Beads", tmp_path).read_text().splitlines()
    assert beads == cli("convert", saved, "--to", "beads").lines and beads[0] == "[0]:[0]:0.5000" and len(beads) == 4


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


def saved_rows(page, tmp_path):
    return bk.read_review(downloaded(page, "Save", tmp_path)).rows


def linked(row):
    return [f"{row.words(0)[i]}={row.words(1)[j]}" for i, j, _ in row.links]


def retype(page, text):
    press(page, "e")
    page.get_by_label("Sentence 1").fill(text)
    press(page, "Enter")


def cut_at(page, offset):
    press(page, "e", "Home", *["ArrowRight"] * offset, "Shift+Enter")


def test_a_check_survives_small_edits_and_asks_for_a_look_when_a_link_is_lost(four, tmp_path):
    press(four, "k")
    retype(four, "Ona is here.")
    row = saved_rows(four, tmp_path)[0]
    assert row.links_checked and linked(row) == ["Ona=Isa", "here=narito"]
    retype(four, "Somebody is here!")
    expect(four.locator("#message")).to_contain_text("1 link could not follow")
    expect(four.locator("#progress")).to_contain_text("3 doubtful · 0 checked")
    row = bk.review(bk.Review(saved_rows(four, tmp_path)))[0]
    assert row.recheck and not row.links_checked and linked(row) == ["here=narito"]


@pytest.mark.parametrize("second", ["k", "ArrowLeft"])
def test_merged_rows_are_checked_if_both_were(four, tmp_path, second):
    press(four, "k", "ArrowDown", second, "ArrowUp", "m")
    row = saved_rows(four, tmp_path)[0]
    assert (row.links_checked, row.recheck, len(row.links)) == (second == "k", second != "k", 4)


def test_links_follow_their_words_through_cuts_and_splits(four, tmp_path):
    press(four, "k", "s", "m")
    row = saved_rows(four, tmp_path)[0]
    assert (row.score, row.links_checked, linked(row)) == (0.99, True, ["One=Isa", "here=narito"])
    cut_at(four, 6)
    press(four, "ArrowRight")
    cut_at(four, 6)
    press(four, "ArrowDown", "m")
    assert list(map(linked, saved_rows(four, tmp_path)[:2])) == [["One=Isa"], ["here=narito"]]


@pytest.mark.parametrize(("start", "kept"), [(0, "ng=y"), (3, "ng=v")])
def test_of_two_equal_words_the_one_that_stays_keeps_its_link(show, write, tmp_path, start, kept):
    page = show([("ng buong lupain ng Judea", "v w x y z")], links=write("links", ["0-0 1-1 2-2 3-3 4-4"]))
    press(page, "e", "Home", *["ArrowRight"] * start, *["Delete"] * len("ng buong lupain "), "Enter")
    assert linked(saved_rows(page, tmp_path)[0]) == [kept, "Judea=z"]


def test_typed_words_get_the_tokens_of_the_commands(four, tmp_path):
    text = "kay-sa Juan'y 'yan ika-5 10-12 8:00 a.m. a:b 3.5 don’t (U.S.) ကျွန်တော်သည် ကမ္ဘာကို خبر، یہ ہے۔ 東京に行く"
    text += " L'eau d’un'idea qu'aujourd'hui d'Yves l'FMI L'FMI s'ya t'ika c'hoar ng'ombe l'arc-en-ciel"
    retype(four, "kay Juan")
    retype(four, text)
    assert saved_rows(four, tmp_path)[0].words(0) == [token.text for token in bk.tokenize(text)]


def test_a_gap_tells_its_reach_and_closing_it_changes_nothing(show, write, tmp_path):
    pairs = sentence_pairs(40)
    pairs[20], pairs[30] = (pairs[20][0], ""), (pairs[30][0], "")
    page = show(pairs, links=write("links", ["0-0" * bool(target) for _, target in pairs]))
    before = downloaded(page, "Save", tmp_path).read_text()
    press(page, "ArrowRight", "ArrowDown", "]")
    expect(page.locator("#message")).to_contain_text("row 21: 20 rows")
    expect(page.locator("#progress")).to_contain_text("21 doubtful")
    assert len(bk.Review(saved_rows(page, tmp_path)).good) == 19
    press(page, "ArrowDown", "]", "[", "ArrowUp", "[")
    assert downloaded(page, "Save", tmp_path).read_text() == before


def test_a_wrong_row_stays_doubtful_until_it_is_confirmed(four):
    press(four, "ArrowDown")
    retype(four, "Twoo is here.")
    press(four, "Home", "s")
    expect(four.locator("#progress")).to_contain_text("4 doubtful")


def test_keys_act_on_the_row_that_the_person_means(four, tmp_path):
    four.locator("#rows [role=rowheader]").nth(2).click()
    press(four, "Enter", "ArrowUp", "Delete", "Enter")
    assert [row.state for row in saved_rows(four, tmp_path)] == ["", "", "deleted", ""]
    four.click("#export")
    four.get_by_role("dialog").get_by_text("Close", exact=True).click()
    press(four, "Delete", "Home", "w", "Enter")
    rows = saved_rows(four, tmp_path)
    assert [row.state for row in rows] == ["confirmed", "", "confirmed", ""] and len(rows[0].links) == 2


def test_the_default_export_is_the_good_pairs_in_the_languages_that_were_typed(four, tmp_path):
    press(four, "ArrowDown", "ArrowDown", "s", "x")
    four.get_by_role("button", name="Gold links").click()
    expect(four.locator("#export-message")).to_contain_text("nothing was exported")
    four.get_by_label("Source language").fill("en")
    four.get_by_label("Target language").fill("fil")
    exported = bk.read_bitext(downloaded(four, "TMX", tmp_path))
    assert list(exported.sources) == [SOURCE[0], SOURCE[3]]
    assert (exported.source_language, exported.target_language) == ("en", "fil")


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("l'assemblée", "L’Assemblée"),
        ("كتاب", "کِتاب"),
        ("يہ", "یہ"),
        ("ကျွန်တော် သည်", "ကျွန် တော်သည်"),
        ("12", "၁၂"),
    ],
)
def test_search_matches_as_the_keys_do_and_marks_only_the_match(show, query, written):
    page = show([("one", "isa"), (f"before {written} after", "x")])
    page.fill("#search", query)
    expect(page.locator("#message")).to_have_text("Found in 1 row; this is row 2.")
    assert "".join(page.locator("#rows mark").all_text_contents()) == written


def test_a_document_a_row_and_the_checked_rows_can_be_reached(show, examples):
    page = show(bk.align_sentences(bk.read_pairs(*examples)))
    current = page.locator("[aria-selected=true] [role=rowheader] span").first
    press(page, "g", "3", "0", "Enter", "k")
    expect(current).to_have_text("30")
    page.select_option("#document", label="library.txt")
    expect(page.locator("[role=gridcell]:focus")).to_have_text("The New Library")
    press(page, "j")
    expect(current).to_have_text("30")


def test_the_matrix_shows_a_whole_sentence_on_a_small_laptop(show):
    page = show([(" ".join(f"salita{n}" for n in range(18)), " ".join(f"pulong{n}" for n in range(18)))])
    expect(page.get_by_label("salita17, pulong17")).to_be_in_viewport(ratio=0.9)


def test_open_takes_a_saved_page_and_a_version_1_file(four, tmp_path):
    press(four, "m", "x")
    passed_on = downloaded(four, "Save the page with your corrections", tmp_path)
    press(four, "Escape")
    four.set_input_files("#file", stored := Path(__file__).parents[1] / "stored/review-1.json")
    expect(four.locator("#progress")).to_contain_text("1 checked")
    assert saved_rows(four, tmp_path) == bk.read_review(stored).rows
    four.set_input_files("#file", passed_on)
    expect(four.locator("#progress")).to_contain_text("3 rows · 0 confirmed")


def test_work_that_a_version_1_page_kept_in_the_browser_is_restored(show, write):
    page = show(bk.align_sentences("One <is> here. Two is here.", "Isa ay narito. Dalawa ay narito."))
    review = json.loads(page.text_content("#review"))
    for sentence in (sentence for row in review["rows"] for sentence in row["source"] + row["target"]):
        sentence.pop("paragraph", None)
    del review["aligned"], review["sittings"]
    version_1 = json.dumps(review | {"version": 1}, separators=(",", ":"))
    step = {"at": 1, "count": 1, "rows": [review["rows"][1] | {"state": "confirmed"}], "cursor": 1}
    page.evaluate(
        """([identity, step]) => new Promise((done) => (indexedDB.open("bitextkit review").onsuccess = ({ target }) => {
          const transaction = target.result.transaction("steps", "readwrite");
          transaction.objectStore("steps").add(step, [identity, 0]);
          transaction.oncomplete = () => done();
        }))""",
        [sha256(version_1.encode()).hexdigest()[:32], step],
    )
    visit(page)
    expect(page.locator("#progress")).to_contain_text("1 confirmed")
