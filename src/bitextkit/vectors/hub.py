"""Finding a model's folder: one that the user has, or a download of the model that they named."""

import json
import logging
import os
import re
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, neural

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_CONFIG = "config.json"
_WEIGHTS = "model.safetensors"
_FILES_OF_MODULE = {"Pooling": [_CONFIG], "Dense": [_CONFIG, _WEIGHTS]}


class HubModel(NamedTuple):
    repository: str
    checksum: str
    """As `Checkpoint.checksum` gives it, so that a copy in a folder is known too."""
    has_modules: bool
    """Whether it is a sentence-transformers model."""


NAMED_MODELS = {
    "labse": HubModel("sentence-transformers/LaBSE", "45d838efe446e6c2", has_modules=True),
    "mbert": HubModel("google-bert/bert-base-multilingual-cased", "c644fb9a27416113", has_modules=False),
    "xlmr": HubModel("FacebookAI/xlm-roberta-base", "402e8a0958c6b6f6", has_modules=False),
}
_BY_REPOSITORY = {model.repository: model for model in NAMED_MODELS.values()}


def module_kind(module: dict[str, str]) -> str:
    """Return "Pooling", "Dense" and so on, for an item of modules.json."""
    return module["type"].rpartition(".")[2]


def _is_absent(error: Exception) -> bool:
    """Whether the hub said that there is no such file. The client raises the same class when it cannot ask."""
    if not isinstance(error, neural("huggingface_hub.errors").LocalEntryNotFoundError):
        return True
    response = getattr(error.__cause__, "response", None)  # A mirror answers with a bare 404.
    return response is not None and response.status_code == HTTPStatus.NOT_FOUND


def _optional_file(repository: str, revision: str | None, name: str) -> Path | None:
    """Return a file of the model, or None if it is known to have none. Go online only if the cache does not know."""
    hub = neural("huggingface_hub")
    cached = hub.try_to_load_from_cache(repository, name, revision=revision)
    if cached is not None:
        return Path(cached) if isinstance(cached, str) else None
    if name == _WEIGHTS:
        logging.getLogger("bitextkit").warning("Downloading %s. This happens once.", repository)
    try:
        return Path(hub.hf_hub_download(repository, name, revision=revision))
    except neural("huggingface_hub.errors").EntryNotFoundError as error:
        if _is_absent(error):
            return None
        raise ConnectionError(f"{name} is not in the cache, and the hub cannot be asked for it") from error


def _needed_file(repository: str, revision: str | None, name: str) -> Path:
    path = _optional_file(repository, revision, name)
    if path is None:
        raise FileNotFoundError(f"it has no {name}")
    return path


def _download(repository: str) -> Path:
    """Fetch every file that bears on the vectors, and data only: no pickled weights and no code."""
    folder = _needed_file(repository, None, _CONFIG).parent
    revision = folder.name  # Files of a later commit would land in another folder.
    _needed_file(repository, revision, _WEIGHTS)
    # The named models set nothing in the files that are skipped for them.
    named = _BY_REPOSITORY.get(repository)
    tokenizer = _optional_file(repository, revision, "tokenizer.json")
    if not tokenizer:
        _needed_file(repository, revision, "vocab.txt")
    if not tokenizer or not named:
        _optional_file(repository, revision, "tokenizer_config.json")
    if named and not named.has_modules:
        return folder
    modules = _optional_file(repository, revision, "modules.json")
    if modules is None:
        return folder
    _optional_file(repository, revision, "sentence_bert_config.json")
    if not named:
        _optional_file(repository, revision, "config_sentence_transformers.json")
    for module in json.loads(modules.read_bytes()):
        for name in _FILES_OF_MODULE.get(module_kind(module), []):
            _needed_file(repository, revision, f"{module['path']}/{name}")
    return folder


def model_folder(name: str) -> Path:
    """Return the folder of a named model, of a hub id, or `name` itself if it is a folder."""
    named = NAMED_MODELS.get(name.lower())
    if Path(name).is_dir() and (not named or Path(name, _CONFIG).exists()):
        return Path(name)
    first_part = Path(name.partition("/")[0])
    if not named and (not _HUB_ID.fullmatch(name) or first_part.exists()):
        raise BitextkitError(
            f"There is no folder {name}. Give a model's folder, its hub id, or {', '.join(NAMED_MODELS)}."
        )
    repository = named.repository if named else name
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    neural("huggingface_hub")  # A missing extra has a message of its own.
    try:
        return _download(repository)
    except Exception as error:  # The client raises classes of its own and of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise BitextkitError(
            f"Cannot get the model {repository} ({cause}). Check the name and the connection, or run "
            f'"hf download {repository} --local-dir FOLDER" on another machine and give that folder.'
        ) from None
