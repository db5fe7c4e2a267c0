"""One tree in several languages."""

from dataclasses import replace
from pathlib import Path

import pytest
from made_up import sentence_pairs

import bitextkit as bk
from bitextkit.runs.site import languages
from bitextkit.runs.site.files import sort_files
from bitextkit.runs.site.join import joined_units

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")

PAGES = ["how-to", "do-it", "it/help", "my/account"]


@pytest.mark.parametrize(
    ("original", "translation"),
    [
        ("en/{page}.md", "{code}/{page}.md"),
        ("{page}.md", "{code}/{page}.md"),
        ("docs/{page}.md", "docs/{code}/{page}.html"),
        ("{page}.en.md", "{page}.{code}.md"),
        ("{page}.md", "{page}.{code}.md"),
        ("{page}.md", "{page}_{code}.md"),
        ("{page}-EN.docx", "{page}-{code}.docx"),
        ("{page}.html.en", "{page}.html.{code}"),
        ("{page}/en.txt", "{page}/{code}.txt"),
        ("{page}/eng_text.txt", "{page}/{code}_text.txt"),
        ("en-US/{page}.md", "{code}_KE/{page}.md"),
        ("English/{page}.md", "{name}/{page}.md"),
    ],
)
def test_the_ways_to_mark_a_language(original, translation):
    expected = {"en": sorted(original.format(page=page) for page in PAGES)}
    for code, name in (("sw", "Swahili"), ("de", "German"), ("fr", "French")):
        expected[code] = sorted(translation.format(page=page, code=code, name=name) for page in PAGES)
    paths = [*(path for paths in expected.values() for path in paths), "logo.png"]
    files = sort_files(paths, ["en", "sw", "de"])
    assert {code: [file.path for file in of_code] for code, of_code in files.by_language.items()} == {
        code: expected[code] for code in ("en", "sw", "de")
    }
    assert (len(files.other_tags), files.unmarked) == (1, ["logo.png"])


def paths_by_language(paths, codes):
    files = sort_files(paths.split(), codes.split())
    return [" ".join(file.path for file in of_code) for of_code in files.by_language.values()]


def test_markers_that_need_care():
    assert paths_by_language("a.md sw/a.md", "sw en") == ["sw/a.md", "a.md"]
    assert paths_by_language("us.md sw/sisi.md de/wir.md", "en sw") == ["us.md", "sw/sisi.md"]
    assert paths_by_language("do-it.md it/do-it.md", "en it") == ["do-it.md", "it/do-it.md"]
    assert paths_by_language("a.md b.en.md a.sw.md b.sw.md README.md", "en sw") == ["a.md b.en.md", "a.sw.md b.sw.md"]
    assert paths_by_language("a.md pt/a.md pt-BR/a.md", "en pt pt-BR") == ["a.md", "pt/a.md", "pt-BR/a.md"]
    assert paths_by_language("a.md pt/a.md pt-BR/a.md", "en pt") == ["a.md", "pt/a.md"]
    assert paths_by_language("en/a.md de/a.md list.de.txt list.fr.txt", "en de") == ["en/a.md", "de/a.md"]
    assert paths_by_language("eng.txt tgl.txt fra.txt", "en fil") == ["eng.txt", "tgl.txt"]
    with pytest.raises(bk.BitextkitError, match="zh could be zh-CN, zh-TW"):
        paths_by_language("a.md zh-CN/a.md zh-TW/a.md", "en zh")


ROWS = [(source, target, target[-2::-1].capitalize() + ".") for source, target in sentence_pairs(90)]


@pytest.fixture
def site(write, tmp_path):
    def write_page(root, name, rows, codes="en sw bn"):
        for column, code in enumerate(("en", "sw", "bn")):
            if code in codes:
                write(f"{root}/{'' if code == 'en' else code}/{name}", "\n\n".join(row[column] for row in rows))

    return write_page


def table():
    return [tuple(line.split("\t")) for line in Path("out/corpus.tsv").read_text().splitlines()]


def test_a_tree_gives_a_run_for_each_language_and_one_corpus(cli, site, monkeypatch):
    site("site", "a.md", ROWS[:60])
    site("site", "b.md", ROWS[60:], "en sw")
    read = []
    monkeypatch.setattr(
        languages, "read_document", lambda path, **options: read.append(path) or bk.read_document(path, **options)
    )
    result = cli("run", "site", "--languages", "en", "sw", "bn", "-o", "out")
    assert result.code == 0 and "90 rows" in result.err and len(read) == len(set(read)) == 5
    assert table() == [("en", "sw", "bn"), *ROWS[:60], *((english, swahili, "") for english, swahili, _ in ROWS[60:])]
    assert len(bk.read_run("out/en-bn")) == 60
    pivoted = bk.read_bitext("out/corpus.tmx", source_language="bn", target_language="sw").above(0)
    assert [(*bead[:2], bead.source_document) for bead in pivoted] == [(row[2], row[1], "a.md") for row in ROWS[:60]]
    assert "such as out/en-sw" in cli("review", "out", "-o", "page.html").error
    assert "several languages" in cli("run", "site/sw", "site/bn", "-o", "out").error
    assert "run of two languages" in cli("run", "site", "--languages", "en", "sw", "-o", "out/en-sw").error


def test_a_tree_grows_and_is_corrected(cli, site):
    site("jan", "a.md", ROWS[:60], "en sw")
    assert cli("run", "jan", "--languages", "en", "sw", "-o", "out").code == 0
    review = bk.read_run("out/en-sw")
    replace(review, rows=[review[0]._replace(state="deleted"), *list(review)[1:]]).write("review.json")
    site("feb", "b.md", ROWS[60:], "en bn")
    assert cli("run", "feb", "--languages", "en", "bn", "-o", "out", "--add", "--fixed", "review.json").code == 0
    assert table() == [
        ("en", "sw", "bn"),
        *((english, swahili, "") for english, swahili, _ in ROWS[1:60]),
        *((english, "", bengali) for english, _, bengali in ROWS[60:]),
    ]


def test_a_pattern_can_leave_out_the_subfolders(cli, site):
    site("site", "a.md", ROWS[:2])
    assert "./*.md" in cli("pair", "site", "site/sw").error
    assert cli("pair", "site", "site/sw", "--source-glob", "./*.md").lines[0].startswith("site/a.md\tsite/sw/a.md")


def test_beads_that_disagree_have_rows_of_their_own():
    english = bk.Document(["One.", "Two.", "Three."], "a")

    def aligned(sentences, beads):
        return bk.beads_to_text(bk.Beads([bk.NumberedBead(*bead) for bead in beads]), english, bk.Document(sentences))

    first = aligned(["1", "2", "3"], [((n,), (n,)) for n in range(3)])
    second = aligned(["I II", "III"], [((0, 1), (0,)), ((2,), (1,))])
    assert [[text for text, *_ in variants] for _, variants, _ in joined_units([first, second])] == [
        ["One.", "1", ""],
        ["One. Two.", "", "I II"],
        ["Two.", "2", ""],
        ["Three.", "3", "III"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("site", "--languages"),
        ("site site/sw --languages en sw", "--languages"),
        ("site --languages en", "two or more"),
        ("site --languages en sw ja", "marked as ja"),
        ("site --languages en sw --window 3", "--window"),
        ("site/a.md --languages en sw", "not a folder"),
    ],
)
def test_bad_requests(cli, site, arguments, message):
    site("site", "a.md", ROWS[:2])
    assert message in cli("run", *arguments.split(), "-o", "out").error
    assert not Path("out").exists()
