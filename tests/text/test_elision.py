"""Elided words as tokens, and the files of version 1, which count l'eau as one."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.text.splitting.elision import with_elisions_cut, with_elisions_joined

STORED = Path(__file__).parents[1] / "stored"
RELEASED = STORED / "elisions-1"
CORPUS = RELEASED / "corpus.tsv"


def tokens(sentence):
    return [token.text for token in bk.tokenize(sentence)]


def linked_words(alignment):
    return {(link.source.text, link.target.text) for link in alignment}


@pytest.mark.parametrize("apostrophe", "'’")
@pytest.mark.parametrize(
    "cut",
    [
        "L' utilisateur parle d' Airbus et d' Yves",
        "Jusqu' à l' arc-en-ciel qu' aujourd'hui l' homme n' y voit",
        "C' est l' ŒUVRE de l' ONU , je t' aime",
        "dell' acqua , un' altra , d' un' idea , c' è",
        "l' home s' ha rentat amb l' FMI",
    ],
)
def test_elided_words_are_tokens(cut, apostrophe):
    cut = cut.replace("'", apostrophe)
    assert tokens(cut.replace(f"{apostrophe} ", apostrophe)) == cut.split()


@pytest.mark.parametrize("apostrophe", "'’")
def test_other_apostrophes_stay_in_their_words(apostrophe):
    words = """mag-aral 'yan Juan'y iba't s'ya n'yo d'yan n'ung sa'yo T'boli don't it's all's ma'am c'mon
        O'Brien o'clock ng'ombe ng'ambo o'zbek g'alaba san'at ma'no п'ять сім'я
        Ankara'ya c'hoar t'ika t'aan quelqu'un chef-d'œuvre"""
    words = words.replace("'", apostrophe)
    assert tokens(words) == words.split()


@given(st.lists(st.lists(st.sampled_from(["l'", "d’", "un'", "eau", "b", " ", "'", "-", "."])).map("".join)))
def test_either_counting_gives_the_other(lines):
    text = bk.tokenize_all(lines)
    joined = with_elisions_joined(text)
    assert list(with_elisions_cut(joined)) == list(text)
    assert set(joined.forms) == {token.text for row in joined for token in row}
    assert not any(len(form) > 1 and form[-1] in "'’" for form in joined.forms)


def test_a_model_tokenises_as_it_was_trained(cli, tmp_path):
    released_links = (RELEASED / "links.txt").read_text().splitlines()
    assert cli("words", CORPUS, "--model", RELEASED / "words.model").lines == released_links
    pair = "the water is good .", "l'eau est bonne ."
    old = bk.load_model(RELEASED / "words.model")
    old.learn([pair]).save(tmp_path / "taught")
    taught = bk.load_model(tmp_path / "taught")
    assert "l'" not in taught.counted.words[1]
    for model in (old, taught):
        assert ("water", "l'eau") in linked_words(model.align(*pair))
    assert ("water", "eau") in linked_words(bk.load_model(STORED / "auto-2.model").align(*pair))
    given = old.align(pair[0], "l' eau est bonne .", tokenized=True)
    assert [token.text for token in given.target] == ["l'", "eau", "est", "bonne", "."]


def test_bare_positions_keep_their_words(tmp_path):
    bitext = bk.read_bitext(CORPUS)
    with pytest.warns(bk.BitextkitWarning, match="as one token, and are read so"):
        links = bk.read_links(RELEASED / "links.txt", bitext)
    assert {("water", "l'eau"), ("good", "bonne"), (".", ".")} <= linked_words(links[2])

    new = bk.load_model(STORED / "auto-2.model").align_all(bitext)
    new.write(tmp_path / "links.txt")
    assert list(map(linked_words, bk.read_links(tmp_path / "links.txt", bitext))) == list(map(linked_words, new))


def test_positions_that_could_mean_either_get_a_warning(write):
    with pytest.warns(bk.BitextkitWarning, match="one token or two"):
        links = bk.read_links(write("links", ["0-0 1-1"]), [("the water is good .", "l'eau est bonne .")])
    assert linked_words(links[0]) == {("the", "l'"), ("water", "eau")}


def test_links_with_their_tokens_are_recounted():
    links = bk.read_links(RELEASED / "links.jsonl", bk.read_bitext(CORPUS))
    assert {("water", "eau"), ("is", "est"), ("good", "bonne"), (".", ".")} <= linked_words(links[2])


def test_corrections_hold_in_either_counting(tmp_path):
    def unlinked(source, target, tokenized=False):
        return bk.Links.from_rows(*(bk.tokenize_all([side], tokenized=tokenized) for side in (source, target)), [[]])

    rest = {("is", "est"), ("good", "bonne"), (".", ".")}
    pair = "the water is good .", "l'eau est bonne ."
    with bk.AlignmentMemory(shutil.copy(RELEASED / "memory.db", tmp_path)) as memory:
        both = {(source, target) for source in ("the", "water") for target in ("l'", "eau")}
        assert linked_words(memory.recall(unlinked(*pair))[0]) == both | rest
        assert ("water", "l'") not in linked_words(memory.recall(unlinked(pair[0], "l'air est bonne ."))[0])

        text = unlinked(*pair)
        memory.correct(bk.Links.from_rows(text.source, text.target, [[(1, 1, 1), (2, 2, 1), (3, 3, 1), (4, 4, 1)]]))
        assert linked_words(memory.recall(text)[0]) == {("water", "eau")} | rest
        assert linked_words(memory.recall(unlinked(*pair, tokenized=True))[0]) == {("water", "l'eau")} | rest


def words_of(row):
    return {(row.words(0)[i], row.words(1)[j]) for i, j, _ in row.links}


@pytest.fixture
def new_links():
    return bk.load_model(STORED / "auto-2.model").align_all(bk.read_bitext(CORPUS))


@pytest.mark.filterwarnings("ignore:The links of")
@pytest.mark.parametrize("given", ["links.txt", "links.jsonl", "review.json", "words.model"])
def test_earlier_links_fit_a_new_review(given):
    options = {"model": bk.load_model(RELEASED / given)} if given == "words.model" else {"links": RELEASED / given}
    row = bk.review(bk.read_bitext(CORPUS), **options)[2]
    both = {(source, target) for source in ("the", "water") for target in ("l'", "eau")}
    assert words_of(row) == both | {("is", "est"), ("good", "bonne"), (".", ".")}


@pytest.mark.parametrize("name", ["links.txt", "links.jsonl", None])
def test_new_links_fit_an_earlier_review(new_links, tmp_path, name):
    review = bk.read_review(RELEASED / "review.json")
    expected = {("the", "l'eau"), ("water", "l'eau"), ("is", "est"), ("good", "bonne"), (".", ".")}
    assert words_of(bk.review(review)[2]) == expected
    if name:
        new_links.write(tmp_path / name)
    links = tmp_path / name if name else new_links
    assert words_of(bk.review(review, links=links)[2]) == expected

    rows = [row._replace(links_checked=number == 2) for number, row in enumerate(review)]
    replace(review, rows=rows).write(tmp_path / "gold.json")
    assert bk.evaluate_words(links, tmp_path / "gold.json")["aer"] == 0


@pytest.mark.filterwarnings("ignore:The links of")
def test_every_earlier_file_gives_the_same_plot(cli, tmp_path):
    def plot(*arguments):
        cli("plot", *arguments, "--line", 3, "-o", tmp_path / "plot.svg")
        return (tmp_path / "plot.svg").read_text("utf-8")

    (tmp_path / "new").write_text("\n\n0-0 0-1 1-0 1-1 2-2 3-3 4-4\n" + "\n" * 5)
    expected = plot(CORPUS, "--links", tmp_path / "new")
    assert plot(CORPUS, "--links", RELEASED / "links.txt") == expected
    assert plot(CORPUS, "--model", RELEASED / "words.model") == expected
    assert plot(RELEASED / "links.jsonl") == expected
    assert plot(RELEASED / "review.json") == expected


def test_a_table_is_read_in_its_own_words(cli, write):
    text = write("text", ["l'eau"])
    joined = write("joined", ["l'eau ||| the water ||| 1 1 1 1", "eau ||| sea ||| 1 1 1 1"])
    cut = write("cut", ["l' ||| the ||| 1 1 1 1", "eau ||| water ||| 1 1 1 1"])
    assert [cli("translate", text, "--table", table).lines for table in (joined, cut)] == [["the water"]] * 2


@pytest.mark.filterwarnings("ignore:The links of")
@pytest.mark.parametrize("links", ["0-0 1-0 2-1 3-2 4-3", "0-0 1-1 2-2 3-3 4-4"])
def test_labels_land_on_their_words_in_either_counting(cli, write, links):
    source = write("source.conll", ["the O", "water O", "is O", "good B-X", ". O"])
    lines = cli("project", "labels", source, write("target", ["l'eau est bonne ."]), "--links", write("links", [links]))
    assert [line.split()[0] for line in lines.lines if "B-X" in line] == ["bonne"]
