"""Dense optical flow (Lucas and Kanade, 1981), coarse to fine. In torch, so that attacks can cross it."""

import torch
from torch import Tensor
from torch.nn import functional

_LEVELS = (14, 28, 56)  # sides, in pixels
_PATCH = 7
_DAMPING = 0.002  # keeps flat patches still
_DARK = 0.15  # keeps ratios steady in shadow
_BAND = 15  # rows


def unexplained_change(before: Tensor, after: Tensor) -> Tensor:
    """`after`, moved back onto `before` and lit like it, less `before`.

    Both are square, (N, C, side, side), with black at zero and about unit contrast. Exposure and white balance change
    the whole picture, and a flickering lamp changes whole rows. Left in, either reads as the flicker of a face swap.
    """
    before, after = before + _DARK, after + _DARK
    after = after / (after / before).flatten(2).median(2).values[..., None, None]  # or the flow would try to explain it
    flow = _flow(before.mean(1, keepdim=True), after.mean(1, keepdim=True))
    after = _warped(after, functional.interpolate(flow, after.shape[-1], mode="bilinear"), "bicubic")
    row_gains = (after / before).median(3, keepdim=True).values
    return after / functional.avg_pool2d(row_gains, (_BAND, 1), 1, (_BAND // 2, 0), count_include_pad=False) - before


def _flow(before: Tensor, after: Tensor) -> Tensor:
    """(N, 2, h, w), where the picture is 2 wide."""
    flow = before.new_zeros(len(before), 2, 1, 1)
    for side in _LEVELS:
        first, second = (functional.adaptive_avg_pool2d(grey, side) for grey in (before, after))
        flow = functional.interpolate(flow, side, mode="bilinear")
        down, across = torch.gradient(first, dim=(2, 3))
        xx, xy, yy = _blurred(torch.cat([across**2, across * down, down**2], 1), _PATCH).chunk(3, 1)
        xx, yy = xx + _DAMPING, yy + _DAMPING
        for _ in range(2):
            error = first - _warped(second, flow, "bilinear")
            x, y = _blurred(torch.cat([across, down], 1) * error, _PATCH).chunk(2, 1)
            step_px = torch.cat([yy * x - xy * y, xx * y - xy * x], 1) / (xx * yy - xy**2)
            flow = _blurred(flow + step_px.clamp(-1, 1) * 2 / side, 3)
    return flow


def _warped(images: Tensor, flow: Tensor, mode: str) -> Tensor:
    side = images.shape[-1]
    centres = torch.linspace(1 / side - 1, 1 - 1 / side, side, device=images.device)
    grid = torch.stack(torch.meshgrid(centres, centres, indexing="xy")) + flow
    return functional.grid_sample(images, grid.permute(0, 2, 3, 1), mode, "border", align_corners=False)


def _blurred(maps: Tensor, width: int) -> Tensor:
    """A box filter, as two products with a band matrix: many times quicker than pooling."""
    places = torch.arange(maps.shape[-1], device=maps.device)
    band = functional.normalize(((places[:, None] - places).abs() <= width // 2).float(), p=1)
    with torch.autocast("cuda", enabled=False):
        return band @ maps @ band.T
