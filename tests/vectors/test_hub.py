"""A partly cached model is completed or refused. A folder stands in for the hub."""

import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError
from tiny_model import write_model
from tokenizers import BertWordPieceTokenizer

import bitextkit as bk

COMMIT = "a" * 40
AS_AUTOMODEL_LEAVES_IT = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
LABSE = "sentence-transformers/LaBSE"


class Hub:
    def __init__(self, folder):
        self.cache = folder / "cache"
        self.model = folder / "model"
        self.online = False

    def publish(self, pooling):
        write_model(self.model, pooling=pooling)
        BertWordPieceTokenizer(str(self.model / "vocab.txt"), lowercase=False).save(str(self.model / "tokenizer.json"))
        if pooling:
            (self.model / "sentence_bert_config.json").write_text("{}")

    def folder_of(self, repository):
        return self.cache / f"models--{repository.replace('/', '--')}"

    def put_in_cache(self, repository, name, commit=COMMIT):
        folder = self.folder_of(repository)
        path = folder / "snapshots" / commit / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs/main").write_text(COMMIT)
        return shutil.copy(self.model / name, path)

    def download(self, repository, name, revision=None):
        if not self.online:
            raise LocalEntryNotFoundError("offline")
        if not (self.model / name).exists():
            answer = OSError("Not Found")
            answer.response = SimpleNamespace(status_code=404)
            raise LocalEntryNotFoundError("from a mirror") from answer
        return self.put_in_cache(repository, name, revision or "b" * 40)  # The main branch has moved on.


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(hub.cache))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub.download)
    return hub


def is_the_published_model(name, hub):
    return np.array_equal(bk.Encoder(name).encode(["ang bata"]), bk.Encoder(hub.model).encode(["ang bata"]))


@pytest.mark.parametrize("repository", [LABSE, "someone/tiny"])
def test_a_partly_cached_model_is_refused_offline_and_completed_online(hub, repository):
    hub.publish("cls")
    for name in AS_AUTOMODEL_LEAVES_IT:
        hub.put_in_cache(repository, name)
    with pytest.raises(bk.BitextkitError, match=r"modules\.json is not in the cache"):
        bk.Encoder(repository)
    hub.online = True
    assert is_the_published_model(repository, hub)


@pytest.mark.parametrize("name", ["sentence_bert_config.json", "1_Pooling/config.json", "2_Dense/model.safetensors"])
def test_labse_needs_each_of_its_files_offline_and_no_more(hub, name):
    hub.publish("cls")
    for path in hub.model.rglob("*.*"):
        if path not in (hub.model / name, hub.model / "tokenizer_config.json"):
            hub.put_in_cache(LABSE, path.relative_to(hub.model))
    with pytest.raises(bk.BitextkitError, match=f"{name} is not in the cache"):
        bk.Encoder("labse")
    hub.put_in_cache(LABSE, name)
    assert is_the_published_model("labse", hub)


@pytest.mark.parametrize("repository", ["FacebookAI/xlm-roberta-base", "someone/plain"])
def test_a_model_that_is_known_to_have_no_modules_works_offline(hub, repository):
    hub.publish(None)
    for name in AS_AUTOMODEL_LEAVES_IT:
        hub.put_in_cache(repository, name)
    if repository == "someone/plain":
        absent = hub.folder_of(repository) / ".no_exist" / COMMIT
        absent.mkdir(parents=True)
        (absent / "modules.json").touch()
    assert is_the_published_model(repository, hub)
