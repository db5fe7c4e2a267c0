"""A checkpoint's layers as an ONNX Runtime session, built in memory.

In int8, each token has a scale of its own, since one scale for a whole batch ruins LaBSE. Weights have
seven bits, since eight overflow the 16-bit sums of processors without VNNI.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from bitextkit.core.arrays import Array, Floats
from bitextkit.core.extras import neural
from bitextkit.vectors.checkpoint import Checkpoint

_CUDA = "CUDAExecutionProvider"
_FUSED = ("BiasGelu", "FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention")
_LOWEST_GELU = 0.17
_ZERO_POINT = np.full(1, 128, np.uint8)


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = neural("onnxruntime")
    runtime.disable_telemetry_events()
    return runtime


def has_gpu() -> bool:
    return _CUDA in _runtime().get_available_providers()


class _Graph:
    """Values are rows of tokens by features, except around attention."""

    def __init__(self, checkpoint: Checkpoint, int8: bool) -> None:
        self._checkpoint, self._int8, self.helper = checkpoint, int8, neural("onnx.helper")
        self.nodes: list[Any] = []
        self.constants: dict[str, Array] = {}

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"constant{len(self.constants)}")
            if not isinstance(value, str):
                self.constants[names[-1]] = value
        output, domain = f"value{len(self.nodes)}", "com.microsoft" if kind in _FUSED else ""
        self.nodes.append(self.helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _quantized(self, rows: str, lowest: float | None) -> tuple[str, str]:
        if lowest is None:
            rows_largest, lowest = self.node("ReduceMax", self.node("Abs", rows), axes=[1]), 1e-6
        else:
            rows_largest = self.node("ReduceMax", rows, axes=[1])
        scales = self.node(
            "Mul", self.node("Max", rows_largest, np.full(1, lowest, np.float32)), np.full(1, 1 / 127, np.float32)
        )
        flat = self.node("Reshape", scales, np.array([-1]))
        zeros = self.node("Expand", _ZERO_POINT, self.node("Shape", flat))
        return self.node("QuantizeLinear", rows, flat, zeros, axis=0), scales

    def products(self, rows: str, names: Sequence[str], lowest: float | None = None) -> list[str]:
        """Multiply by each layer's weights, without its bias. No value of `rows` is under -`lowest`."""
        matrices = [self._checkpoint.tensor(f"{name}.weight") for name in names]
        if not self._int8:
            return [self.node("MatMul", rows, matrix.T.copy()) for matrix in matrices]
        rounded, scales = self._quantized(rows, lowest)
        found = []
        for matrix in matrices:
            steps = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12) / 63
            matrix *= 1 / steps[:, None]
            weights = np.rint(matrix, out=matrix).astype(np.int8).T.copy()
            product = self.node("MatMulIntegerToFloat", rounded, weights, scales, steps, _ZERO_POINT)
            found.append(product)
        return found

    def _bias(self, name: str) -> Floats:
        return self._checkpoint.tensor(f"{name}.bias")

    def normalized(self, rows: str, name: str) -> str:
        parameters = self._checkpoint.tensor(f"{name}.LayerNorm.weight"), self._bias(f"{name}.LayerNorm")
        return self.node("LayerNormalization", rows, *parameters, epsilon=self._checkpoint.epsilon)

    def _output(self, rows: str, before: str, name: str, lowest: float | None = None) -> str:
        (product,) = self.products(rows, [f"{name}.dense"], lowest)
        # The fused SkipLayerNormalization is several times slower on a CPU.
        return self.normalized(self.node("Add", self.node("Add", product, self._bias(f"{name}.dense")), before), name)

    def layer(self, rows: str, number: int, first_only: bool) -> str:
        """With `first_only`, compute each sentence's first token alone."""
        name, width = f"encoder.layer.{number}", self._checkpoint.width
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        shape = self.node("Concat", self.node("Shape", "lengths"), np.array([-1, width]), axis=0)
        if first_only:
            firsts = self.node("Gather", self.node("Reshape", rows, shape), np.array(0), axis=1)
            rows, products = firsts, [*self.products(firsts, parts[:1]), *self.products(rows, parts[1:])]
        else:
            products = self.products(rows, parts)
        attended = self.node(
            "MultiHeadAttention", *(self.node("Reshape", product, shape) for product in products),
            np.concatenate(list(map(self._bias, parts))), "lengths", num_heads=self._checkpoint.heads,
        )  # fmt: skip
        rows = self._output(self.node("Reshape", attended, np.array([-1, width])), rows, f"{name}.attention.output")
        (wide,) = self.products(rows, [f"{name}.intermediate.dense"])
        activated = self.node("FastGelu" if self._int8 else "BiasGelu", wide, self._bias(f"{name}.intermediate.dense"))
        return self._output(activated, rows, f"{name}.output", _LOWEST_GELU)


class Session:
    """Runs on one thread, so that batches can run side by side and give the same on any number of threads."""

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int], first_only: bool, int8: bool, gpu: bool) -> None:
        """It gives the `layers` side by side, where 0 is the embeddings."""
        runtime, onnx, graph = _runtime(), neural("onnx"), _Graph(checkpoint, int8)
        with checkpoint.reading():
            states = [graph.normalized("rows", "embeddings")]
            for number in range(max(layers)):
                states.append(graph.layer(states[-1], number, first_only and number + 1 == max(layers)))
            output = graph.node("Concat", *(states[layer] for layer in layers), axis=1)
            # Large weights are handed over beside the model, which spares two copies and a limit of 2 GB.
            self._weights = {name: values for name, values in graph.constants.items() if values.ndim > 1}
            constants = [
                onnx.TensorProto(
                    name=name, dims=values.shape, data_type=graph.helper.np_dtype_to_tensor_dtype(values.dtype),
                    data_location=onnx.TensorProto.EXTERNAL, external_data=[{"key": "location", "value": name}],
                ) if name in self._weights else onnx.numpy_helper.from_array(values, name)
                for name, values in graph.constants.items()
            ]  # fmt: skip
            declare, kinds = graph.helper.make_tensor_value_info, onnx.TensorProto
            inputs = [
                declare("rows", kinds.FLOAT, ["tokens", checkpoint.width]),
                declare("lengths", kinds.INT32, ["batch"]),
            ]
            model = graph.helper.make_model(
                graph.helper.make_graph(
                    graph.nodes, "encoder", inputs, [declare(output, kinds.FLOAT, None)], constants
                ),
                opset_imports=[graph.helper.make_opsetid("", 17), graph.helper.make_opsetid("com.microsoft", 1)],
                ir_version=8,
            )
            options = runtime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = 1, 3
            options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
            values = list(map(runtime.OrtValue.ortvalue_from_numpy, self._weights.values()))
            options.add_external_initializers(list(self._weights), values)
            providers = [_CUDA] * gpu + ["CPUExecutionProvider"]
            self._session = runtime.InferenceSession(model.SerializeToString(), options, providers)

    def run(self, vectors: Floats, lengths: Array) -> Floats:
        """Both `vectors` and the result are sentences by tokens by features, padded beyond the `lengths`."""
        (found,) = self._session.run(None, {"rows": vectors.reshape(-1, vectors.shape[2]), "lengths": lengths})
        return found.reshape(len(vectors), -1, found.shape[1])
