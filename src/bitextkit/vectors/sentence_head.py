"""How a sentence-transformers model makes a sentence's vector: its prompt, its pooling and the modules after it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.errors import neural
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.hub import module_kind
from bitextkit.vectors.neighbours import unit

_Step = Callable[[Floats], Floats]

# Older files have a flag for each mode.
_POOLING_FLAGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean", "pooling_mode_max_tokens": "max"}
_ACTIVATIONS: dict[str, _Step] = {"Tanh": np.tanh, "ReLU": partial(np.maximum, 0), "Identity": np.asarray}
_LATER_MODULES = ("Dense", "Normalize", "Dropout")


class SentenceHead(NamedTuple):
    pooling: str
    """Of the last layer: "cls", "mean" or "max"."""
    prompt: str = ""
    """What goes before each sentence."""
    steps: Sequence[_Step] = ()
    dimensions: int | None = None
    """How many of the first dimensions are kept."""

    def project(self, vectors: Floats) -> Floats:
        """Return unit vectors, given the pooled ones."""
        for step in self.steps:
            vectors = step(vectors)
        return unit(vectors[:, : self.dimensions])


def read_sentence_head(checkpoint: Checkpoint) -> SentenceHead | None:
    """Return None for a plain model, which has no modules."""
    with checkpoint.reading():
        modules = [module for module in checkpoint.settings("modules.json") if module_kind(module) != "Transformer"]
        if not modules:
            return None
        pooling, *later = modules
        if module_kind(pooling) != "Pooling":
            raise checkpoint.unsupported("after its layers the module", module_kind(pooling), ["Pooling"])
        pooling_config = checkpoint.settings(f"{pooling['path']}/config.json", needed=True)
        config = checkpoint.settings("config_sentence_transformers.json")
        prompt_name = config.get("default_prompt_name")
        prompt = config["prompts"][prompt_name] if prompt_name else ""
        if prompt and not pooling_config.get("include_prompt", True):
            raise checkpoint.unsupported("a default prompt and include_prompt", False, [True])
        if later and module_kind(later[-1]) == "Normalize":
            later.pop()  # `project` ends with that.
        steps = [_step(checkpoint, module) for module in later]
        return SentenceHead(_pooling_mode(checkpoint, pooling_config), prompt, steps, config.get("truncate_dim"))


def _pooling_mode(checkpoint: Checkpoint, config: dict[str, Any]) -> str:
    flagged = [_POOLING_FLAGS.get(key, key) for key, on in config.items() if key.startswith("pooling_mode_") and on]
    modes = config.get("pooling_mode") or flagged or "mean"
    mode = modes if isinstance(modes, str) else " with ".join(modes)
    if mode not in _POOLING_FLAGS.values():
        raise checkpoint.unsupported("the pooling", mode, _POOLING_FLAGS.values())
    return mode


def _step(checkpoint: Checkpoint, module: dict[str, str]) -> _Step:
    kind = module_kind(module)
    if kind not in _LATER_MODULES:
        raise checkpoint.unsupported("after its pooling the module", kind, _LATER_MODULES)
    if kind == "Dense":
        return _dense_layer(checkpoint, module["path"])
    return unit if kind == "Normalize" else _ACTIVATIONS["Identity"]


def _dense_layer(checkpoint: Checkpoint, path: str) -> _Step:
    config = checkpoint.settings(f"{path}/config.json", needed=True)
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in _ACTIVATIONS:
        raise checkpoint.unsupported("in a dense layer the activation", activation, _ACTIVATIONS)
    if config.get("use_residual"):
        raise checkpoint.unsupported("in a dense layer use_residual", True, [False])
    with neural("safetensors").safe_open(checkpoint.folder / path / "model.safetensors", "numpy") as file:
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in file.offset_keys()}
    weights = tensors["linear.weight"]
    bias = tensors.get("linear.bias", 0)
    return lambda vectors: _ACTIVATIONS[activation](vectors @ weights.T + bias)
