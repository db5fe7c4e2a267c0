"""Myanmar and Urdu as Chromium draws them, with the Noto fonts."""

from io import BytesIO
from pathlib import Path

import pytest
from browsers import chromium, need, new_page
from PIL import Image, ImageChops

import bitextkit as bk

# Model-written. The Myanmar has stacked letters, and a vowel that is typed after its consonant but drawn before it.
MYANMAR = "ကျွန်တော် မန္တလေး တက္ကသိုလ်သို့ သွားသည်။"
URDU = "میں 2024 میں یونیورسٹی گیا۔"
# The left and right edges of the first occurrence of some text within an element.
EDGES = """(element, text) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(text));
  const range = new Range();
  range.setStart(walker.currentNode, walker.currentNode.data.indexOf(text));
  range.setEnd(walker.currentNode, range.startOffset + text.length);
  const { left, right } = range.getBoundingClientRect();
  return [left, right];
}"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    need(any(Path("/usr/share/fonts").rglob("NotoSansMyanmar*")), "Noto font")
    path = tmp_path_factory.mktemp("scripts") / "page.html"
    pairs = [(MYANMAR, URDU), ("က္က", "بببب"), ("ကက", "ب\u200cب\u200cب\u200cب")]
    bk.review(bk.Bitext.from_lines(*zip(*pairs, strict=True))).write(path)
    with chromium() as browser, new_page(browser) as opened:
        opened.goto(path.as_uri())
        opened.wait_for_selector("[role=gridcell]:focus")
        yield opened


def cell(page, row, side):
    return page.locator("#rows [role=gridcell]").nth(2 * row + side)


def fonts_that_drew(page, selector, script):
    """Return the fonts of the elements below `selector` whose own text is all in one `script`."""
    page.evaluate(
        """([selector, script]) => {
          const inScript = new RegExp(`^\\\\p{scx=${script}}+$`, "u");
          for (const element of document.querySelectorAll("*")) {
            const isLeaf = element.closest(selector) !== null && !element.children.length;
            element.toggleAttribute("data-probed", isLeaf && inScript.test(element.textContent));
          }
        }""",
        [selector, script],
    )
    session = page.context.new_cdp_session(page)
    session.send("DOM.enable")
    session.send("CSS.enable")
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": "[data-probed]"})["nodeIds"]
    answers = (session.send("CSS.getPlatformFontsForNode", {"nodeId": node}) for node in nodes)
    return {font["familyName"] for answer in answers for font in answer["fonts"]}


@pytest.mark.parametrize("area", ["#rows", "#matrix"])
def test_each_script_comes_whole_from_its_noto_font(page, area):
    assert fonts_that_drew(page, area, "Myanmar") == {"Noto Sans Myanmar"}
    assert fonts_that_drew(page, area, "Arabic") == {"Noto Naskh Arabic"}


def test_myanmar_letters_stack_and_urdu_letters_join(page):
    def width(row, side):
        return cell(page, row, side).evaluate(
            """(element) => {
              const words = [...element.querySelectorAll("[data-word]")];
              return words.reduce((sum, word) => sum + word.getBoundingClientRect().width, 0);
            }"""
        )

    assert 0 < width(1, 0) < 0.7 * width(2, 0)
    assert 0 < width(1, 1) < 0.7 * width(2, 1)


def test_urdu_runs_from_the_right_edge_and_its_numbers_from_the_left(page):
    urdu = cell(page, 0, 1)
    first, twenty, four, last, stop = (urdu.evaluate(EDGES, text) for text in ("میں", "20", "4", "گیا", "۔"))
    assert stop < last < twenty < four < first
    box = urdu.bounding_box()
    assert box["x"] + box["width"] - first[1] < 40


@pytest.mark.parametrize("side", [0, 1])
def test_tall_letters_stay_inside_their_row(page, side):
    picture = Image.open(BytesIO(cell(page, 1, side).screenshot())).convert("L")
    background = Image.new("L", picture.size, picture.getpixel((picture.width // 2, picture.height // 2)))
    _, top, _, bottom = ImageChops.difference(picture, background).point(lambda level: level > 90).getbbox()
    assert 0 < top < bottom < picture.height
