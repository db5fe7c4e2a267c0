"""Finding a model's folder: one that the user has, or a download of the model that they named."""

import json
import logging
import os
import re
from pathlib import Path

from bitextkit.core.errors import BitextkitError
from bitextkit.core.extras import neural

NAMES = {
    "labse": "sentence-transformers/LaBSE",
    "mbert": "google-bert/bert-base-multilingual-cased",
    "xlmr": "FacebookAI/xlm-roberta-base",
}
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_NEEDED = ("config.json", "model.safetensors")


def _fetch(repository: str, name: str) -> Path | None:
    """Return a file of the model, or None if it has none. Go online only if the local cache does not know."""
    hub = neural("huggingface_hub")
    if (cached := hub.try_to_load_from_cache(repository, name)) is not None:
        return Path(cached) if isinstance(cached, str) else None
    if name == "model.safetensors":
        logging.getLogger("bitextkit").warning("Downloading %s. This happens once.", repository)
    try:
        return Path(hub.hf_hub_download(repository, name))
    except neural("huggingface_hub.errors").EntryNotFoundError:
        if name in _NEEDED:
            raise
        return None


def _download(repository: str) -> Path:
    """Fetch data only: no pickled weights and no code."""
    config, weights = (_fetch(repository, name) for name in _NEEDED)
    if not config or not weights:
        raise FileNotFoundError(f"it needs {' and '.join(_NEEDED)}")
    if not _fetch(repository, "tokenizer.json"):
        _fetch(repository, "vocab.txt")
        _fetch(repository, "tokenizer_config.json")
    if modules := _fetch(repository, "modules.json"):
        _fetch(repository, "sentence_bert_config.json")
        for module in json.loads(modules.read_bytes()):
            for name in _NEEDED[: {"Pooling": 1, "Dense": 2}.get(module["type"].rpartition(".")[2], 0)]:
                _fetch(repository, f"{module['path']}/{name}")
    return config.parent


def model_folder(name: str) -> Path:
    repository = NAMES.get(name.lower(), name)
    if Path(name).is_dir() and (repository == name or Path(name, "config.json").exists()):
        return Path(name)
    if repository == name and (not _HUB_ID.fullmatch(name) or Path(name.partition("/")[0]).exists()):
        raise BitextkitError(f"There is no folder {name}. Give a model's folder, its hub id, or {', '.join(NAMES)}.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    neural("huggingface_hub")
    try:
        return _download(repository)
    except Exception as error:  # The client raises classes of its own and of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise BitextkitError(
            f"Cannot get the model {repository} ({cause}). Check the name and the connection, or run "
            f'"hf download {repository} --local-dir FOLDER" on another machine and give that folder.'
        ) from None
