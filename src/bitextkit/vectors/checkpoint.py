"""A BERT-family model's folder: its settings, tokeniser and weights."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError
from bitextkit.core.extras import neural

_POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")
_FAMILY = ("bert", "distilbert", *_POSITIONS_AFTER_PADDING)
# From the names that checkpoints use to BERT's.
_RENAMED = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin": ".self.query",
    r"\.k_lin": ".self.key",
    r"\.v_lin": ".self.value",
    r"\.out_lin": ".output.dense",
    r"sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
}
_SETTINGS = {"n_layers": "num_hidden_layers", "n_heads": "num_attention_heads", "dim": "hidden_size"}


def _bert_name(name: str) -> str:
    for old, new in _RENAMED.items():
        name = re.sub(old, new, name)
    return name


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in ("config.json", "model.safetensors"):
            if not (folder / name).is_file():
                raise BitextkitError(f"{folder} has no {name}. Save the model with save_pretrained, as safetensors.")
        with self.reading():
            config = {_SETTINGS.get(key, key): value for key, value in self._json("config.json").items()}
            kind = config.get("model_type", "bert")
            variant = config.get("hidden_act", "gelu"), config.get("position_embedding_type") or "absolute"
            if kind not in _FAMILY or variant != ("gelu", "absolute"):
                raise BitextkitError(
                    f"{folder} holds a {kind} model ({', '.join(variant)}); bitextkit runs {', '.join(_FAMILY)}. "
                    'From Python, pass any object with an "encode" method instead.'
                )
            self.layers: int = config["num_hidden_layers"]
            self.heads: int = config["num_attention_heads"]
            self.width: int = config["hidden_size"]
            self.vocabulary: int = config["vocab_size"]
            self.epsilon: float = config.get("layer_norm_eps", 1e-12)
            self._first_position = config.get("pad_token_id", 1) + 1 if kind in _POSITIONS_AFTER_PADDING else 0
            positions = config["max_position_embeddings"] - self._first_position
            self.window: int = min(
                positions, self._json("sentence_bert_config.json").get("max_seq_length") or positions
            )
            """The most subwords at once, the two marks around them included."""
            self._modules = [
                (module["type"].rpartition(".")[2], module["path"]) for module in self._json("modules.json")
            ]
            self._file = neural("safetensors").safe_open(folder / "model.safetensors", "numpy")
            self._names = {_bert_name(name): name for name in self._file.offset_keys()}

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (BitextkitError, MemoryError):
            raise
        except Exception as error:  # The libraries raise plain exceptions.
            raise BitextkitError(
                f"The model in {self.folder} is damaged or incomplete ({error!r}). Get it again."
            ) from None

    def _json(self, name: str) -> Any:
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever one of the model's files does."""
        files = sorted(path for pattern in ("*", "?_*/*") for path in self.folder.glob(pattern) if path.is_file())
        return repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])

    def tokenizer(self) -> Any:
        library = neural("tokenizers")
        with self.reading():
            if (self.folder / "tokenizer.json").exists():
                tokenizer = library.Tokenizer.from_file(str(self.folder / "tokenizer.json"))
            else:
                lowercase = self._json("tokenizer_config.json").get("do_lower_case", True)
                pieces = library.BertWordPieceTokenizer(str(self.folder / "vocab.txt"), lowercase=lowercase)
                tokenizer = library.Tokenizer.from_str(pieces.to_str())
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        return tokenizer

    def tensor(self, name: str) -> Floats:
        return self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def subword_vectors(self, ids: Ints) -> Floats:
        """Read only these rows of the table, which is most of the file."""
        with self.reading():
            table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
            return np.concatenate([table[row : row + 1] for row in ids.tolist()], dtype=np.float32)

    def position_vectors(self) -> Floats:
        positions = self.tensor("embeddings.position_embeddings.weight")[self._first_position :]
        segments = "embeddings.token_type_embeddings.weight"
        return positions + self.tensor(segments)[0] if segments in self._names else positions

    @cached_property
    def pooling(self) -> str | None:
        """How sentence-transformers makes one vector of the last layer: "cls" or "mean"; None for a plain model."""
        for kind, path in self._modules:
            if kind == "Pooling":
                config = self._json(f"{path}/config.json")
                return "cls" if config.get("pooling_mode_cls_token") or config.get("pooling_mode") == "cls" else "mean"
        return None

    def project(self, vectors: Floats) -> Floats:
        """Apply the dense layers that follow the pooling."""
        with self.reading():
            for path in (path for kind, path in self._modules if kind == "Dense"):
                weights = neural("safetensors.numpy").load_file(self.folder / path / "model.safetensors")
                vectors = vectors @ weights["linear.weight"].T + weights.get("linear.bias", 0)
                if self._json(f"{path}/config.json")["activation_function"].endswith("Tanh"):
                    vectors = np.tanh(vectors)
        return vectors
