"""The early stages of an EfficientNet, judging a face patch by patch.

A whole network learns the few people in a small training set by sight. The early stages see less of a face at once,
so they must go by its texture, and their evidence stays where it was found.
"""

import math

import timm
import torch
from timm.layers import BatchNormAct2d
from timm.models import EfficientNet
from torch import Tensor, nn
from torch.nn import functional

from blinktrace.models.base import discounted
from blinktrace.models.flow import unexplained_change

_WIDTH = 512
_STILL, _MOVING = 0.35, 0.6  # spreads of `MotionNet`'s view: of noise alone, and of a talking face


class PatchNet(nn.Module):
    """0..1 pixels in. Out come the mean features and, last, a logit that a few suspect patches are enough to raise."""

    def __init__(self, name: str, stages: int, pretrained: bool) -> None:
        super().__init__()
        # TensorFlow's uneven padding costs a copy of every strided map.
        self.net = timm.create_model(name, pretrained=pretrained, num_classes=0, pad_type="", drop_path_rate=0.15)
        if not isinstance(self.net, EfficientNet):
            raise RuntimeError(f"{name} is not an EfficientNet, so it has no stages to keep")
        self.net.blocks = self.net.blocks[:stages]
        channels = [layer.out_channels for layer in self.net.blocks.modules() if isinstance(layer, nn.Conv2d)][-1]
        self.net.conv_head = nn.Conv2d(channels, _WIDTH, 1, bias=False)
        self.net.bn2 = BatchNormAct2d(_WIDTH, act_layer=nn.SiLU)
        self.net.to(memory_format=torch.channels_last)
        self.cam_layer = nn.Identity()
        self.patch_vote = nn.Linear(_WIDTH, 1)
        for parameter in self.patch_vote.parameters():
            nn.init.zeros_(parameter)
        self.width = _WIDTH + 1

    def forward(self, images: Tensor) -> Tensor:
        view = self._view(images).contiguous(memory_format=torch.channels_last)
        patches = self.cam_layer(self.net.forward_features(view)).flatten(2).mT  # type: ignore[operator]
        return torch.cat([patches.mean(1), self._pool(self.patch_vote(patches).float(), view)], -1)

    def _view(self, images: Tensor) -> Tensor:
        mean, contrast = _levels(images)
        return 0.7 * (images - mean) / contrast

    def _pool(self, logits: Tensor, view: Tensor) -> Tensor:
        return logits.logsumexp(1) - math.log(logits.shape[1])


class MotionNet(PatchNet):
    """Reads two consecutive faces, six channels, and sees only how they differ once motion and light are undone."""

    def _view(self, images: Tensor) -> Tensor:
        if self.training:  # flicker looks the same backwards
            images = torch.where(torch.rand_like(images[:, :1, :1, :1]) < 0.5, images, images.roll(3, 1))
        before, after = images.chunk(2, 1)
        _, contrast = _levels(before)
        change = 12 * unexplained_change(before / contrast, after / contrast)
        return (change + (change**2 + 1).sqrt()).log()  # asinh; torch's own takes nine times as long

    def _pool(self, logits: Tensor, view: Tensor) -> Tensor:
        """It learns that real faces move in fine detail, so it would suspect anyone who sits still."""
        if self.training:  # or it would learn to undo the discount
            return logits.mean(1)
        spread = _middle(view.mean(1, keepdim=True)).std((2, 3))
        return discounted(logits.mean(1), (_MOVING - spread) / (_MOVING - _STILL))


class OwnVote(nn.Module):
    """Picks a `PatchNet`'s logit from its output."""

    def forward(self, features: Tensor) -> Tensor:
        return features[..., -1:]


def _levels(images: Tensor) -> tuple[Tensor, Tensor]:
    """The colour and contrast of the face's middle. Dividing them out makes dim and washed-out video look ordinary."""
    spread, mean = torch.std_mean(_middle(images), (2, 3), keepdim=True)
    return mean, spread.mean(1, keepdim=True) + 0.04


def _middle(images: Tensor) -> Tensor:
    return functional.pad(images, (-(images.shape[-1] // 5),) * 4)
