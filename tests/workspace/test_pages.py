"""The workspace as its user meets it, in Chromium and in Firefox."""

import os
import random
import shutil
import threading

import pytest
from browsers import eventually, firefox
from translate.storage.tmx import tmxfile

import bitextkit as bk
from bitextkit.core.progress import track

expect = pytest.importorskip("playwright.sync_api").expect
ROWS_SHOWN = "[role=gridcell]:focus"
PAIRS = [(f"Sentence {number} is here.", f"Narito ang pangungusap {number}.") for number in range(5)]


@pytest.fixture
def start(page, server):
    page.goto(server.address)
    page.fill("#documents [name=source-language]", "english")
    page.fill("#documents [name=target-language]", "Filipino")
    return page


def choose(page, side, paths):
    page.set_input_files(f"#{side}-files [type=file][multiple]", paths)


def drop(page, side, *paths):
    """Drag files or folders in from the desktop."""
    box = page.locator(f"#{side}-files").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 9, "y": box["y"] + 70, "data": data})
    page.wait_for_selector(f"#{side}-files li")


def open_job(page, server, job):
    page.goto(f"{server.address}jobs/{job.id}/")
    page.wait_for_selector(ROWS_SHOWN)
    return page


def confirm_first_row(page):
    page.keyboard.press("Home")
    page.keyboard.press("c")


def states(job):
    return "".join(row.state[:1] or "-" for row in job.review())


def test_dropped_folders_become_a_job_that_names_its_model_and_gives_a_tmx(start, server, examples, tmp_path):
    drop(start, "source", examples[0])
    drop(start, "target", *examples[1].iterdir())
    start.click("#documents .main")
    expect(start.locator("#jobs details")).to_contain_text("No partner was found for Source: ", timeout=180_000)
    start.get_by_role("link", name="english").click()
    expect(start.locator("#job")).to_contain_text("Word model: learnt from this job")
    expect(start).to_have_title("english · bitextkit")
    start.get_by_role("link", name="All jobs").click()
    expect(start.locator("#documents [name=target-language]")).to_have_value("Filipino")
    with start.expect_download() as download:
        start.get_by_role("button", name="Download TMX (45 pairs)").click()
    units = tmxfile.parsefile(str(download.value.path())).units
    assert download.value.suggested_filename == "english.tmx"
    assert len(units) == 45 and all(unit.gettarget("en") and unit.gettarget("fil") for unit in units)
    for name, ending in (("Excel", "xlsx"), ("TBX", "tbx")):
        with start.expect_download(timeout=60_000) as download:
            start.get_by_role("button", name=f"Glossary ({name})").click()
        assert download.value.suggested_filename == f"english glossary.{ending}"
    assert b"<term>klinika</term>" in download.value.path().read_bytes()

    start.get_by_label("Source sentence").fill("The medicine is free.")
    start.get_by_label("Translated sentence").fill("Libre ang gamot.")
    start.get_by_role("button", name="Align words").click()
    expect(start.locator("#table tr", has_text="medicine")).to_contain_text("gamot", timeout=60_000)
    expect(start.locator("#pair-message")).to_contain_text("by the model of english")


def test_a_changed_or_broken_file_is_named_and_the_next_try_works(start, server, examples, write, tmp_path):
    source = shutil.copy(examples[0] / "clinic.txt", tmp_path / "draft.txt")
    choose(start, "source", [source, write("broken.docx", "no zip")])
    start.get_by_role("button", name="The second file is the translation").click()
    start.click("#documents .main")
    expect(start.locator("#message")).to_contain_text("Translation: broken.docx", timeout=60_000)
    assert not server.jobs()

    start.click("#target-files .clear")
    choose(start, "target", examples[1] / "clinic.txt")
    os.utime(source, (1e9, 1e9))
    start.click("#documents .main")
    expect(start.locator("#message")).to_contain_text("draft.txt was changed or moved")
    choose(start, "source", source)
    start.click("#documents .main")
    start.wait_for_selector(ROWS_SHOWN, timeout=180_000)
    confirm_first_row(start)
    eventually(lambda: states(server.jobs()[0]).startswith("c"))

    start.goto(server.address)
    choose(start, "source", examples[0] / "clinic.txt")
    choose(start, "target", examples[1] / "clinic.txt")
    start.click("#documents .main")
    start.get_by_role("button", name="Keep my corrections").click()
    expect(start.locator("#progress")).to_contain_text("1 confirmed", timeout=60_000)
    assert len(server.jobs()) == 2


def test_an_open_tab_saves_what_was_done_while_the_server_was_away(page, server):
    job = server.service.add_review(bk.review(PAIRS), "five")
    open_job(page, server, job)
    server.stop()
    confirm_first_row(page)
    expect(page.locator("#warning")).to_contain_text("not saved yet")
    server.start()
    expect(page.locator("#saved")).to_have_text("Saved", timeout=30_000)
    expect(page.locator("#warning")).to_have_text("")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("1 confirmed")
    assert states(job) == "c----"


def test_two_tabs_keep_both_their_work(page, server):
    job = server.service.add_review(bk.review(PAIRS), "five")
    other, idle = (open_job(page.context.new_page(), server, job) for _ in range(2))
    confirm_first_row(open_job(page, server, job))
    eventually(lambda: states(job) == "c----")
    other.keyboard.press("End")
    other.keyboard.press("c")
    expect(other.locator("#warning")).to_contain_text("Both are kept")
    other.reload()
    expect(other).to_have_title("five (copy) · bitextkit")
    assert sorted(map(states, server.jobs())) == ["----c", "c----"]
    idle.evaluate("dispatchEvent(new Event('focus'))")
    expect(idle.locator("#progress")).to_contain_text("1 confirmed")


def test_the_start_page_and_the_report_fit_a_phone(start, server, examples, tmp_path):
    long_name = "a_name_without_a_break_" * 6 + ".txt"
    for side, folder in zip(("source", "target"), examples, strict=True):
        (tmp_path / side).mkdir()
        choose(start, side, [shutil.copy(folder / "clinic.txt", tmp_path / side / long_name), *folder.iterdir()])
    start.set_viewport_size({"width": 340, "height": 700})
    start.click("#documents .main")
    start.wait_for_selector("#jobs .ready", timeout=180_000)
    assert start.evaluate("document.documentElement.scrollWidth") == 340
    start.get_by_role("link", name="Report").click()
    start.wait_for_selector("#leftovers")
    start.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert start.evaluate("document.documentElement.scrollWidth") == 340


def test_the_main_path_in_firefox(server, examples, tmp_path):
    with firefox(tmp_path) as window:
        window.call("Navigate", url=server.address)
        for side, language, folder in zip(("source", "target"), ("English", "Filipino"), examples, strict=True):
            window.type(f"#{side}-files [list]", language)
            window.type(f"#{side}-files [type=file][multiple]", folder / "clinic.txt")
        window.click("#documents .main")
        window.find(ROWS_SHOWN)
        window.press("m", "c")
        (job,) = server.jobs()
        eventually(lambda: states(job) == "c" + "-" * 12 and window.text("#saved") == "Saved")
        merged = job.review()[0]
        window.click("#realign")
        eventually(lambda: "again" in window.text("#message") and window.text("#saved") == "Saved")
        window.press("k")
        window.click("#relink")
        eventually(lambda: "Learnt" in window.text("#message") and window.text("#saved") == "Saved")

        server.stop()
        server.start()
        window.call("Refresh")
        window.find(ROWS_SHOWN)
        assert "1 confirmed" in window.text("#progress")
        window.click("#job a")
        window.click("#jobs .actions button")
        download = tmp_path / "clinic.tmx"
        eventually(lambda: download.exists() and download.read_text("utf-8").endswith("</tmx>\n"))
    units = tmxfile.parsefile(str(download)).units
    assert len(units) == 13 and units[0].gettarget("fil") == " ".join(sentence.text for sentence in merged.target)


def test_progress_is_shown_while_a_job_is_aligned(start, examples, monkeypatch):
    seen = threading.Event()

    def halting_run(*arguments, **options):
        for step in track(range(4), "Thinking"):
            assert step < 3 or seen.wait(60)
        return bk.run(*arguments, **options)

    monkeypatch.setattr("bitextkit.workspace.aligning.run", halting_run)
    choose(start, "source", examples[0] / "clinic.txt")
    choose(start, "target", examples[1] / "clinic.txt")
    start.click("#documents .main")
    expect(start.locator("#jobs progress")).to_have_attribute("value", "0.75", timeout=60_000)
    expect(start.locator("#jobs")).to_contain_text("Thinking…")
    seen.set()
    start.wait_for_selector(ROWS_SHOWN, timeout=180_000)


def test_the_bookmark_of_a_removed_job_leads_to_the_others(page, server):
    page.goto(f"{server.address}jobs/gone/")
    page.get_by_role("link", name="All jobs").click()
    expect(page.locator("#no-jobs")).to_be_visible()
    expect(page.locator("#documents [name=source-language]")).to_have_value("")


def test_after_random_keys_the_job_on_disk_is_what_the_page_holds(page, server):
    job = server.service.add_review(bk.review(PAIRS * 3), "fifteen")
    open_job(page, server, job)
    moves = "ArrowDown ArrowDown ArrowUp ArrowLeft ArrowRight".split()
    steps = "c d k m s ] [ Shift+ArrowUp Shift+ArrowDown Alt+ArrowDown Control+z Control+y".split()
    for key in random.Random(7).choices(moves + steps, k=120):
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved", timeout=30_000)
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    held = bk.read_review(download.value.path())
    assert list(job.review()) == list(held) and sum(row.decided for row in held) > 2
    assert len(server.jobs()) == 1
