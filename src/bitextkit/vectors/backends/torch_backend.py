"""An encoder's layers on torch and transformers.

Each batch is of one length, so there is no padding and no mask. A call's ids go to the device in one copy, and only
the vectors that were asked for come back, also in one.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.threads import parallel_map
from bitextkit.vectors.backends.devices import gpu_library, memory_of
from bitextkit.vectors.checkpoint import Checkpoint

Tensor = Any

_SUBWORDS_IN_CPU_BATCH = 512
_SUBWORDS_IN_GPU_BATCH = 32_768
# With these, transformers would fetch or run what the model's files name: kernels, or weights in other formats.
_REFUSED_SETTINGS = ("quantization_config", "transformers_weights")
_POOLINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "cls": lambda states: states[:, 0].float().clone(),  # A view would keep the whole batch.
    "mean": lambda states: states.float().mean(dim=1),
    "max": lambda states: states.amax(dim=1).float(),
}

_lock = threading.Lock()  # torch's choice of attention and its number of threads are global.


def batches_of_one_length(lengths: Ints, limit: int) -> list[tuple[int, int]]:
    """Cut sorted `lengths` into (start, stop) runs of equal ones, each of at most `limit` in all or else of one."""
    bounds = []
    for first, last in pairwise([*np.flatnonzero(np.diff(lengths, prepend=-1)).tolist(), len(lengths)]):
        step = max(limit // int(lengths[first]), 1)
        bounds += [(start, min(start + step, last)) for start in range(first, last, step)]
    return bounds


def _transformers() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    return gpu_library("transformers")


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers draws a bar as it loads, and lists the weights of the layers that we leave out."""
    logging = _transformers().utils.logging
    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _checked_settings(checkpoint: Checkpoint) -> dict[str, Any]:
    """Return the model's configuration, if classes of transformers itself compute it."""
    settings = checkpoint.settings("config.json")
    if checkpoint.beyond_graph and "AutoModel" in settings.get("auto_map", ()):
        raise checkpoint.unsupported("in auto_map the class", settings["auto_map"]["AutoModel"], ["no model's code"])
    for name in _REFUSED_SETTINGS:
        if settings.get(name):
            raise checkpoint.unsupported("the setting", name, ["the plain weights of model.safetensors"])
    if (checkpoint.folder / "adapter_config.json").exists():
        raise checkpoint.unsupported("the file", "adapter_config.json", ["the plain weights of model.safetensors"])
    if not checkpoint.is_bert_family:
        names = gpu_library("transformers.models.auto.modeling_auto").MODEL_FOR_MASKED_LM_MAPPING_NAMES
        if checkpoint.model_type not in names:
            raise checkpoint.not_an_encoder()
    return {
        name: value
        for name, value in settings.items()
        if name not in ("model_type", "auto_map") and not name.startswith("_") and "_implementation" not in name
    }


class TorchBackend:
    def __init__(self, checkpoint: Checkpoint, device: str, precision: str) -> None:
        self._torch = gpu_library("torch")
        _transformers()  # A missing extra is reported before any work is done.
        self._checkpoint = checkpoint
        self._settings = _checked_settings(checkpoint)
        self._device = device
        self._precision = precision
        self._models: dict[int, Any] = {}

    def pooled_states(self, inputs: Ragged, layer: int, pooling: str) -> Floats:
        longest_first = np.argsort(-inputs.lengths, kind="stable")
        with self._running():
            pooled = self._forward(inputs.take(longest_first), (layer,), _POOLINGS[pooling])
            return self._copied_back(pooled[self._tensor(longest_first.argsort())])

    def states(self, inputs: Ragged, layers: tuple[int, ...], positions: Ints, word_sizes: Ints | None) -> Floats:
        longest_first = np.argsort(-inputs.lengths, kind="stable")
        ordered = inputs.take(longest_first)
        shifts = ordered.offsets[longest_first.argsort()] - inputs.offsets[:-1]
        rows = positions + shifts[inputs.rows[positions]]
        with self._running():
            states = self._forward(ordered, layers, lambda states: states.flatten(0, 1).half())[self._tensor(rows)]
            return self._copied_back(states if word_sizes is None else self._word_means(states, word_sizes))

    def _word_means(self, states: Tensor, word_sizes: Ints) -> Tensor:
        words = self._tensor(np.arange(len(word_sizes)).repeat(word_sizes))
        sums = states.new_zeros((len(word_sizes), states.shape[1]), dtype=self._torch.float32)
        sums.index_add_(0, words, states.float())
        return (sums / self._tensor(word_sizes)[:, None]).half()

    def _tensor(self, values: Ints) -> Tensor:
        return self._torch.from_numpy(values).to(self._device)

    def _copied_back(self, vectors: Tensor) -> Floats:
        if not vectors.half().isfinite().all():
            remedy = "Use --precision float32." if self._precision == "float16" else "Use another layer or model."
            raise BitextkitError(f"The model in {self._checkpoint.folder} overflows half precision. {remedy}")
        return vectors.cpu().numpy()

    @contextmanager
    def _running(self) -> Iterator[None]:
        attention = self._torch.nn.attention
        kinds = attention.SDPBackend
        # cuDNN's attention makes a plan for each new shape, and every batch has one.
        without_cudnn = [kinds.FLASH_ATTENTION, kinds.EFFICIENT_ATTENTION, kinds.MATH]
        with _lock, memory_of(self._device), attention.sdpa_kernel(without_cudnn):
            threads = self._torch.get_num_threads()
            try:
                yield
            finally:
                self._torch.set_num_threads(threads)

    def _model(self, depth: int) -> Any:
        """Return the model's first `depth` layers."""
        if depth not in self._models:
            library = _transformers()
            with self._checkpoint.reading(), _quietly():
                config = library.AutoConfig.for_model(self._checkpoint.model_type, **self._settings)
                config.num_hidden_layers = depth
                model, loading = library.AutoModel.from_pretrained(
                    self._checkpoint.folder,
                    config=config,
                    dtype=getattr(self._torch, self._precision),
                    local_files_only=True,
                    use_safetensors=True,
                    trust_remote_code=False,
                    output_loading_info=True,
                )
                # transformers fills missing weights at random. The pooler's output is not used.
                if missing := sorted(name for name in loading["missing_keys"] if not name.startswith("pooler")):
                    raise KeyError(missing[0])
            self._models[depth] = model.requires_grad_(False).to(self._device)
        return self._models[depth]

    def _forward(self, inputs: Ragged, layers: tuple[int, ...], keep: Callable[[Tensor], Tensor]) -> Tensor:
        """Return what `keep` makes of each batch's states, joined. The inputs are sorted by length."""
        # Other architectures may normalise after their last layer, so they cannot be cut short.
        depth = max(*layers, 1) if self._checkpoint.is_bert_family else self._checkpoint.layers
        model = self._model(depth)
        ids = self._tensor(inputs.values)
        on_cpu = self._device == "cpu"

        def run_batch(bounds: tuple[int, int]) -> Tensor:
            start, stop = bounds
            if on_cpu:  # Batches run side by side, and so give the same on any number of threads.
                self._torch.set_num_threads(1)
            batch = ids[inputs.offsets[start] : inputs.offsets[stop]].view(stop - start, -1)
            if layers == (depth,):
                return keep(model(input_ids=batch, return_dict=True).last_hidden_state)
            states = model(input_ids=batch, return_dict=True, output_hidden_states=True).hidden_states
            return keep(self._torch.cat([states[layer] for layer in layers], dim=2))

        bounds = batches_of_one_length(inputs.lengths, _SUBWORDS_IN_CPU_BATCH if on_cpu else _SUBWORDS_IN_GPU_BATCH)
        return self._torch.cat(list(parallel_map(run_batch, bounds) if on_cpu else map(run_batch, bounds)))
