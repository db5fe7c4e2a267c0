"""Aligning words and sentences with an encoder or vectors."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import WORDS, Oracle, sentence_pairs, sides

import bitextkit as bk
from bitextkit.words.simalign import extract

SIMILARITY = ["argmax", "itermax", "match"]


def cells(links):
    return set(zip(*(side.tolist() for side in links), strict=True))


@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 999))
def test_extractors_against_brute_force(height, width, seed):
    matrix = np.random.default_rng(seed).random((height, width), np.float32)

    def mutual(values):
        return {
            (i, j) for i, j in np.ndindex(height, width) if values[i].max() == values[i, j] == values[:, j].max() > 0
        }

    first = mutual(matrix)
    linked = np.array(
        [[sum(any(link[n] == at[n] for link in first) for n in (0, 1)) for at in np.ndindex(height, width)]]
    )
    second = mutual(matrix * np.array([1, 0.9, 0])[linked].reshape(height, width))
    assert cells(extract.argmax(matrix)) == first
    assert cells(extract.itermax(matrix)) == (first | second if min(height, width) > max(2, len(first)) else first)
    tall = matrix if height > width else matrix.T
    best = max(
        tall[rows, range(tall.shape[1])].sum() for rows in itertools.permutations(range(len(tall)), tall.shape[1])
    )
    assert matrix[extract.match(matrix)].sum() == pytest.approx(best)


def backwards(count, seed=0):
    """Pairs without a repeated word, whose target runs from right to left."""
    rows = [random.Random(f"{seed} {n}").sample(range(len(WORDS[0])), 8) for n in range(count)]
    return [(" ".join(WORDS[0][n] for n in row), " ".join(WORDS[1][n] for n in row[::-1])) for row in rows]


def f1(links, right=lambda i, j: i + j == 7):
    hits = [right(link.source.position, link.target.position) for pair in links for link in pair]
    return 2 * sum(hits) / (len(hits) + sum(len(links.source.pieces(n)) for n in range(len(links))))


@pytest.mark.parametrize("method", ["auto", *SIMILARITY])
def test_any_object_with_encode_aligns_words(method):
    pairs = backwards(12)
    assert f1(bk.train_words(pairs).align_all(pairs)) < 0.4
    assert f1(bk.train_words(pairs, method=method, encoder=Oracle()).align_all(pairs)) > 0.9


def test_an_encoder_that_does_not_know_the_language_does_no_harm():
    pairs = sentence_pairs(400)
    model = bk.train_words(pairs)
    alone, misled = (f1(model.with_encoder(encoder).align_all(pairs), int.__eq__) for encoder in (None, Oracle(False)))
    assert misled > alone - 0.02 > 0.9


def test_the_fast_model_learns_from_an_encoded_sample(tmp_path):
    pairs = backwards(30)
    oracle = Oracle()
    bk.train_words(pairs, encoder=oracle, encoder_sample=15).save(tmp_path / "model")
    assert len(oracle.seen) <= 15 * 16
    assert f1(bk.load_model(tmp_path / "model").align_all(pairs)) > f1(bk.train_words(pairs).align_all(pairs)) + 0.2


@pytest.mark.parametrize("method", ["auto", "argmax"])
def test_stop_words_and_empty_sides_keep_positions(method):
    pairs = backwards(5)
    stop = pairs[0][0].split()[1]
    pairs[2] = (pairs[2][0], "")
    with pytest.warns(bk.BitextkitWarning, match="empty"):
        links = bk.train_words(pairs, method=method, encoder=Oracle(), stop_words=[stop]).align_all(pairs)
    assert {(link.source.position, link.target.position) for link in links[0]} == {
        (n, 7 - n) for n in range(8) if n != 1
    }
    assert len(links) == 5 and not links[2]


def test_distortion_and_null():
    a, b = WORDS[0][0], WORDS[1][0]
    pairs = [(f"{a} {a} {a}", f"{b} {b} {b}"), *backwards(10)]

    def links(**settings):
        return bk.train_words(pairs, method=bk.Argmax(**settings), encoder=Oracle()).align_all(pairs)

    assert len(links()[0]) == 1
    assert [(link.source.position, link.target.position) for link in links(distortion=0.5)[0]] == [
        (0, 0),
        (1, 1),
        (2, 2),
    ]
    assert list(map(len, links(null=0.99))) == [0] + [8] * 10


@pytest.mark.parametrize("method", SIMILARITY)
@pytest.mark.parametrize("options", [[], ["--level", "word", "--layer", "all"], ["--layer", "0", "--bpe", "5"]])
def test_a_text_aligns_with_its_copy(cli, write, tiny_model, method, options):
    corpus = write(
        "corpus.txt", ["ang bata ay 12 ||| ang bata ay 12", " ".join(["abc de"] * 9 + ["|||"] + ["abc de"] * 9)]
    )
    lines = cli("words", corpus, "--method", method, "--encoder", tiny_model, *options).lines
    assert lines[0] == "0-0 1-1 2-2 3-3" and "17-17" in lines[1]


def test_links_refer_to_the_original_words(cli, write, tiny_model):
    corpus = write("corpus.txt", ["12 , ANG bata-aso ! ||| ang bata aso"])
    options = "--tokenized", "--lowercase", "--letters-only", "--bpe", "2", "--method", "argmax"
    assert cli("words", corpus, *options, "--encoder", tiny_model).lines == ["2-0 3-1 3-2"]


def test_static_vectors_from_the_command(cli, write, tmp_path):
    oracle = Oracle()
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(64, 64)))[0]
    for name, words, matrix in (("a.vec", WORDS[0], np.eye(64)), ("b.vec", WORDS[1], turn)):
        bk.WordVectors.of(words, oracle.encode(words) @ matrix).write(tmp_path / name)
    corpus = write("corpus.tsv", map("\t".join, backwards(30)))
    seeds = write("seeds.tsv", map("\t".join, list(zip(*WORDS, strict=True))[:100]))
    command = "words", corpus, "--method", "match", "--vectors", "a.vec", "b.vec"
    assert set(cli(*command, "--dictionary", seeds).lines) == {"0-7 1-6 2-5 3-4 4-3 5-2 6-1 7-0"}
    assert "do not seem to share a space" in cli(*command, "--mapping", "none").err
    assert "input" in cli(*command, "-o", "a.vec").error


def test_vectors_trained_on_the_text(cli, write):
    corpus = write("corpus.tsv", [f"{source}\t{source}" for source, _ in sentence_pairs(40)])
    lines = cli(
        "words", corpus, "--method", "argmax", "--train-vectors", "--mapping", "identical", "--distortion", "0.1"
    ).lines
    assert np.mean([len(set(link.split("-"))) == 1 for line in lines for link in line.split()]) > 0.95


def test_a_saved_model_takes_the_encoder_again(cli, write, tiny_model):
    corpus = write("corpus.tsv", map("\t".join, sentence_pairs(30)))
    options = corpus, "--encoder", tiny_model, "--to", "jsonl"
    first = cli("words", *options, "--save-model", "words.model").lines
    assert cli("words", *options, "--model", "words.model", "--threads", "1").lines == first
    assert cli("words", corpus, "--to", "jsonl", "--model", "words.model").lines != first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method argmax", "--encoder mbert"),
        ("--layer 2", "--layer is for argmax"),
        ("--train-vectors", "not for auto"),
        ("--encoder-sample 5", "needs an encoder"),
        ("--method match --train-vectors --save-model m", "--save-model"),
        ("--method match --train-vectors --distortion 2", "between 0 and 1"),
        ("--method hmm --encoder MODEL", "no use for an encoder"),
    ],
)
def test_options_that_do_not_go_together(cli, write, tiny_model, options, message):
    arguments = [tiny_model if option == "MODEL" else option for option in options.split()]
    assert message in cli("words", write("corpus.txt", ["a b ||| c d"]), *arguments).error


def disturbed():
    """Lengths say nothing here. Return both sides and the right beads."""
    source, target = sides(backwards(30))
    beads = [((n,), (n,)) for n in range(8)] + [((8,), ())] + [((n,), (n - 1,)) for n in range(9, 20)]
    beads += [((20, 21), (19,))] + [((n,), (n - 2,)) for n in range(22, 30)]
    return source, [*target[:8], *target[9:20], f"{target[20]} {target[21]}", *target[22:]], beads


def beads_of(bitext):
    return [(tuple(bead.source_indices), tuple(bead.target_indices)) for bead in bitext]


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@pytest.mark.parametrize("method", ["auto", "vecalign"])
def test_vectors_align_sentences(cli, write, tmp_path, method):
    source, target, beads = disturbed()
    assert beads_of(bk.align_sentences(source, target)) != beads
    assert beads_of(bk.align_sentences(source, target, method=method, encoder=Oracle())) == beads
    np.save(tmp_path / "a.npy", Oracle().encode(source))
    np.array(Oracle().encode(target), np.float32).tofile(tmp_path / "b.raw")
    options = "--presplit", "--to", "beads", "--method", method, "--vectors", "a.npy", "b.raw"
    lines = cli("sentences", write("a.txt", source), write("b.txt", target), *options).lines
    assert [line.rpartition(":")[0] for line in lines] == [f"{list(a)}:{list(b)}" for a, b in beads]


def test_useless_sentence_vectors_do_no_harm():
    source, target = sides(sentence_pairs(200))
    del target[50:53]
    assert beads_of(bk.align_sentences(source, target, encoder=Oracle(False))) == beads_of(
        bk.align_sentences(source, target)
    )


LINES = st.lists(st.sampled_from(["", "<p>", *itertools.chain(*sentence_pairs(6))]), max_size=14)


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@given(st.lists(st.tuples(LINES, LINES), min_size=1, max_size=3), st.sampled_from(["auto", "vecalign"]))
def test_every_sentence_occurs_once_with_vectors(documents, method):
    bitext = bk.align_sentences(documents, method=method, encoder=Oracle(), reordered=method == "auto")
    for number, pair in enumerate(documents):
        beads = beads_of(bead for bead in bitext if bead.document == number)
        assert [sorted(n for bead in beads for n in bead[side]) for side in (0, 1)] == [
            list(range(len(side))) for side in pair
        ]


def test_bad_encoders_and_vectors():
    class Short:
        def encode(self, texts):
            return np.ones((len(texts) - 1, 4))

    with pytest.raises(bk.BitextkitError, match=r"shape \(1, 4\)"):
        bk.align_sentences(["a"], ["b"], encoder=Short())
    with pytest.raises(bk.BitextkitError, match="--encoder labse"):
        bk.align_sentences(["a"], ["b"], method="vecalign")
    with pytest.raises(bk.BitextkitError, match="3 numbers and some 4"):
        bk.align_sentences(*(bk.Document(["a"], vectors=np.ones((1, width))) for width in (3, 4)))
