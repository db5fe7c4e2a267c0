import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from made_up import WORDS, sentence_pairs, sides

import bitextkit as bk

METHODS = ["auto", "ibm1", "ibm2", "ibm3", "hmm", "fast-align"]
STORED = Path(__file__).parents[1] / "stored"


def cells(links):
    return [links.scored_cells(pair) for pair in range(len(links))]


def diagonal_share(links):
    """The F1 against the made-up languages' right links."""
    right = sum(i == j for row in cells(links) for i, j, _ in row)
    return 2 * right / (len(links.scores) + len(links.source.ids.values))


@pytest.mark.parametrize("method", METHODS)
def test_learns_and_gives_the_same_on_any_number_of_threads(method):
    pairs = sentence_pairs(2500)
    one, three = (bk.train_words(pairs, method=method, threads=n).align_all(pairs, threads=n) for n in (1, 3))
    assert cells(one) == cells(three)
    assert diagonal_share(one) > (0.85 if method == "ibm1" else 0.95)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_learns_more_and_forgets_nothing(tmp_path, method):
    first = sentence_pairs(400)
    later = [
        (source.replace("a", "æ").replace("o", "ø").swapcase(), target.replace("о", "ѡ"))
        for source, target in sentence_pairs(400, 1)
    ]
    bk.train_words(first, method=method).save(tmp_path / "model")
    model = bk.load_model(tmp_path / "model")
    taught = model.learn(later)
    source, target = (text.split()[1:3] for text in later[0])
    assert [link[:2] for link in taught.align_all([(" ".join(source), " ".join(target[::-1]))]).scored_cells(0)] == [
        (0, 1),
        (1, 0),
    ]
    assert diagonal_share(taught.align_all(later)) > 0.8
    assert diagonal_share(taught.align_all(first)) > diagonal_share(model.align_all(first)) - 0.03


@pytest.mark.parametrize("method", METHODS)
def test_dictionary_and_parallel_text_decide_a_lone_pair(cli, write, method):
    source, target = (words[5:9] for words in WORDS)
    corpus = write("corpus", [f"{' '.join(source)} ||| {' '.join(target[n] for n in (2, 3, 0, 1))}"])
    entries = write("dictionary", map("\t".join, zip(source, target, strict=True)))
    parallel = [write(name, lines) for name, lines in zip("ab", sides(sentence_pairs(300)), strict=True)]
    right = ["0-2 1-3 2-0 3-1"]
    assert cli("words", corpus, "--method", method, "--save-model", "model").lines != right
    assert cli("words", corpus, "--method", method, "--dictionary", entries).lines == right
    assert cli("words", corpus, "--model", "model", "--dictionary", entries).lines == right
    if method in ("auto", "ibm1"):  # The others also learn from this text that the order is kept.
        assert cli("words", corpus, "--method", method, "--parallel", *parallel).lines == right
    new = write("new", [f"{source[0]} {source[1]} ||| {target[0]} {target[1]}"])
    assert cli("words", new, "--method", method, "--parallel", *parallel, "--threshold", 0.8).lines == ["0-0 1-1"]


@pytest.mark.parametrize("method", METHODS)
def test_unseen_names_and_numbers_link_to_their_copies(cases, method):
    model = bk.train_words(bk.read_bitext(cases / "new-pairs/train.txt"), method=method)
    alignment = model.align("Zorvan bought 417 eggs.", "Bumili ng 417 itlog si Zorvan.")
    assert {("Zorvan", (0, 6), (23, 29)), ("417", (14, 17), (10, 13))} <= {
        (link.source.text, link.source.span, link.target.span) for link in alignment
    }


@pytest.mark.parametrize("method", ["auto", "hmm"])
def test_stop_words_keep_the_original_positions(cli, cases, write, method):
    arguments = "words", cases / "new-pairs/train.txt", "--tokenized"
    links = cli(
        *arguments, "--method", method, "--stop-words", write("stop", "The\nng ang\n.\n"), "--save-model", "model"
    ).lines
    assert links.count("1-4 2-0 3-2 4-5") >= 190
    assert cli(*arguments, "--model", "model").lines == links


def test_directions(cli, cases):
    arguments = "words", cases / "new-pairs/train.txt"
    found = {"union": cli(*arguments, "--method", "ibm2", "--symmetrize", "union", "--save-model", "model").lines}
    found |= {how: cli(*arguments, "--model", "model", "--symmetrize", how).lines for how in ("forward", "reverse")}
    for union, forward, reverse in zip(*([line.split() for line in lines] for lines in found.values()), strict=True):
        assert set(union) == set(forward) | set(reverse)
        assert len({link.split("-")[1] for link in forward}) == len(forward)
        assert len({link.split("-")[0] for link in reverse}) == len(reverse)
    assert "is for ibm1, ibm2" in cli(*arguments, "--symmetrize", "union").error


def test_threshold_selects_by_score(examples):
    bitext = bk.align_sentences(bk.pair_documents(*map(bk.read_documents, examples)))
    model = bk.train_words(bitext)
    low, high = (cells(model.align_all(bitext, threshold=threshold)) for threshold in (0.1, 0.8))
    assert high == [[link for link in row if link[2] >= 0.8] for row in low] != low


@pytest.mark.parametrize("method", ["auto", "hmm"])
def test_two_thousand_tokens_are_aligned_to_their_end(method):
    pairs = sentence_pairs(1000)
    long = bk.train_words(pairs, method=method).align_all([tuple(" ".join(side[:160]) for side in sides(pairs))])
    assert len(long.source.ids.values) > 2000 and diagonal_share(long) > 0.95


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.text("ab 1.中က\u0301\u200b\x00´", max_size=30)] * 2), max_size=5))
@pytest.mark.parametrize("method", METHODS)
def test_links_fit_their_pairs_whatever_the_text(method, pairs):
    links = bk.train_words([("a", "b"), *pairs], method=method).align_all(
        [*pairs, ("x", ""), ("x y", "z")][: len(pairs) * 3]
    )
    for alignment in links:
        assert all(0 <= link.score <= 1 for link in alignment)
        assert len({(link.source, link.target) for link in alignment}) == len(alignment)


def archive(**arrays):
    np.savez(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


def test_bad_model_files(write):
    whole = (STORED / "auto-1.model").read_bytes()
    with np.load(STORED / "auto-1.model") as opened:
        arrays = dict(opened)
    newer = np.frombuffer(arrays["header"].tobytes().replace(b'"version":1', b'"version":3'), np.uint8)
    for content, message in [
        (b"", "not a bitextkit word model"),
        (pickle.dumps({}), "not a bitextkit word model"),
        (archive(other=np.zeros(3)), "not a bitextkit word model"),
        (whole[: len(whole) // 2], "cut short"),
        (whole[:500] + bytes(50) + whole[550:], "damaged"),
        (archive(**arrays | {"linked_target": arrays["linked_target"] + 10**6}), "damaged"),
        *(
            (archive(**arrays | {"linked_counts": arrays["linked_counts"] * factor}), "damaged")
            for factor in (np.nan, np.inf, -1)
        ),
        (archive(**arrays | {"source_words": np.array([print], object)}), "damaged"),
        (archive(**arrays | {"header": newer}), "Upgrade"),
    ]:
        with pytest.raises(bk.BitextkitError, match=message):
            bk.load_model(write("model", content))


@pytest.mark.parametrize("name", ["auto", "ibm3", "hmm"])
def test_models_of_format_1_still_open(name):
    alignment = bk.load_model(STORED / f"{name}-1.model").align(
        "the child bought eggs again .", "bumili ng itlog ang bata ulit ."
    )
    assert {("child", "bata"), ("bought", "bumili"), ("eggs", "itlog")} <= {
        (link.source.text, link.target.text) for link in alignment
    }


def test_misspelt_methods_and_settings_fail_at_once():
    with pytest.raises(bk.BitextkitError, match="Choose from: auto, ibm1"):
        bk.train_words([], method="ibm9")
    with pytest.raises(bk.BitextkitError, match="grow-diag-final-and"):
        bk.HMM(symmetrize="gdfa")


def test_lexicon(cli, write):
    corpus = write("corpus", ["The house .\tAng bahay .", "house\tbahay", "House\ttahanan", "home\ttahanan"])
    rows = cli("lexicon", corpus, "--links", write("links", ["0-0 1-1 2-2", "0-0", "0-0", "0-0"])).lines
    assert rows == [
        "home\ttahanan\t1\t0.5\t1",
        "house\tbahay\t0.6667\t1\t2",
        "house\ttahanan\t0.3333\t0.5\t1",
        "the\tang\t1\t1\t1",
    ]
    assert (
        "line 2: the link 0-1 does not fit"
        in cli("lexicon", corpus, "--links", write("links", ["0-0", "0-1", "", ""])).error
    )


def test_lexicon_lists_the_right_translation_first():
    lexicon = bk.build_lexicon(sentence_pairs(500))
    assert [lexicon.translations(word)[0].target for word in WORDS[0][:50]] == WORDS[1][:50]
