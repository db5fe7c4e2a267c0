"""The translator's guide, in the browser."""

from pathlib import Path

import pytest
from browsers import chromium, new_page
from tagged import inline_pairs

import bitextkit as bk

expect = pytest.importorskip("playwright.sync_api").expect
EXAMPLES = Path(__file__).parents[2] / "examples"


def downloaded(page, button, folder):
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_two_word_files_give_a_tagged_memory_and_a_glossary(server, tmp_path):
    with chromium() as browser, new_page(browser) as page:
        page.goto(server.address)
        for side, language, code in (("source", "English", "en"), ("target", "Filipino", "fil")):
            page.fill(f"#documents [name={side}-language]", language)
            page.set_input_files(f"#{side}-files [type=file][multiple]", EXAMPLES / f"library.{code}.docx")
        page.get_by_role("button", name="Align and review").click()
        page.wait_for_selector("[role=gridcell]:focus", timeout=180_000)
        page.get_by_role("gridcell", name="Every family may borrow").click()
        page.keyboard.press("e")
        page.get_by_label("Sentence 1").fill("A family may take three books.")
        page.keyboard.press("Enter")
        expect(page.get_by_role("gridcell", name="A family may take")).to_be_visible()
        expect(page.locator("#saved")).to_have_text("Saved")
        page.get_by_role("link", name="All jobs").click()
        pairs = inline_pairs(bk.read_bitext(downloaded(page, "Download TMX", tmp_path)))
        glossary = downloaded(page, "Glossary (TBX)", tmp_path).read_text("utf-8")
    assert dict(pairs)["A family may take <b>three books</b>."].startswith("Maaaring humiram ng <b>tatlong aklat</b>")
    assert sum('<a href="https://example.org/office">' in text for pair in pairs for text in pair) == 2
    assert "<term>library</term>" in glossary and "<term>aklatan</term>" in glossary
