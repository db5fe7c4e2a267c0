import os
import shutil
from html import escape
from pathlib import Path

import bitextkit as bk


def test_a_run_writes_the_glossary_and_shows_its_top(cli, examples):
    done = bk.run(*examples, "out")
    lines = Path("out/glossary.tsv").read_text("utf-8").splitlines()
    assert len(lines) == len(done.glossary) > 5 and lines == cli("terms", "out/corpus.tsv").lines
    shown = Path("out/report.html").read_text("utf-8").partition('id="glossary"')[2].partition("</section>")[0]
    assert all(escape(term.target) in shown for term in done.glossary[:5])


def test_a_glossary_in_a_version_1_folder_is_the_users(cli, examples, write):
    shutil.copytree(Path(__file__).parents[1] / "stored/run-1", "out", copy_function=shutil.copy)
    os.utime(write("out/glossary.tsv", "mine"), (0, 0))
    assert "glossary.tsv" in cli("run", *examples, "-o", "out").error
    assert Path("out/glossary.tsv").read_text("utf-8") == "mine"
