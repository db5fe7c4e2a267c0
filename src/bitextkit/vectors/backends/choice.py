"""Settling an encoder's device, backend and precision. What the user named is done or refused, never replaced."""

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.vectors.backends.devices import GPUS, best_device, check_gpu, has_gpu_libraries
from bitextkit.vectors.backends.onnx_backend import OnnxBackend
from bitextkit.vectors.backends.protocol import Backend
from bitextkit.vectors.backends.torch_backend import TorchBackend
from bitextkit.vectors.checkpoint import Checkpoint
from bitextkit.vectors.hub import NAMED_MODELS

_DEVICES = (*GPUS, "cpu")
_PRECISIONS = ("int8", "float16", "float32")
_PRECISIONS_OF_BACKEND = {"onnx": ("int8", "float32"), "torch": ("float16", "float32")}
_SOUND_IN_INT8 = {model.checksum for model in NAMED_MODELS.values()}  # Their gold scores were measured in it.


def _check_settings(device: str | None, precision: str | None, backend: str | None) -> None:
    if device:
        check_choice(device, _DEVICES, "device")
    if precision:
        check_choice(precision, _PRECISIONS, "precision")
    if backend:
        check_choice(backend, _PRECISIONS_OF_BACKEND, "backend")
    if backend and precision:
        check_choice(precision, _PRECISIONS_OF_BACKEND[backend], f"precision of the backend {backend}")


def choose_device(device: str | None, precision: str | None, backend: str | None) -> str:
    """Fail now, before a model is downloaded, if the settings cannot be honoured."""
    _check_settings(device, precision, backend)
    if precision == "int8" or backend == "onnx":
        if device in GPUS:
            raise BitextkitError(f"{backend or precision} is for the CPU, not for {device}. Leave out one of the two.")
        return "cpu"
    if device in GPUS:
        check_gpu(device)
    return device or best_device()


def choose_backend(checkpoint: Checkpoint, device: str, precision: str | None, backend: str | None) -> str:
    if not checkpoint.beyond_graph:
        return backend or ("torch" if device in GPUS or precision == "float16" else "onnx")
    needs_torch = f"The model in {checkpoint.folder} has {checkpoint.beyond_graph}, which needs torch"
    if precision == "int8" or backend == "onnx":
        raise BitextkitError(f"{needs_torch}. Leave out {backend or precision}.")
    if not has_gpu_libraries():
        raise BitextkitError(f'{needs_torch}, on the CPU too. Run: pip install "bitextkit[neural-gpu]"')
    return "torch"


def choose_precision(checkpoint: Checkpoint, device: str, backend: str) -> str:
    if device in GPUS:
        return "float16"
    return "int8" if backend == "onnx" and checkpoint.checksum() in _SOUND_IN_INT8 else "float32"


def open_backend(checkpoint: Checkpoint, device: str, precision: str, backend: str) -> Backend:
    return OnnxBackend(checkpoint, precision) if backend == "onnx" else TorchBackend(checkpoint, device, precision)
