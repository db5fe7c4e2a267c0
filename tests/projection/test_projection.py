import json
import warnings
from itertools import product
from xml.etree import ElementTree

import pytest
from hypothesis import given, strategies as st

import bitextkit as bk


def linked(source, target, links):
    rows = [[(*map(int, link.split("-")), 1) for link in links.split()]]
    return bk.Links.from_rows(bk.tokenize_all([source]), bk.tokenize_all([target]), rows)


def project(tagged, target, links):
    (found,) = bk.project_tags(linked(bk.strip_tags([tagged])[0], target, links), [tagged])
    return found


@pytest.mark.parametrize(
    ("tagged", "target", "links", "expected"),
    [
        ("<b>a <i>b</i></b> c", "C B na A", "0-3 1-1 2-0", "C <b><i>B</i> na A</b>"),
        ("<p>a b.</p>", "Ang B A!", "0-2 1-1", "<p>Ang B A!</p>"),
        ("a<br>b<!-- c -->", "A  B ", "0-0 1-1", "A  <br>B <!-- c -->"),
        (
            "<b>un</b>happy &amp; <a t='>'>x</a>",
            "X & <Malungkot",
            "0-3 1-1 2-0",
            "<a t='>'>X</a> &amp; &lt;<b>Malungkot</b>",
        ),
        (
            '<bpt i="1">&lt;b></bpt>a<ept i="1">&lt;/b></ept> b',
            "A B",
            "0-0 1-1",
            '<bpt i="1">&lt;b></bpt>A <ept i="1">&lt;/b></ept>B',
        ),
        ("a</b> 1 < 2 <i>b", "A B", "0-0 4-1", "A </b><i>B"),
    ],
)
def test_tags(tagged, target, links, expected):
    assert project(tagged, target, links) == expected


def test_an_unlinked_tag_is_kept_with_a_warning_and_crossed_ones_are_refused():
    with pytest.warns(bk.BitextkitWarning, match="line 1"):
        assert project("a <b>b</b> c", "A B C", "0-0 2-2") == "A <b>B</b> C"
    with pytest.raises(bk.BitextkitError, match="Line 2: </i> crosses"):
        bk.strip_tags(["", "<b>a <i>b</b> c</i>"])


MARKUP = st.recursive(
    st.sampled_from(["aa ", "bb", ", ", "<x/>"]),
    lambda inner: st.lists(inner, min_size=1, max_size=3).map("".join) | inner.map("<g>w{}</g>".format),
    max_leaves=10,
)


@given(MARKUP, st.lists(st.sampled_from(["cc", "dd", "&", ".", "<"]), max_size=6).map(" ".join), st.randoms())
def test_any_tags_stay_well_nested_around_whole_words(tagged, target, rng):
    cells = product(range(len(bk.tokenize(bk.strip_tags([tagged])[0]))), range(len(target.split())))
    with warnings.catch_warnings(action="ignore"):
        found = project(tagged, target, " ".join(f"{i}-{j}" for i, j in cells if rng.random() < 0.3))
    root = ElementTree.fromstring(f"<r>{found}</r>")
    assert "".join(root.itertext()) == target and " ".join(root.itertext()).split() == target.split()
    assert [found.count(tag) for tag in ("<g>", "<x/>")] == [tagged.count(tag) for tag in ("<g>", "<x/>")]
    assert not target or all("".join(element.itertext()) for element in root.iter("g"))


def test_labels_as_conll_and_as_lines(cli, write):
    target, links = write("b", ["Si Ana Cruz sa Cebu.", "Wala"]), ("--links", write("links", ["0-1 1-2 3-4", ""]))
    source = write(
        "a.conll",
        ["-DOCSTART- O", "", "Ana NNP B-PER", "Cruz NNP E-PER", "in IN O", "Cebu\tI-LOC", "", "None B-X", "now O"],
    )
    result = cli("project", "labels", source, target, *links)
    assert result.lines == ["Si\tO", "Ana\tB-PER", "Cruz\tI-PER", "sa\tO", "Cebu\tB-LOC", ".\tO", "", "Wala\tO", ""]
    assert "1 span, on line 2" in result.err
    command = "project", "labels", write("a", ["Ana Cruz in Cebu", "None"]), target, *links, "--bio"
    assert cli(*command, write("bio", ["B-PER B-PER O O", "O"])).lines == ["O B-PER B-PER O O O", "O"]
    assert "Line 2 has 1 token but 2 labels" in cli(*command, write("bio", ["O O O O", "O O"])).error
    assert '"PER" is not a BIO label' in cli(*command, write("bio", ["O O O O", "PER"])).error


def test_spans_keep_their_fields_and_say_what_is_lost(cli, write):
    def run(*spans):
        record = {"id": 7, "source": "a b c", "target": "B A", "spans": spans}
        return cli("project", "spans", write("in", [json.dumps(record)]), "--links", write("links", ["0-1 1-0"]))

    result = run({"start": 0, "end": 3, "k": 1}, {"start": 0.0, "end": 1.0}, {"start": 4, "end": 5})
    assert json.loads(result.out)["target_spans"] == [
        {"start": 0, "end": 3, "k": 1, "text": "B A"},
        {"start": 2, "end": 3, "text": "A"},
        None,
    ]
    assert json.loads(result.out)["id"] == 7 and "1 span, on line 1" in result.err
    assert json.loads(run({"start": "0", "end": "1"}).out)["target_spans"] == [{"start": 2, "end": 3, "text": "A"}]
    assert "line 1 is not JSON" in cli("project", "spans", write("nan", ['{"weight": NaN}'])).error
    assert "does not fit" in run({"start": 0, "end": 9}).error
    assert 'is "a", not "b"' in run({"start": 0, "end": 1, "text": "b"}).error
    assert "line 1 is not a JSON object" in cli("project", "spans", write("bad", ["[1]"])).error


def test_spans_under_another_name_are_not_taken_for_none(cli, write):
    record = {"source": "a", "target": "A", "entities": [{"start": 0, "end": 1}]}
    assert 'has "spans"' in cli("project", "spans", write("in", [json.dumps(record)])).error


def test_wrong_kinds_of_argument_are_named():
    links = linked("a", "A", "0-0")
    with pytest.raises(bk.BitextkitError, match="not a list"):
        list(bk.project_labels(list(links), [["O"]]))
    with pytest.raises(bk.BitextkitError, match="not one string"):
        list(bk.project_tags(links, "a"))
    with pytest.raises(bk.BitextkitError, match="not one string"):
        bk.strip_tags("<b>a</b>")
