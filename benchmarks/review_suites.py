"""The review page in Chromium: opening, scrolling and correcting."""

import shutil
import statistics
import time

from measure import ours, table, write_lines

from bitextkit.formats.io.reading import read_lines

_SCROLL = """async () => {
  const [times, scroller] = [[], document.getElementById("scroller")];
  while (times.length < 300) {
    scroller.scrollTop += 60;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, n) => time - times[n]);
}"""
_PRESS = """async (key) => {
  const start = performance.now();
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


def page(options):
    from playwright.sync_api import sync_playwright

    def rows(browser):
        for name, size in (("hansards-en-fr", 20_000), ("bible-eng-mya", 20_000), ("hansards-en-fr", 200_000)):
            sides = [read_lines(options.data / "corpora" / name / f"train.{side}.gz")[:size] for side in ("src", "tgt")]
            files = [write_lines(options.scratch / str(n), lines) for n, lines in enumerate(sides)]
            cost = ours("review", *files, "-o", path := options.scratch / "page.html")
            tab, start = browser.new_page(), time.perf_counter()
            tab.goto(path.as_uri())
            tab.wait_for_selector("[role=gridcell]:focus")
            opening, frames = time.perf_counter() - start, sorted(tab.evaluate(_SCROLL))
            merge = statistics.median(tab.evaluate(_PRESS, key) for key in "msc" * 5)
            figures = cost.seconds, path.stat().st_size / 1e6, opening, frames[len(frames) * 95 // 100], merge
            yield name, f"{size:,}", *(f"{figure:.1f}" for figure in figures)
            tab.close()

    headings = ["Corpus", "Rows", "Writing, s", "MB", "Opening, s", "Scrolling: 95% of frames, ms", "A correction, ms"]
    with sync_playwright() as driver:
        table("The review page", headings, rows(driver.chromium.launch(executable_path=shutil.which("chromium"))))
