import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

import bitextkit as bk
from bitextkit.views.plots.figure import INK, POSSIBLE, SURE


def drawn(svg, tag, **attributes):
    found = etree.fromstring(svg.encode()).iter(f"{{*}}{tag}")
    return [own for own in found if attributes.items() <= dict(own.attrib).items()]


@pytest.fixture
def pair(write):
    return write("a", ["x", "<b>& two three"]), write("b", ["y", "isa dalawa"]), "--tokenized", "--line", 2


def test_the_matrix_has_our_links_on_top_of_the_gold(cli, pair, write):
    svg = cli("plot", *pair, "--links", write("l", ["", "0-0 2-0"]), "--gold", write("g", ["", "0-0 1?1"])).out
    (sure,), (possible,) = (drawn(svg, "rect", fill=fill, width="26") for fill in (SURE, POSSIBLE))
    x, y = int(sure.get("x")), int(sure.get("y"))
    assert (int(possible.get("x")), int(possible.get("y"))) == (x + 26, y + 26)
    dots = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in drawn(svg, "circle", fill=INK)]
    assert dots[:2] == [(x + 13, y + 13), (x + 13, y + 65)]
    assert [text.text for text in drawn(svg, "text")][:5] == ["<b>&", "two", "three", "isa", "dalawa"]


def test_lines_follow_the_direction_of_each_sentence():
    pairs = [("this is", "یہ ہے")]
    figure = bk.plot_words(bk.train_words(pairs).align(*pairs[0]), kind="lines")
    places = [float(text.get("x")) for text in drawn(figure._repr_svg_(), "text")]
    assert places[0] < places[1] and places[2] > places[3]


def test_the_path_tells_doubtful_and_unpaired_beads_apart(cli, write):
    svg = cli("plot", write("a.beads", ["[0]:[0]:0.9", "[1]:[]:0", "[2, 3]:[1]:0.2"])).out
    strokes = [path.get("d").split("M")[1] for path in drawn(svg, "path")[1:]]
    assert strokes == ["0 440L110 220", "110 220L220 220", "220 220L440 0"]


@pytest.mark.parametrize(
    ("options", "message"), [(["--line", 3], "2 lines"), (["-o", "m.pdf"], "svg, png"), (["--links", "l"], "5-0")]
)
def test_bad_plots_are_refused(cli, pair, write, options, message):
    write("l", ["", "5-0"])
    assert message in cli("plot", *pair, *options).error


@pytest.mark.skipif(
    not os.environ.get("CI") and not any(Path("/usr/share/fonts").rglob("NotoSansMyanmar*")), reason="no Noto fonts"
)
def test_png_joins_letters_and_refuses_those_without_a_font():
    def picture(word):
        return bk.plot_words(bk.Alignment([bk.Token(word, 0, (0, 1))], [], []), kind="lines").png

    assert picture("ကျွန်တော်").startswith(b"\x89PNG")
    # Only shaping tells a word from its letters held apart by a non-joiner, which has no width.
    assert picture("بب") != picture("ب\u200cب") and picture("ab") == picture("a\u200cb")
    with pytest.raises(bk.BitextkitError, match="No font"):
        picture("\U00012f90")  # Cypro-Minoan


def test_the_links_of_a_run_are_drawn_as_its_file_has_them(cli, examples, write, tmp_path):
    cli("run", *examples, "-o", "out")
    records = [json.loads(line) for line in (tmp_path / "out/links.jsonl").read_text("utf-8").splitlines()]
    records[-1]["links"] = [[0, 1, 0.5]]  # No model would give just this.
    write("out/links.jsonl", map(json.dumps, records))
    last = ("--line", len(records))
    expected = cli("plot", "out/corpus.tsv", *last, "--links", write("l", ["0-1"] * len(records))).out
    assert len(drawn(expected, "rect", fill=SURE)) == 1
    assert cli("plot", "out/corpus.tsv", *last, "--links", "out/links.jsonl").out == expected
    assert cli("plot", "out/links.jsonl", *last).out == expected
    rows = bk.read_run(tmp_path / "out")
    assert cli("plot", "out", "--line", len(rows), "--links", "out/links.jsonl").out == expected
    left_over = next(line for line, row in enumerate(rows, 1) if not all(row.sides))
    assert "has no links" in cli("plot", "out", "--line", left_over, "--links", "out/links.jsonl").error


def test_only_checked_rows_of_a_review_are_drawn_as_gold(cli, write, tmp_path):
    rows = bk.review([("a b", "x y"), ("c d", "z w")])
    replace(rows, rows=[rows[0], rows[1]._replace(links=[(0, 1, False)], links_checked=True)]).write(
        tmp_path / "r.json"
    )
    plot = "plot", write("pairs.tsv", ["a b\tx y", "c d\tz w"]), "--gold", "r.json", "--line"
    assert "no checked links" in cli(*plot, 1).error
    assert len(drawn(cli(*plot, 2).out, "rect", fill=POSSIBLE, width="26")) == 1
