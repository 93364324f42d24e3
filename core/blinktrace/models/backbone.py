"""A timm network as an encoder of single frames."""

from typing import Any

import timm
import torch
from timm.models import VisionTransformer
from torch import Tensor, nn


class Backbone(nn.Module):
    """0..1 pixels in, pooled features out. Normalising happens here, so attacks work in pixel space."""

    mean: Tensor
    std: Tensor

    def __init__(self, name: str, size: tuple[int, int], pretrained: bool, blocks: int | None = None) -> None:
        super().__init__()
        options: dict[str, Any] = {}
        if name.startswith("vit_"):
            options = {"img_size": size}
        elif name.startswith("tf_"):
            options = {"pad_type": ""}  # TensorFlow's uneven padding costs a copy of every strided map
        self.net = timm.create_model(name, pretrained=pretrained, num_classes=0, **options)
        if blocks and isinstance(self.net, VisionTransformer):
            self.net.blocks = self.net.blocks[:blocks]
        self.net.to(memory_format=torch.channels_last)
        self.width: int = self.net.head_hidden_size  # type: ignore[assignment]
        self.last_map = nn.Identity()
        config = timm.data.resolve_model_data_config(self.net)
        self.register_buffer("mean", torch.tensor(config["mean"]).view(3, 1, 1))
        self.register_buffer("std", torch.tensor(config["std"]).view(3, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        images = ((images - self.mean) / self.std).contiguous(memory_format=torch.channels_last)
        return self.net.forward_head(self.last_map(self.net.forward_features(images)))  # type: ignore[operator]

    @property
    def last_block(self) -> nn.Module | None:
        return self.net.blocks[-1] if isinstance(self.net, VisionTransformer) else None

    @property
    def cam_layer(self) -> nn.Module:
        # Only the class token is read from a ViT, so past the last attention the patches have no gradient.
        return self.last_block.get_submodule("norm1") if self.last_block else self.last_map
