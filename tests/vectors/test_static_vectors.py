import gzip

import fasttext
import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import sentence_pairs

import bitextkit as bk
from bitextkit.vectors.neighbours import best_by_csls, csls_radius, nearest, unit


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 12), st.integers(0, 99))
def test_neighbours_against_brute_force(height, width, count, seed):
    queries, items = (
        unit(np.random.default_rng([seed, n]).normal(size=(size, 5))) for n, size in enumerate((height, width))
    )
    cosines = queries @ items.T
    places, highest = nearest(queries, items, count)
    assert np.array_equal(places, np.argsort(-cosines)[:, :count]) and np.allclose(
        highest, -np.sort(-cosines)[:, :count]
    )
    csls = 2 * cosines - np.sort(cosines, axis=0)[-10:].mean(axis=0)
    chosen = best_by_csls(queries, items, csls_radius(items, queries)[0])
    assert np.allclose(csls[np.arange(height), chosen], csls.max(axis=1), atol=1e-5)


def rotated_spaces(size=400, width=16):
    rng = np.random.default_rng(0)
    source = rng.normal(size=(20, width))[rng.zipf(1.5, size) % 20] + rng.normal(size=(size, width))
    rotation, order = np.linalg.qr(rng.normal(size=(width, width)))[0], rng.permutation(size)
    target = source[order] @ rotation + rng.normal(0, 0.05, source.shape)
    return bk.WordVectors.of([f"s{n}" for n in range(size)], source), bk.WordVectors.of(
        [f"t{n}" for n in order], target
    )


@pytest.mark.parametrize("dictionary", [{}, {f"s{n}": f"t{n}" for n in range(20)}])
def test_a_known_rotation_is_recovered(dictionary):
    source, target = bk.map_vectors(*rotated_spaces(), dictionary=dictionary)
    assert bk.nearest_words([*source.words, "unknown"], source, target) == [*(f"t{n}" for n in range(400)), ""]
    assert (source.encode(["s7"]) @ target.encode(["t7"]).T).item() > 0.98


def test_mapping_errors():
    source, target = rotated_spaces()
    with pytest.raises(bk.BitextkitError, match="order of the files"):
        bk.map_vectors(source, target, dictionary={"t1": "s1"})
    with pytest.raises(bk.BitextkitError, match="spell alike"):
        bk.map_vectors(source, target, start="identical")
    with pytest.raises(bk.BitextkitError, match="16 and 8 dimensions"):
        bk.map_vectors(source, rotated_spaces(width=8)[1])


VEC = "3 2\nang 1 2\nbata -0.5 1e-1 \nno\u00a0break 0 3\n"


@pytest.mark.parametrize(
    "content",
    [VEC, "\ufeff" + VEC.replace("\n", "\r\n"), VEC[4:], VEC.replace(" ", "\t") + "\n", gzip.compress(VEC.encode())],
)
def test_vec_files_as_people_save_them(write, content):
    vectors = bk.read_word_vectors(write("words.vec", content))
    assert vectors.words == ["ang", "bata", "no\u00a0break"]
    assert np.allclose(vectors.encode(["Bata", "aso", "ang"]), [[-0.5, 0.1], [0, 0], [1, 2]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VEC.replace("-0.5 ", ""), "line 3"),
        (VEC.replace("-0.5 ", "7 -0.5 "), "line 3"),
        (VEC.replace("-0.5", "O.5"), "line 3"),
        (VEC.replace("ang 1 2", "ang"), "line 2"),
        (VEC.replace("1 2", "nan 2"), "line 2"),
        (VEC.replace("3 2", "4 2"), "cut short"),
        ("", "cut short"),
    ],
)
def test_bad_vec_files(write, content, message):
    with pytest.raises(bk.BitextkitError, match=message):
        bk.read_word_vectors(write("words.vec", content))


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_a_word_may_hold_blanks(write, header):
    vectors = bk.read_word_vectors(write("words.vec", header + ". . . 0.3 0.4\n12 1 2\nat a@b.ph 5 6\n"))
    assert vectors.words == [". . .", "12", "at a@b.ph"]
    assert np.allclose(vectors.encode(vectors.words), [[0.3, 0.4], [1, 2], [5, 6]])


def test_words_in_a_code_page_are_refused_but_a_cut_word_is_not(write):
    text = "niño 1 2\nseñor 3 4\nbata 5 6\n"
    with pytest.raises(bk.BitextkitError, match="not in UTF-8"):
        bk.read_word_vectors(write("words.vec", text.encode("cp1252")))
    assert bk.read_word_vectors(write("words.vec", text.encode() + b"a\xc3 7 8\n")).words[:2] == ["niño", "señor"]


@pytest.mark.parametrize("settings", [{"wordNgrams": 2}, {"minn": 2, "maxn": 4}, {}])
def test_supervised_fasttext_files(write, tmp_path, settings):
    text = write("text", ["__label__a the cat sleeps", "__label__b a dog runs"] * 20)
    model = fasttext.train_supervised(str(text), dim=20, bucket=1000, thread=1, verbose=0, **settings)
    model.save_model(str(tmp_path / "words.bin"))
    assert np.array_equal(bk.read_word_vectors(tmp_path / "words.bin").encode(["cat"])[0], model["cat"])
    with pytest.raises(bk.BitextkitError, match="no whole fastText model"):
        bk.read_word_vectors(write("cut.bin", (tmp_path / "words.bin").read_bytes()[:-1]))


def test_trained_vectors_repeat_know_new_words_and_survive_a_file(tmp_path):
    sentences = [source.split() for source, _ in sentence_pairs(100)]
    first = bk.train_word_vectors(sentences, dimensions=10)
    for size in (10**4, 10**5, 10**6):
        np.full(size, np.nan, np.float32)  # What is left in freed memory must not matter.
    second = bk.train_word_vectors(sentences, dimensions=10)
    assert np.array_equal(first.encode(first.words), second.encode(first.words))
    assert first.encode([first.words[0] + "ng"]).any()
    first.write(tmp_path / "words.vec")
    read = bk.read_word_vectors(tmp_path / "words.vec", limit=50)
    assert read.words == first.words[:50] and np.allclose(read.encode(read.words), first.encode(read.words), atol=1e-3)


def test_fasttext_binary_files(write, tmp_path):
    text = write("text", [source for source, _ in sentence_pairs(100)])
    model = fasttext.train_unsupervised(str(text), dim=10, bucket=500, minCount=1, thread=1, verbose=0)
    model.save_model(str(tmp_path / "words.bin"))
    assert np.array_equal(bk.read_word_vectors(tmp_path / "words.bin").encode(["unseen"])[0], model["unseen"])
    for size in (10, 200, 20_000, -9000, -4):
        with pytest.raises(bk.BitextkitError, match="no whole fastText model"):
            bk.read_word_vectors(write("cut.bin", (tmp_path / "words.bin").read_bytes()[:size]))


def test_preprocessing(cli, write):
    text = write("text.txt", ["Mag-aral ka, 3 beses!", "မြန်မာ ၃။", "123"])
    assert cli("split", text, "--presplit", "--lowercase", "--letters-only").lines == ["mag aral ka beses", "မြန်မာ", ""]
    assert list(bk.preprocess(["lower lowest low", "slow é"], bpe=2)) == [
        "low@@ e@@ r low@@ e@@ s@@ t low",
        "s@@ low é",
    ]


@given(st.lists(st.text("abcñက ", max_size=20), max_size=6), st.integers(1, 30))
def test_byte_pair_marks_can_be_undone(sentences, merges):
    assert [line.replace("@@ ", "") for line in bk.preprocess(sentences, bpe=merges)] == list(bk.preprocess(sentences))
