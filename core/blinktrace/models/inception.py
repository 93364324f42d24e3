"""Inception-ResNet-v2 (Szegedy et al., 2017) fine-tuned on single faces, as in Mitra's Sentinel."""

from pydantic import PositiveInt
from torch import Tensor, nn

from blinktrace.models.backbone import Backbone
from blinktrace.models.base import FaceOptions, FrameDetector


class InceptionOptions(FaceOptions):
    size: PositiveInt = 299
    backbone: str = "inception_resnet_v2.tf_in1k"


class Inception(FrameDetector):
    name = "inception"
    options_type = InceptionOptions

    def __init__(self, options: InceptionOptions, pretrained: bool) -> None:
        super().__init__(options)
        self.backbone = Backbone(options.backbone, (options.size, options.size), pretrained)
        self.head = nn.Linear(self.backbone.width, 2)

    def embed(self, stream: str, images: Tensor) -> Tensor:
        return self.head(self.backbone(images))

    def cam_layer(self, stream: str) -> nn.Module:
        return self.backbone.cam_layer
