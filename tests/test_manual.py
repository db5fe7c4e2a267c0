"""The manual's commands and its Python run, in a folder that has the files that they name."""

import json
import re
import runpy
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

import bitextkit as bk
from bitextkit.cli.main import build_parser

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md")), ROOT / "examples/README.md"]
ONLY_PARSED = re.compile("--serve|--cluster")  # Each has tests of its own.


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")

    def put(names, content, format=None):
        for path in (folder / name for name in names.split()):
            path.parent.mkdir(exist_ok=True)
            if isinstance(content, Path):
                (shutil.copytree if content.is_dir() else shutil.copy)(content, path)
            elif hasattr(content, "write"):
                content.write(path, format)
            else:
                path.write_text("".join(f"{line}\n" for line in content), "utf-8")

    english, filipino = ROOT / "examples/english", ROOT / "examples/filipino"
    done = bk.run(english, filipino, folder / "out")
    corpus = replace(bk.Bitext.from_lines(done.corpus.sources, done.corpus.targets), tokenized=True)
    links, page = bk.train_words(corpus).align_all(corpus), bk.review(corpus)
    put("examples", ROOT / "examples")
    put("english en site/en wiki/en", english)
    put("filipino fil site/fil wiki/ur", filipino)
    put("corpus.en novel.en.txt test.en crawl.en page.en notice.txt notice.en.txt new.en a.en a.txt", corpus.sources)
    put("corpus.fil novel.fil.txt test.fil crawl.fil page.fil notice.fil.txt new.fil a.fil b.txt", corpus.targets)
    put("corpus.ceb news.ceb bible.ceb", corpus.targets)
    put("news.fil bible.fil", corpus.sources)
    put("corpus.tsv new.tsv aligned.tsv checked.tsv", corpus)
    put("corpus.txt", corpus, "joint")
    put("memory.tmx", replace(corpus, source_language="en", target_language="ceb"))
    with xlsxwriter.Workbook(folder / "sheet.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["English", *corpus.sources])
        sheet.write_column("B1", ["Filipino", *corpus.targets])
    put("links.txt gold.txt checked.links", links)
    put("labels.txt", ["notice"] * len(corpus))
    put("gold.beads aligned.beads", corpus.beads())
    put("gold.ladder", corpus.beads())
    put("gold.tsv", ["water\ttubig"])
    put("en-fil.dic", ["tubig @ water"])
    put("langlinks.tsv", ["clinic.txt\tclinic.txt"])
    put("words.model old.model", folder / "out/words.model")
    put("train.conll", ROOT / "examples/entities.conll")
    put("train.fil", ROOT / "examples/entities.fil")
    put("film.en.srt", ROOT / "tests/cases/documents-in/en.srt")
    put("film.de.srt", ROOT / "tests/cases/documents-in/fil.srt")
    put("other-table.txt", bk.build_phrases(corpus, links))
    put("review.json", replace(page, rows=[page[0]._replace(state="confirmed", links_checked=True), *page[1:]]))
    put("other.txt", links)
    put("entities.jsonl", [json.dumps({"source": "Water.", "target": "Tubig.", "spans": [{"start": 0, "end": 5}]})])
    for name in ("clinic", "library", "typhoon"):
        put(f"gold/{name}.gold", bk.Beads([bk.NumberedBead((0,), (0,))]))
    for name in "ab":
        np.save(folder / f"{name}.npy", np.random.default_rng(0).normal(size=(len(corpus), 8)))
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, prepared, cli, tmp_path, monkeypatch, tiny_model):
    monkeypatch.setattr("bitextkit.vectors.encoder.model_folder", lambda _: tiny_model)
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    names = {}
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(code, names)
            continue
        for piped, line in re.findall(r"^(?:cat (\S+) \| )?bitextkit (.*)", code, re.MULTILINE):
            arguments = shlex.split(line.replace("--seconds 60", "--seconds 0.1"), comments=True)
            if ONLY_PARSED.search(line):
                assert build_parser().parse_args(arguments).command
            else:
                result = cli(*arguments, stdin=Path(piped).read_bytes() if piped else b"")
                assert result.code == 0, f"{line}\n{result.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_is_short(page):
    assert page.read_text("utf-8").count("\n") <= 300


def test_the_reference_follows_the_docstrings():
    script = runpy.run_path(ROOT / "docs/make_reference.py")
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run python docs/make_reference.py"


def test_the_guide_projects_every_entity(prepared, cli):
    examples = prepared / "examples/entities.conll", prepared / "examples/entities.fil"
    lines = cli("project", "labels", *examples, "--model", prepared / "out/words.model").lines
    assert {"Santos\tI-PER", "klinika\tB-LOC", "Lunes\tB-DATE", "paaralan\tB-LOC", "aklatan\tB-LOC"} < set(lines)
