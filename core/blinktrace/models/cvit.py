"""CViT: a VGG-like network whose whole last map is one patch for a transformer (Wodajo and Atnafu, 2021)."""

from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.models.vision_transformer import Block
from torch import Tensor, nn
from torchvision.transforms import Normalize

from blinktrace.models.base import FaceOptions, FrameDetector

_CONVOLUTIONS = (3, 3, 3, 4, 4)  # in each stage; a stage doubles the channels and halves the map
_SHRINK = 2 ** len(_CONVOLUTIONS)
_HEADS = 8


class CvitOptions(FaceOptions):
    size: Annotated[int, Field(ge=_SHRINK)] = 224
    faces: PositiveInt = 30
    channels: PositiveInt = 32  # of the first stage
    width: Annotated[int, Field(gt=0, multiple_of=_HEADS)] = 1024
    depth: PositiveInt = 6


class Cvit(FrameDetector):
    name = "cvit"
    options_type = CvitOptions

    def __init__(self, options: CvitOptions, pretrained: bool) -> None:
        """It has no pretrained part."""
        super().__init__(options)
        self.normalise = Normalize(IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        self.convolutions = nn.Sequential()
        channels = 3
        for stage, count in enumerate(_CONVOLUTIONS):
            for out in [options.channels * 2**stage] * count:
                # Batch norm cancels a bias, which would only wander under Adam and outrun the running means.
                convolution = nn.Conv2d(channels, out, 3, padding=1, bias=False)
                self.convolutions.extend([convolution, nn.BatchNorm2d(out), nn.ReLU()])
                channels = out
            self.convolutions.append(nn.MaxPool2d(2))

        width = options.width
        self.patch = nn.Linear(channels * (options.size // _SHRINK) ** 2, width)
        self.class_token = nn.Parameter(0.02 * torch.randn(width))
        self.positions = nn.Parameter(0.02 * torch.randn(2, width))
        self.transformer = nn.Sequential(*(Block(width, _HEADS, mlp_ratio=2) for _ in range(options.depth)))
        self.head = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2))

    def embed(self, stream: str, images: Tensor) -> Tensor:
        maps = self.convolutions(self.normalise(images))  # (N, 512, 7, 7)
        patch = self.patch(maps.flatten(1))  # (N, 1024)
        tokens = torch.stack([self.class_token.expand_as(patch), patch], 1) + self.positions
        return self.head(self.transformer(tokens)[:, 0])

    def cam_layer(self, stream: str) -> nn.Module:
        return self.convolutions
