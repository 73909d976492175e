"""Linear layers in 8-bit integers, multiplied by ONNX Runtime.

Each token has a scale of its own, and integer sums are exact, so a token's output does not depend
on the rest of the batch.
"""

import copy

import numpy as np
import torch
from torch import Tensor, nn

# Processors without VNNI add pairs of products in 16 bits, which larger weights would overflow.
WEIGHT_LIMIT = 64

_GRAPH = """
<ir_version: 10, opset_import: ["" : 20, "com.microsoft" : 1]>
linear (float[T, I] x) => (float[T, O] y)
<float one = {1}, float tiny = {1e-20}, float unit = {0.007874015748}, uint8 middle = {128},
 int64[1] across = {1}>
{
    size = Abs(x)
    largest = ReduceMax(size, across)
    positive = Max(largest, tiny)
    step = Mul(positive, unit)
    steps = Div(x, step)
    rounded = QuantizeLinear(steps, one, middle)
    product = com.microsoft.MatMulIntegerToFloat(rounded, weight, one, weight_step, middle)
    scaled = Mul(product, step)
    y = Add(scaled, bias)
}
"""


def round_rows(matrix: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Integers within ±limit and a step for each row, whose product is nearly the matrix."""
    step = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / limit
    return (matrix / step).round().to(torch.int8), step


class Int8Linear(nn.Module):
    """Stands in for a trained `nn.Linear` on (T, I) inputs, on a CPU."""

    def __init__(self, linear: nn.Linear) -> None:
        # Imported here because spaCy imports our components into every pipeline that it creates.
        import onnx.parser
        import onnxruntime

        super().__init__()
        weight, step = round_rows(linear.weight.detach(), WEIGHT_LIMIT)
        tensors = {"weight": weight.T, "weight_step": step[:, 0], "bias": linear.bias.detach()}
        model = onnx.parser.parse_model(_GRAPH)
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(np.ascontiguousarray(tensor), name)
            for name, tensor in tensors.items()
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread pool would not survive a fork
        options.enable_cpu_mem_arena = False  # each layer would keep its largest batch's memory
        options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self.session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.from_numpy(self.session.run(None, {"x": inputs.contiguous().numpy()})[0])


class HeavyLinear(nn.Linear):
    """A linear layer that is worth running in integers."""


def with_int8_layers(network: nn.Module) -> nn.Module:
    """A copy for prediction. It shares all other weights with the original."""
    heavy = (module for module in network.modules() if isinstance(module, HeavyLinear))
    replacements: dict[int, object] = {id(module): Int8Linear(module) for module in heavy}
    replacements |= {id(tensor): tensor for tensor in (*network.parameters(), *network.buffers())}
    return copy.deepcopy(network, replacements).eval()
