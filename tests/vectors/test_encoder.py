import socket
import sys

import huggingface_hub
import numpy as np
import pytest
from hypothesis import given, strategies as st
from tiny_model import LAYERS, POSITIONS, hidden_states, write_model

import bitextkit as bk
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.windows import windows

TEXTS = ["ang bata", "a", "Bumili ng itlog ang aso", "tubig 12"]


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "distilbert"])
def test_every_layer_equals_the_plain_forward_pass(tmp_path, kind):
    encoder = bk.Encoder(write_model(tmp_path / "model", kind))
    sentences = [text.split() for text in TEXTS]
    for layer in range(LAYERS + 1):
        for text, subwords in zip(TEXTS, encoder.encode_words(sentences, layer), strict=True):
            assert np.allclose(subwords.vectors, hidden_states(text)[layer][1:-1], atol=5e-3)
    together = encoder.encode_words(sentences, "all")[0]
    assert np.allclose(together.vectors, np.hstack(hidden_states(TEXTS[0])[1:])[1:-1], atol=5e-3)
    assert together.words.tolist() == [0, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("pooling", ["cls", "mean"])
@pytest.mark.parametrize(("precision", "least"), [("float32", 0.99999), ("int8", 0.99)])
def test_sentence_vectors_are_pooled_and_projected(tmp_path, pooling, precision, least):
    last = [hidden_states(text)[-1] for text in TEXTS]
    pooled = np.array([rows[0] if pooling == "cls" else rows.mean(axis=0) for rows in last])
    expected = unit(np.tanh(np.pad(pooled[:, 1:], ((0, 0), (0, 1)))))
    vectors = bk.Encoder(write_model(tmp_path / "model", pooling=pooling), precision=precision).encode(TEXTS)
    assert (vectors * expected).sum(axis=1).min() > least


@given(st.integers(0, 300), st.integers(1, 40))
def test_windows_speak_for_every_subword_once(length, size):
    cover = windows(length, size)
    assert [n for _, first, stop in cover for n in range(first, stop)] == list(range(length))
    assert all(0 <= start <= first and stop <= start + size for start, first, stop in cover)


def test_long_text_is_windowed_and_never_cut(tiny_model):
    encoder = bk.Encoder(tiny_model)
    words = ["ab"] * 3 * POSITIONS
    assert encoder.encode_words([words])[0].words.tolist() == np.arange(len(words)).repeat(2).tolist()
    first, second = encoder.encode([" ".join([*words, end]) for end in ("xxxxxxxx", "qqqqqqqq")])
    assert first @ second < 0.9999


def test_empty_invisible_and_special_text(tiny_model):
    encoder = bk.Encoder(tiny_model)
    assert encoder.encode([]).shape == (0, 32) and np.isfinite(encoder.encode(["", " "])).all()
    nothing, invisible, special = encoder.encode_words([[], ["a", "\u200b", "b"], ["[SEP]"]])
    assert (len(nothing.vectors), invisible.words.tolist(), len(special.vectors)) == (0, [0, 2], 5)


def test_a_vector_does_not_depend_on_its_batch(tmp_path):
    folder = write_model(tmp_path / "model", pooling="cls")
    alone = np.concatenate([bk.Encoder(folder).encode([text]) for text in TEXTS])
    assert np.allclose(bk.Encoder(folder).encode(TEXTS), alone, atol=1e-3)


def test_a_folder_needs_no_network_and_no_torch(cli, examples, tiny_model, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert cli("run", *examples, "-o", "out", "--encoder", tiny_model).code == 0


def test_errors_give_the_remedy(cli, write, tmp_path, monkeypatch):
    corpus = write("corpus.txt", ["a b ||| c d"])
    folder = write_model(tmp_path / "model")

    def error(*options):
        return cli("words", corpus, *options).error

    def offline(*_, **__):
        raise OSError("offline")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", offline)
    assert "hf download sentence-transformers/LaBSE" in error("--encoder", "labse")
    assert "no folder ./absent" in error("--encoder", "./absent")
    assert "no layer 9" in error("--encoder", folder, "--method", "argmax", "--layer", "9")
    assert "--encoder" in error("--precision", "int8")
    write("model/model.safetensors", b"cut")
    assert "damaged" in error("--encoder", folder)
    write("model/config.json", '{"model_type": "gpt2"}')
    assert "gpt2" in error("--encoder", folder)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert 'pip install "bitextkit[neural]"' in error("--encoder", write_model(folder), "--device", "cpu")


@pytest.mark.download
def test_labse():
    encoder = bk.Encoder("labse")
    assert encoder.precision == "int8"
    english, filipino = "The child bought eggs.", "Bumili ng itlog ang bata."
    first, right, wrong = encoder.encode([english, filipino, "Malakas ang ulan kagabi."])
    assert first @ right > 0.8 and first @ wrong < 0.4
    for method in ("auto", "itermax"):
        links = bk.train_words([(english, filipino)], method=method, encoder=encoder).align(english, filipino)
        linked = {(link.source.text, link.target.text) for link in links}
        assert {("child", "bata"), ("bought", "Bumili"), ("eggs", "itlog")} <= linked


def test_a_pooled_word_is_the_mean_of_its_subwords(tiny_model):
    encoder = bk.Encoder(tiny_model)
    sentences = [["ab", "\u200b", "c"], [], ["a", "b", "c"], ["abcde"] * POSITIONS, ["ab", "c"]]
    words, ids = number_rows(sentences)
    for _ in ("computed", "cached"):
        subwords = encoder.encode_text(words, ids)
        pooled = encoder.encode_text(words, ids, pooled=True)
        assert pooled.words.tolist() == [0, *range(2, len(ids.values))] and pooled.offsets[:4].tolist() == [0, 2, 2, 5]
        means = [subwords.vectors[subwords.words == word].mean(axis=0) for word in pooled.words]
        assert np.allclose(pooled.vectors, means, atol=5e-3)
