"""A model's settings are honoured or refused."""

import json
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tiny_model import LAYERS, SUBWORDS, hidden_states, write_model
from tokenizers import BertWordPieceTokenizer

import bitextkit as bk
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.neighbours import unit

TEXTS = ["Ang Bata", "a"]
POOLING = "1_Pooling/config.json"
DENSE = "2_Dense/config.json"
PROMPT = {"config_sentence_transformers.json": {"prompts": {"query": "q "}, "default_prompt_name": "query"}}


@pytest.fixture
def model(tmp_path):
    """Write a model with mean pooling and a dense layer, and change some of its files."""

    def changed(changes, kind="bert"):
        folder = write_model(tmp_path / "model", kind, "mean")
        for name, change in changes.items():
            path = folder / name
            if isinstance(change, dict) and path.exists():
                change = json.loads(path.read_text()) | change
            path.write_text(json.dumps(change))
        return folder

    return changed


def modules(*kinds):
    paths = {"Pooling": "1_Pooling", "Dense": "2_Dense"}
    return {"modules.json": [{"type": f"models.{kind}", "path": paths.get(kind, "")} for kind in kinds]}


def expected(prepare=str, pool=np.mean, before_dense=np.asarray, activation=np.tanh, dimensions=None):
    pooled = before_dense(np.array([pool(hidden_states(prepare(text))[-1], axis=0) for text in TEXTS]))
    shifted = np.pad(pooled[:, 1:], ((0, 0), (0, 1)))  # The dense layer's weights do that.
    return unit(activation(shifted)[:, :dimensions])


@pytest.mark.parametrize(
    ("changes", "effect"),
    [
        ({POOLING: {"pooling_mode_max_tokens": True}}, {"pool": np.max}),
        ({POOLING: {"pooling_mode": ["max"]}}, {"pool": np.max}),
        (PROMPT, {"prepare": "q {}".format}),
        ({"config_sentence_transformers.json": {"truncate_dim": 8}}, {"dimensions": 8}),
        ({"sentence_bert_config.json": {"do_lower_case": True}}, {"prepare": str.lower}),
        ({"tokenizer_config.json": {"do_lower_case": True}}, {"prepare": str.lower}),
        ({DENSE: {"activation_function": "torch.nn.ReLU"}}, {"activation": lambda rows: rows.clip(0)}),
        ({DENSE: {"activation_function": "torch.nn.Identity"}}, {"activation": np.asarray}),
        (modules("Transformer", "Pooling", "Normalize", "Dropout", "Dense", "Normalize"), {"before_dense": unit}),
    ],
)
def test_honoured_settings(model, changes, effect):
    assert np.allclose(bk.Encoder(model(changes)).encode(TEXTS), expected(**effect), atol=1e-3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({POOLING: {"pooling_mode": "lasttoken"}}, "pooling lasttoken"),
        ({POOLING: {"pooling_mode_weightedmean_tokens": True}}, "weightedmean"),
        ({POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}}, "cls with mean"),
        (PROMPT | {POOLING: {"include_prompt": False}}, "include_prompt"),
        ({DENSE: {"activation_function": "torch.nn.SiLU"}}, "SiLU"),
        ({DENSE: {"use_residual": True}}, "use_residual"),
        (modules("Pooling", "LayerNorm"), "LayerNorm"),
        (modules("Transformer", "Dense"), "module Dense"),
        ({"config.json": {"is_decoder": True}}, "is_decoder"),
        ({"config.json": {"position_embedding_type": "relative_key"}}, "relative_key"),
        ({"tokenizer_config.json": {"tokenizer_class": "BertJapaneseTokenizer"}}, "BertJapaneseTokenizer"),
    ],
)
def test_refused_settings(model, changes, message):
    with pytest.raises(bk.BitextkitError, match=message):
        bk.Encoder(model(changes)).encode(TEXTS)


def test_words_need_no_pooling_and_get_no_prompt(model):
    encoder = bk.Encoder(model(PROMPT | {POOLING: {"pooling_mode": "lasttoken"}}))
    (subwords,) = encoder.encode_words([["ang", "bata"]], LAYERS)
    assert np.allclose(subwords.vectors, hidden_states("ang bata")[LAYERS][1:-1], atol=5e-3)


@pytest.mark.parametrize(("strip_accents", "subword"), [(True, "e"), (False, "[UNK]")])
def test_the_tokenisers_settings_outrank_its_saved_form(model, strip_accents, subword):
    folder = model({"tokenizer_config.json": {"do_lower_case": True, "strip_accents": strip_accents}})
    BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False).save(str(folder / "tokenizer.json"))
    ids = Checkpoint(folder).tokenizer().encode("A é", add_special_tokens=False).ids
    assert [SUBWORDS[number] for number in ids] == ["a", subword]


@pytest.mark.parametrize("name", ["modules.json", POOLING, DENSE, "2_Dense/model.safetensors"])
def test_a_folder_that_lacks_a_file_is_not_another_model(model, name):
    folder = model({})
    (folder / name).unlink()
    with pytest.raises(bk.BitextkitError, match="Get it again"):
        bk.Encoder(folder).encode(TEXTS)


def test_int8_is_for_known_weights_and_not_for_their_shape(tmp_path, monkeypatch):
    known = write_model(tmp_path / "known")
    monkeypatch.setattr("bitextkit.vectors.backends.choice._SOUND_IN_INT8", {Checkpoint(known).checksum()})
    assert bk.Encoder(write_model(tmp_path / "copy")).precision == "int8"
    assert bk.Encoder(write_model(tmp_path / "tuned", seed=1)).precision == "float32"


def test_bfloat16_weights(model, tmp_path):
    folder = model({})
    for path in folder.rglob("*.safetensors"):
        save_file({name: values.astype(ml_dtypes.bfloat16) for name, values in load_file(path).items()}, path)
    # In a new process, where NumPy does not know the type yet.
    program = f"import bitextkit, numpy; numpy.save('out', bitextkit.Encoder({str(folder)!r}).encode({TEXTS}))"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert np.allclose(np.load(tmp_path / "out.npy"), expected(), atol=0.01)
