"""Network weights as safetensors, whole or with matrices rounded to small integers."""

from safetensors.torch import load, save
from torch import Tensor, nn

from spacy_ddi.networks.int8 import WEIGHT_LIMIT, HeavyLinear, round_rows

_SCALE = ":scale"
_SMALL = 20_000  # matrices with fewer values are not worth rounding


def dump_weights(network: nn.Module, *, compact: bool = False) -> bytes:
    tensors = {}
    for name, tensor in network.state_dict().items():
        tensors[name] = tensor.cpu().contiguous()
        if compact and tensor.dim() == 2 and tensor.numel() > _SMALL:
            heavy = isinstance(network.get_submodule(name.rpartition(".")[0]), HeavyLinear)
            limit = WEIGHT_LIMIT if heavy else 127  # the fast path then rounds nothing further
            tensors[name], tensors[name + _SCALE] = round_rows(tensors[name], limit)
    return save(tensors)


def load_weights(data: bytes) -> dict[str, Tensor]:
    tensors = load(data)
    return {
        name: tensor * tensors[name + _SCALE] if name + _SCALE in tensors else tensor
        for name, tensor in tensors.items()
        if not name.endswith(_SCALE)
    }
