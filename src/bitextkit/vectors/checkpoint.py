"""An encoder's folder: its settings, tokeniser and weights. A setting is honoured or refused."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError, neural

MARKS = 2
"""Such as [CLS] and [SEP], around each window."""

_POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")
_FAMILY = ("bert", "distilbert", *_POSITIONS_AFTER_PADDING)
# From the names that checkpoints use to BERT's.
_TENSOR_NAMES = {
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
_SETTING_NAMES = {
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "dim": "hidden_size",
    "emb_dim": "hidden_size",
}
# The one value of each setting that both backends compute.
_FIXED_SETTINGS = {"position_embedding_type": "absolute", "is_decoder": False, "is_encoder_decoder": False}
_ACTIVATION_SETTINGS = ("hidden_act", "activation")
_MOST_RESERVED_POSITIONS = 2  # MPNet, for one, counts positions as RoBERTa does.
# From tokenizer_config.json to the attributes of BERT's normaliser.
_NORMALIZER_SETTINGS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
_WORDPIECE_TOKENIZERS = ("BertTokenizer", "DistilBertTokenizer")
_SIGNS_OF_MODULES = ("1_Pooling", "sentence_bert_config.json", "config_sentence_transformers.json")


def _bert_name(name: str) -> str:
    for pattern, replacement in _TENSOR_NAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._check_files()
        neural("ml_dtypes")  # It teaches NumPy bfloat16.
        with self.reading():
            config = {_SETTING_NAMES.get(key, key): value for key, value in self.settings("config.json").items()}
            self.model_type: str = config.get("model_type", "bert")
            self._check_architecture(config)
            self.beyond_graph = self._beyond_graph(config)
            """What the model has that the ONNX graph lacks, if anything."""
            self.layers: int = config["num_hidden_layers"]
            self.heads: int = config["num_attention_heads"]
            self.width: int = config["hidden_size"]
            self.vocabulary: int = config["vocab_size"]
            self.epsilon: float = config.get("layer_norm_eps", 1e-12)
            self._first_position = 0 if self.is_bert_family else _MOST_RESERVED_POSITIONS
            if self.model_type in _POSITIONS_AFTER_PADDING:
                self._first_position = config.get("pad_token_id", 1) + 1
            self.window = self._window(config["max_position_embeddings"] - self._first_position)
            """The most subwords at once, the two marks around them included."""
            self._file = neural("safetensors").safe_open(folder / "model.safetensors", "numpy")
            self._names = {_bert_name(name): name for name in self._file.offset_keys()}

    def _has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def _check_files(self) -> None:
        for name in ("config.json", "model.safetensors"):
            if not self._has(name):
                raise BitextkitError(
                    f"{self.folder} has no {name}. Save the model with save_pretrained, as safetensors."
                )
        if not self._has("modules.json") and any(map(self._has, _SIGNS_OF_MODULES)):
            raise BitextkitError(
                f"{self.folder} holds a sentence-transformers model without its modules.json. Get it again."
            )

    def _check_architecture(self, config: dict[str, Any]) -> None:
        if not {"num_hidden_layers", "max_position_embeddings"} <= config.keys() and not self.is_bert_family:
            raise self.not_an_encoder()
        for setting, supported in _FIXED_SETTINGS.items():
            if config.get(setting) not in (None, supported):
                raise self.unsupported(setting, config[setting], [supported])

    @property
    def is_bert_family(self) -> bool:
        return self.model_type in _FAMILY

    def _beyond_graph(self, config: dict[str, Any]) -> str | None:
        if not self.is_bert_family:
            return f"the model type {self.model_type}"
        for setting in _ACTIVATION_SETTINGS:
            if config.get(setting) not in (None, "gelu"):
                return f"{setting} {config[setting]}"
        return None

    def _window(self, positions: int) -> int:
        length = self.settings("sentence_bert_config.json").get("max_seq_length")
        if not length and self._has("modules.json"):
            length = self.settings("tokenizer_config.json").get("model_max_length")
        return min(positions, length or positions)

    def unsupported(self, setting: str, value: object, supported: Iterable[object]) -> BitextkitError:
        return BitextkitError(
            f"The model in {self.folder} has {setting} {value}; bitextkit runs {', '.join(map(str, supported))}. "
            'From Python, pass any object with an "encode" method instead, such as a SentenceTransformer.'
        )

    def not_an_encoder(self) -> BitextkitError:
        return self.unsupported("the model type", self.model_type, ["the masked language models of transformers"])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report whatever fails inside as damage to the model."""
        try:
            yield
        except (BitextkitError, MemoryError):
            raise
        except Exception as error:  # The libraries raise plain exceptions.
            raise BitextkitError(
                f"The model in {self.folder} is damaged or incomplete ({error!r}). Get it again."
            ) from None

    def settings(self, name: str, *, needed: bool = False) -> Any:
        """Return what a JSON file holds, or {} if it is neither there nor `needed`."""
        return json.loads((self.folder / name).read_bytes()) if needed or self._has(name) else {}

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever one of the model's files does."""
        files = sorted(path for pattern in ("*", "?_*/*") for path in self.folder.glob(pattern) if path.is_file())
        return repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])

    def checksum(self) -> str:
        """Tells a model from others of its shape, by the last layer's biases, which fine-tuning changes."""
        name = f"encoder.layer.{self.layers - 1}.output.dense.bias"
        with self.reading():
            biases = self.tensor(name).tobytes() if name in self._names else b""
        return blake2b(biases, digest_size=8).hexdigest()

    def tokenizer(self) -> Any:
        normalizers = neural("tokenizers.normalizers")
        with self.reading():
            config = self.settings("tokenizer_config.json")
            tokenizer = self._saved_tokenizer(config)
            if isinstance(tokenizer.normalizer, normalizers.BertNormalizer):
                for setting, attribute in _NORMALIZER_SETTINGS.items():
                    if setting in config:
                        setattr(tokenizer.normalizer, attribute, config[setting])
            if self.settings("sentence_bert_config.json").get("do_lower_case"):
                later_steps = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
                tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *later_steps])
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        return tokenizer

    def marks(self, tokenizer: Any) -> tuple[int, int]:
        """Return the ids that go before and after a text, such as those of [CLS] and [SEP]."""
        ids = tokenizer.encode("").ids
        if len(ids) != MARKS:
            raise self.unsupported("around a text a number of marks of", len(ids), [MARKS])
        return ids[0], ids[1]

    def _saved_tokenizer(self, config: dict[str, Any]) -> Any:
        library = neural("tokenizers")
        if self._has("tokenizer.json"):
            return library.Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        kind = config.get("tokenizer_class") or "BertTokenizer"
        if kind.removesuffix("Fast") not in _WORDPIECE_TOKENIZERS:
            raise self.unsupported("no tokenizer.json and the tokeniser", kind, _WORDPIECE_TOKENIZERS)
        wordpiece = library.BertWordPieceTokenizer(str(self.folder / "vocab.txt"))
        return library.Tokenizer.from_str(wordpiece.to_str())

    def tensor(self, name: str) -> Floats:
        return self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def subword_vectors(self, ids: Ints) -> Floats:
        """Read only these rows of the table, which is most of the file."""
        with self.reading():
            table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
            return np.concatenate([table[row : row + 1] for row in ids.tolist()], dtype=np.float32)

    def position_vectors(self) -> Floats:
        """Return what is added to a subword's vector at each position, all in the first segment."""
        with self.reading():
            positions = self.tensor("embeddings.position_embeddings.weight")[self._first_position :]
            segments = "embeddings.token_type_embeddings.weight"
            return positions + self.tensor(segments)[0] if segments in self._names else positions
