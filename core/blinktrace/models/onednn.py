"""Sends a detector's large matrix products through oneDNN, on the CPU.

Left alone, torch gives them to MKL, which does not use the widest vectors of AMD's processors.
"""

from functools import partial

import torch
from timm.layers import Attention, Mlp
from torch import Tensor, nn

_POINTWISE = ("conv_pw", "conv_pwl")  # in timm's EfficientNets


def prefer_onednn(model: nn.Module) -> None:
    if not torch.backends.mkldnn.is_available():
        return
    for block in model.modules():
        for name, layer in block.named_children():
            if name in _POINTWISE and isinstance(layer, nn.Conv2d) and _mixes_channels_only(layer):
                layer.forward = partial(_on_maps, layer)  # type: ignore[method-assign]
            elif isinstance(block, Attention | Mlp) and isinstance(layer, nn.Linear):
                layer.forward = partial(_on_tokens, layer)  # type: ignore[method-assign]


def _mixes_channels_only(layer: nn.Conv2d) -> bool:
    return layer.kernel_size == layer.stride == (1, 1) and layer.groups == 1


def _on_maps(layer: nn.Conv2d | nn.Linear, maps: Tensor) -> Tensor:
    weight = layer.weight.view(*layer.weight.shape[:2], 1, 1)
    return torch.mkldnn_convolution(maps, weight, layer.bias, (0, 0), (1, 1), (1, 1), 1)


def _on_tokens(layer: nn.Linear, tokens: Tensor) -> Tensor:
    maps = tokens.reshape(1, 1, -1, layer.in_features).permute(0, 3, 1, 2)
    return _on_maps(layer, maps).permute(0, 2, 3, 1).reshape(*tokens.shape[:-1], -1)
