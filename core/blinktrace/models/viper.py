"""VIPER (Singh): a frozen foundation model's view of a face, beside its drift from an anchor of the first frames."""

from typing import Any

import timm
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from blinktrace.models import drift
from blinktrace.models.backbone import Backbone
from blinktrace.models.base import Batch, FaceDetector, FaceOptions, Output

_DINOV2 = "vit_small_patch14_dinov2.lvd142m"


class ViperOptions(FaceOptions):
    """DINOv2 stands in for the author's CLIP ViT-L/14 (`vit_large_patch14_clip_quickgelu_224.openai`) and ArcFace."""

    backbone: str = _DINOV2
    identity: str = _DINOV2  # where it is also the backbone, one pass serves both
    identity_size: PositiveInt | None = None  # by default `size`


class Viper(FaceDetector):
    name = "viper"
    options_type = ViperOptions

    def __init__(self, options: ViperOptions, pretrained: bool) -> None:
        super().__init__(options)
        self._identity_size = options.identity_size or options.size
        shared = (options.identity, self._identity_size) == (options.backbone, options.size)
        self.backbone = _encoder(options.backbone, options.size, pretrained)
        self.identity = None if shared else _encoder(options.identity, self._identity_size, pretrained)
        self.spectrum = drift.Spectrum(options.size)
        self._widths = [self.backbone.width, (self.identity or self.backbone).width, drift.BANDS]

        fused = self.backbone.width + drift.WIDTH
        self.head = nn.Sequential(nn.BatchNorm1d(fused, affine=False))  # features and drifts differ in scale
        for wide, narrow, dropout in ((fused, 512, 0.4), (512, 128, 0.2)):
            self.head.extend([nn.Linear(wide, narrow), nn.BatchNorm1d(narrow), nn.ReLU(), nn.Dropout(dropout)])
        self.head.append(nn.Linear(128, 1))

    def embed(self, stream: str, images: Tensor) -> Tensor:
        """(N, views, features): the face, and outside training its mirror image too."""
        # The face as it is comes first, because Grad-CAM draws the first image of a batch.
        views = images if self.training else torch.cat([images, images.flip(-1)])
        visual = identity = self.backbone(views)
        if self.identity:
            identity = self.identity(functional.interpolate(views, self._identity_size, mode="bilinear"))
        features = torch.cat([visual, identity, self.spectrum(views)], 1)
        return features.unflatten(0, (-1, len(images))).transpose(0, 1)

    def classify(self, features: Batch) -> Output:
        views = features["face"].shape[2]
        visual, identities, spectra = features["face"].transpose(1, 2).flatten(0, 1).split(self._widths, -1)
        landmarks = features["landmarks"].repeat_interleave(views, 0)
        branches = {"visual": visual.mean(1)} | drift.drift(identities, spectra, landmarks)  # (B * views, width)
        logit = self.head(torch.cat(list(branches.values()), 1)).unflatten(0, (-1, views)).mean(1)
        # With the real logit fixed at zero, cross-entropy on the two is binary cross-entropy on the one.
        return {
            "logits": functional.pad(logit, (1, 0)),
            "branches": {name: values.unflatten(0, (-1, views)).mean(1) for name, values in branches.items()},
        }

    def cam_layer(self, stream: str) -> nn.Module:
        return self.backbone.cam_layer


def _encoder(name: str, size: int, pretrained: bool) -> Backbone:
    encoder = Backbone(name, (size, size), pretrained)
    if "_clip_" in name and "_ft_" not in name:
        # CLIP's embedding lies past its projection, which timm counts as a classifier and so `Backbone` drops.
        config: Any = encoder.net.pretrained_cfg
        projection = nn.Linear(encoder.width, config["num_classes"])
        encoder.net.head = timm.create_model(name, pretrained=True).head if pretrained else projection
        encoder.width = projection.out_features
    return encoder
