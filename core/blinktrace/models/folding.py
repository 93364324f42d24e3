"""Folds batch normalisation into the convolution before it, for a detector that will not be trained again."""

from itertools import pairwise

import torch
from timm.layers import BatchNormAct2d
from timm.models import EfficientNet
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def fold_batch_norm(model: nn.Module) -> None:
    # Only in EfficientNets, whose layers are known to run in the order in which they are listed.
    for parent in [part for net in model.modules() if isinstance(net, EfficientNet) for part in net.modules()]:
        for (conv_name, conv), (norm_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, BatchNormAct2d):
                fused = fuse_conv_bn_eval(conv, norm).to(memory_format=torch.channels_last)
                setattr(parent, conv_name, fused)
                setattr(parent, norm_name, norm.act)
