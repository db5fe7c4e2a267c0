"""The torch backend against ONNX Runtime. The code for a GPU runs on one if there is one, and else on the CPU."""

import json
import pickle
import socket

import numpy as np
import pytest
from hypothesis import given, strategies as st
from safetensors.numpy import load_file, save_file
from tiny_model import LAYERS, POSITIONS, SUBWORDS, hidden_states, write_model

import bitextkit as bk
from bitextkit.core.threads import use_threads
from bitextkit.text.vocabulary import number_rows
from bitextkit.vectors import neighbours
from bitextkit.vectors.backends import choice, devices, torch_backend
from bitextkit.vectors.protocol import words_at_once

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXTS = [
    "ang bata",
    "a",
    "",
    "Bumili ng itlog",
    "tubig 12",
    "ang bata",
    "aso \u200b niya",
    "abcde " * POSITIONS,
]
SENTENCES = [text.split() for text in TEXTS]


@pytest.fixture
def gpu(monkeypatch):
    """torch takes "cpu:0" for the CPU, and bitextkit for another device."""
    device = devices.best_device().replace("cpu", "cpu:0")
    monkeypatch.setattr(choice, "GPUS", (device,))
    monkeypatch.setattr(choice, "best_device", lambda: device)
    return device


def changed(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    return folder


def assert_alike(ours, reference, tolerance, layers=(None,)):
    assert np.allclose(ours.encode(TEXTS), reference.encode(TEXTS), atol=tolerance)
    for layer in layers:
        for pooled in (False, True):
            first, second = (e.encode_text(*number_rows(SENTENCES), layer, pooled=pooled) for e in (ours, reference))
            assert np.allclose(first.vectors, second.vectors, atol=5 * tolerance)
            assert np.array_equal(first.words, second.words) and np.array_equal(first.offsets, second.offsets)


@pytest.mark.parametrize(("kind", "pooling"), [("bert", "cls"), ("xlm-roberta", "mean"), ("distilbert", None)])
def test_torch_equals_onnx(tmp_path, monkeypatch, capfd, kind, pooling):
    monkeypatch.setattr(socket.socket, "connect", None)
    folder = write_model(tmp_path / "model", kind, pooling)
    ours = bk.Encoder(folder, device="cpu", backend="torch")
    assert_alike(ours, bk.Encoder(folder, backend="onnx"), 1e-3, [0, 1, LAYERS, "all"])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("pooling", ["cls", "mean", "max"])
def test_a_gpu_works_in_half_precision(tmp_path, gpu, monkeypatch, pooling):
    monkeypatch.setattr("bitextkit.vectors.encoder._SENTENCES_AT_ONCE_ON_GPU", 3)
    folder = write_model(tmp_path / "model", pooling=pooling)
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": pooling}))
    ours = bk.Encoder(folder)
    assert (ours.device, ours.backend, ours.precision) == (gpu, "torch", "float16")
    assert_alike(ours, bk.Encoder(folder, backend="onnx"), 5e-3)


def test_a_gpu_gets_batches_of_one_length_and_no_cudnn(tiny_model, gpu, monkeypatch):
    calls = []
    forward = transformers.BertModel.forward

    def noting(model, input_ids, **options):
        assert "attention_mask" not in options and not torch.backends.cuda.cudnn_sdp_enabled()
        calls.append((*input_ids.shape, model.dtype))
        return forward(model, input_ids, **options)

    monkeypatch.setattr(transformers.BertModel, "forward", noting)
    bk.Encoder(tiny_model).encode([*map(str, range(100, 400)), "a", "b"])
    assert calls == [(300, 5, torch.float16), (2, 3, torch.float16)]
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_all_layers_take_no_more_of_a_gpu_than_one(tiny_model, gpu):
    encoder = bk.Encoder(tiny_model)
    assert 0 < LAYERS * words_at_once(encoder, "all") <= words_at_once(encoder)


@given(st.lists(st.integers(2, 9)), st.integers(1, 30))
def test_batches_hold_every_input_once(lengths, limit):
    lengths = np.sort(np.array(lengths, int))[::-1]
    bounds = torch_backend.batches_of_one_length(lengths, limit)
    assert [row for start, stop in bounds for row in range(start, stop)] == list(range(len(lengths)))
    for start, stop in bounds:
        assert len(set(lengths[start:stop])) == 1 and (stop - start == 1 or lengths[start:stop].sum() <= limit)


def test_threads_do_not_change_the_vectors(tiny_model):
    threads = torch.get_num_threads()
    vectors = []
    for count in (1, 3):
        with use_threads(count):
            vectors.append(bk.Encoder(tiny_model, device="cpu", backend="torch").encode(TEXTS))
    assert np.array_equal(*vectors) and torch.get_num_threads() == threads


def test_the_cache_tells_precisions_apart(tiny_model, tmp_path):
    for precision in ("int8", "float32", "float16"):
        cached = bk.Encoder(tiny_model, device="cpu", precision=precision, cache=tmp_path)
        in_a_worker = pickle.loads(pickle.dumps(cached))
        assert in_a_worker.fingerprint == cached.fingerprint
        fresh = bk.Encoder(tiny_model, device="cpu", precision=precision)
        assert np.array_equal(in_a_worker.encode(TEXTS), fresh.encode(TEXTS))
    assert not np.array_equal(fresh.encode(TEXTS), bk.Encoder(tiny_model, backend="onnx").encode(TEXTS))


@pytest.mark.parametrize(("kind", "settings"), [("albert", {}), ("mpnet", {}), ("bert", {"hidden_act": "relu"})])
def test_architectures_that_the_graph_lacks(tmp_path, kind, settings):
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(SUBWORDS), max_position_embeddings=POSITIONS, **sizes, **settings
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(write_model(tmp_path))
    ids = [SUBWORDS.index(piece) for piece in ("[CLS]", "a", "##b", "c", "[SEP]")]
    expected = model(torch.tensor([ids]), output_hidden_states=True).hidden_states[2][0, 1:-1].detach()
    short, long = bk.Encoder(tmp_path, device="cpu").encode_words([["ab", "c"], ["ab"] * POSITIONS])
    assert np.allclose(short.vectors, expected, atol=5e-3) and len(long.vectors) == 2 * POSITIONS


def test_a_models_code_is_never_run(tmp_path):
    folder = write_model(tmp_path / "model")
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    changed(folder, auto_map={"AutoModel": "custom.Model", "AutoConfig": "custom.Config"}, attn_implementation="a/b")
    (subwords,) = bk.Encoder(folder, device="cpu", backend="torch").encode_words([["ang"]], LAYERS)
    assert np.allclose(subwords.vectors, hidden_states("ang")[LAYERS][1:-1], atol=5e-3)
    with pytest.raises(bk.BitextkitError, match="no model's code"):
        bk.Encoder(changed(folder, model_type="custom"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model_type": "llama"}, "model type llama"),
        ({"quantization_config": {"quant_method": "fp8"}}, "quantization_config"),
        ({"num_hidden_layers": 2 * LAYERS}, "incomplete"),
        ({"intermediate_size": 7}, "damaged"),
    ],
)
def test_refused_models(tmp_path, settings, message):
    with pytest.raises(bk.BitextkitError, match=message):
        bk.Encoder(changed(write_model(tmp_path), **settings), backend="torch").encode(TEXTS)


def test_an_overflow_is_an_error(tmp_path, gpu):
    path = write_model(tmp_path) / "model.safetensors"
    weights = load_file(path)
    weights["bert.encoder.layer.0.output.dense.weight"] *= 1e5
    save_file(weights, path)
    with pytest.raises(bk.BitextkitError, match="--precision float32"):
        bk.Encoder(tmp_path).encode(TEXTS)
    assert np.isfinite(bk.Encoder(tmp_path, precision="float32").encode(TEXTS)).all()


def test_a_missing_or_full_gpu_is_an_error(tiny_model, monkeypatch):
    def full(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(bk.BitextkitError, match="finds no cuda device"):
        bk.Encoder(tiny_model, device="cuda")
    for method in ("to", "forward"):
        with monkeypatch.context() as patch, pytest.raises(bk.BitextkitError, match="device is out of memory"):
            patch.setattr(transformers.BertModel, method, full)
            bk.Encoder(tiny_model, backend="torch").encode(TEXTS)


@pytest.mark.parametrize(("items", "count"), [(100, 5), (33, 20), (3, 5)])
def test_the_search_on_a_device_equals_brute_force(gpu, monkeypatch, items, count):
    monkeypatch.setattr(neighbours, "_QUERIES_ON_DEVICE", 7)
    monkeypatch.setattr(neighbours, "_ITEMS_ON_DEVICE", 16)
    rng = np.random.default_rng(0)
    queries, items = (neighbours.unit(rng.normal(size=(rows, 8))) for rows in (30, items))
    positions, highest = neighbours.nearest_on_device(queries, items, count, gpu)
    similarities = queries @ items.T
    assert np.array_equal(positions, np.argsort(-similarities)[:, :count])
    assert np.allclose(highest, np.take_along_axis(similarities, positions, 1), atol=1e-6)
