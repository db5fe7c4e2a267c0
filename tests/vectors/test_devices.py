"""Choosing the device, with and without a GPU."""

import subprocess
import sys

import pytest
from tiny_model import write_model

import bitextkit as bk
from bitextkit.vectors.backends import devices


@pytest.mark.skipif(any(map(devices._has_driver, devices.GPUS)), reason="there may be a GPU")
def test_torch_is_not_imported_to_learn_that_there_is_no_gpu(tiny_model):
    program = (
        f"import sys, bitextkit; encoder = bitextkit.Encoder({str(tiny_model)!r}); encoder.encode(['ang bata']); "
        "print(encoder.device, encoder.backend, 'torch' in sys.modules, 'transformers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == "cpu onnx False False".split()


@pytest.mark.parametrize(
    ("drivers", "installed", "cpu_build", "available", "best"),
    [
        (["cuda"], True, False, ["cuda"], "cuda"),
        (["mps"], True, False, ["mps"], "mps"),
        (["cuda"], True, False, [], "cpu"),
        # In the rest, torch must not be asked.
        (["cuda"], False, False, None, "cpu"),
        (["cuda"], True, True, None, "cpu"),
        ([], True, False, None, "cpu"),
    ],
)
def test_the_default_is_the_best_that_is_installed(monkeypatch, drivers, installed, cpu_build, available, best):
    monkeypatch.setattr(devices, "_has_driver", lambda gpu: gpu in drivers)
    monkeypatch.setattr(devices, "has_gpu_libraries", lambda: installed)
    monkeypatch.setattr(devices, "_is_cpu_build", lambda: cpu_build)
    monkeypatch.setattr(devices, "_is_available", lambda gpu: gpu in available)
    assert devices.best_device() == best


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--device cuda", 'pip install "bitextkit[neural-gpu]"'),
        ("--device mps", 'pip install "bitextkit[neural-gpu]"'),
        ("--precision float16", 'pip install "bitextkit[neural-gpu]"'),
        ("--device cuda --precision int8", "int8 is for the CPU"),
    ],
)
def test_what_is_named_is_never_replaced(cli, write, tiny_model, monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    corpus = write("corpus.txt", ["a b ||| c d"])
    assert message in cli("words", corpus, "--encoder", tiny_model, *options.split()).error


@pytest.mark.parametrize("command", ["words", "lexicon", "phrases", "score", "sentences", "mine", "run"])
def test_a_device_is_for_an_encoder(cli, write, command):
    source, target = write("a.txt", ["The child."]), write("b.txt", ["Ang bata."])
    assert "--device is for an encoder" in cli(command, source, target, "-o", "out", "--device", "cpu").error


def test_an_architecture_beyond_the_graph_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    folder = write_model(tmp_path / "model", "electra")
    with pytest.raises(bk.BitextkitError, match=r"model type electra.*neural-gpu"):
        bk.Encoder(folder)
    with pytest.raises(bk.BitextkitError, match="Leave out int8"):
        bk.Encoder(folder, precision="int8")


@pytest.mark.parametrize(
    "settings", [{"device": "gpu"}, {"backend": "jax"}, {"backend": "onnx", "precision": "float16"}]
)
def test_unknown_settings_list_the_choices(tiny_model, settings):
    with pytest.raises(bk.BitextkitError, match="Choose from"):
        bk.Encoder(tiny_model, **settings)
