"""A checkpoint's layers as an ONNX Runtime session, built in memory.

In int8, each token has a scale of its own, since one scale for a whole batch ruins LaBSE. Weights have
seven bits, since eight overflow the 16-bit sums of processors without VNNI.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array, Floats
from bitextkit.core.errors import neural
from bitextkit.vectors.checkpoint import Checkpoint

_FUSED_DOMAIN = "com.microsoft"
_FUSED = ("BiasGelu", "FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention")
_OPSETS = {"": 17, _FUSED_DOMAIN: 1}
_IR_VERSION = 8
_LOG_ERRORS_ONLY = 3
_LARGEST_ACTIVATION = 127
_LARGEST_WEIGHT = 63
_ZERO_POINT = np.full(1, 128, np.uint8)
_GELU_DEPTH = 0.17  # How far below zero GELU goes.


def onnx_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = neural("onnxruntime")
    runtime.disable_telemetry_events()
    return runtime


class _Graph:
    """Methods take and return the names of values, which are rows of tokens by features, except around attention.

    The inputs are "rows", the embeddings of a padded batch, and "lengths".
    """

    def __init__(self, checkpoint: Checkpoint, int8: bool) -> None:
        self._checkpoint = checkpoint
        self._int8 = int8
        self._onnx = neural("onnx")
        self._nodes: list[Any] = []
        self._constants: dict[str, Array] = {}

    def _constant(self, values: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = values
        return name

    def node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        domain = _FUSED_DOMAIN if operator in _FUSED else ""
        self._nodes.append(self._onnx.helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _quantized(self, rows: str, depth: float | None) -> tuple[str, str]:
        """Return the rows in eight bits, and each one's scale."""
        magnitudes = self.node("Abs", rows) if depth is None else rows
        least_range = np.full(1, depth or 1e-6, np.float32)
        ranges = self.node("Max", self.node("ReduceMax", magnitudes, axes=[1]), least_range)
        scales = self.node("Mul", ranges, np.full(1, 1 / _LARGEST_ACTIVATION, np.float32))
        flat_scales = self.node("Reshape", scales, np.array([-1]))
        zero_points = self.node("Expand", _ZERO_POINT, self.node("Shape", flat_scales))
        return self.node("QuantizeLinear", rows, flat_scales, zero_points, axis=0), scales

    def _products(self, rows: str, names: Sequence[str], depth: float | None = None) -> list[str]:
        """Multiply by each layer's weights, without its bias. No value of `rows` is under -`depth`."""
        matrices = [self._checkpoint.tensor(f"{name}.weight") for name in names]
        if not self._int8:
            return [self.node("MatMul", rows, matrix.T.copy()) for matrix in matrices]
        quantized, scales = self._quantized(rows, depth)
        products = []
        for matrix in matrices:
            magnitudes = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
            weight_scales = np.maximum(magnitudes, 1e-12) / _LARGEST_WEIGHT
            matrix *= 1 / weight_scales[:, None]
            weights = np.rint(matrix, out=matrix).astype(np.int8).T.copy()
            products.append(self.node("MatMulIntegerToFloat", quantized, weights, scales, weight_scales, _ZERO_POINT))
        return products

    def _bias(self, name: str) -> Floats:
        return self._checkpoint.tensor(f"{name}.bias")

    def layer_norm(self, rows: str, name: str) -> str:
        gain = self._checkpoint.tensor(f"{name}.LayerNorm.weight")
        bias = self._bias(f"{name}.LayerNorm")
        return self.node("LayerNormalization", rows, gain, bias, epsilon=self._checkpoint.epsilon)

    def _sublayer_output(self, rows: str, residual: str, name: str, depth: float | None = None) -> str:
        (product,) = self._products(rows, [f"{name}.dense"], depth)
        dense = self.node("Add", product, self._bias(f"{name}.dense"))
        # The fused SkipLayerNormalization is several times slower on a CPU.
        return self.layer_norm(self.node("Add", dense, residual), name)

    def _attention(self, rows: str, name: str, first_only: bool) -> str:
        width = self._checkpoint.width
        query, key, value = (f"{name}.self.{part}" for part in ("query", "key", "value"))
        by_sentence = self.node("Concat", self.node("Shape", "lengths"), np.array([-1, width]), axis=0)
        if first_only:
            queried = self.node("Gather", self.node("Reshape", rows, by_sentence), np.array(0), axis=1)
            products = [*self._products(queried, [query]), *self._products(rows, [key, value])]
        else:
            queried = rows
            products = self._products(rows, [query, key, value])
        batched = [self.node("Reshape", product, by_sentence) for product in products]
        biases = np.concatenate([self._bias(query), self._bias(key), self._bias(value)])
        attended = self.node("MultiHeadAttention", *batched, biases, "lengths", num_heads=self._checkpoint.heads)
        return self._sublayer_output(self.node("Reshape", attended, np.array([-1, width])), queried, f"{name}.output")

    def layer(self, rows: str, number: int, first_only: bool) -> str:
        """With `first_only`, compute each sentence's first token alone."""
        name = f"encoder.layer.{number}"
        rows = self._attention(rows, f"{name}.attention", first_only)
        (wide,) = self._products(rows, [f"{name}.intermediate.dense"])
        activated = self.node("FastGelu" if self._int8 else "BiasGelu", wide, self._bias(f"{name}.intermediate.dense"))
        return self._sublayer_output(activated, rows, f"{name}.output", _GELU_DEPTH)

    @property
    def matrices(self) -> dict[str, Array]:
        """These are handed over beside the model, which spares two copies and a limit of 2 GB."""
        return {name: values for name, values in self._constants.items() if values.ndim > 1}

    def _initializer(self, name: str, values: Array) -> Any:
        if values.ndim <= 1:
            return self._onnx.numpy_helper.from_array(values, name)
        return self._onnx.TensorProto(
            name=name,
            dims=values.shape,
            data_type=self._onnx.helper.np_dtype_to_tensor_dtype(values.dtype),
            data_location=self._onnx.TensorProto.EXTERNAL,
            external_data=[{"key": "location", "value": name}],
        )

    def serialized(self, output: str) -> bytes:
        """Return the model, without its `matrices`."""
        helper = self._onnx.helper
        types = self._onnx.TensorProto
        inputs = [
            helper.make_tensor_value_info("rows", types.FLOAT, ["tokens", self._checkpoint.width]),
            helper.make_tensor_value_info("lengths", types.INT32, ["batch"]),
        ]
        outputs = [helper.make_tensor_value_info(output, types.FLOAT, None)]
        initializers = [self._initializer(name, values) for name, values in self._constants.items()]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, initializers)
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()


class Session:
    """Runs on one thread, so that batches can run side by side and give the same on any number of threads."""

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int], *, first_only: bool, int8: bool) -> None:
        """It gives the `layers` side by side, where 0 is the embeddings; with `first_only`, of the first tokens."""
        runtime = onnx_runtime()
        graph = _Graph(checkpoint, int8)
        with checkpoint.reading():
            states = [graph.layer_norm("rows", "embeddings")]
            for number in range(max(layers)):
                is_last = number + 1 == max(layers)
                states.append(graph.layer(states[-1], number, first_only and is_last))
            output = graph.node("Concat", *(states[layer] for layer in layers), axis=1)

            options = runtime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = _LOG_ERRORS_ONLY
            options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
            self._matrices = graph.matrices  # The session reads their memory.
            values = list(map(runtime.OrtValue.ortvalue_from_numpy, self._matrices.values()))
            options.add_external_initializers(list(self._matrices), values)
            self._session = runtime.InferenceSession(graph.serialized(output), options, ["CPUExecutionProvider"])

    def run(self, vectors: Floats, lengths: Array) -> Floats:
        """Both `vectors` and the result are sentences by tokens by features, padded beyond the `lengths`."""
        sentences, _, width = vectors.shape
        (states,) = self._session.run(None, {"rows": vectors.reshape(-1, width), "lengths": lengths})
        return states.reshape(sentences, -1, states.shape[1])
