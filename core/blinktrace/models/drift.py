"""VIPER's three signals: how far a face's identity, texture and way of moving stray from its first frames."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from blinktrace import crops

ANCHOR_FRAMES = 8
BANDS = 16
WIDTH = 16  # five statistics of each signal, and the anchor's own spread

# Points of the face mesh. Each part takes both sides of the face, so a mirrored clip moves as the original does.
_PARTS = {
    "brows": [70, 63, 105, 66, 107, 336, 296, 334, 293, 300],
    "upper lids": crops.EYES[:, 1:3].ravel().tolist(),
    "cheeks": [50, 101, 205, 280, 330, 425],
    "upper lip": [0, 13, 37, 82, 267, 312],
    "mouth corners": [61, 291],
    "lower lip": [14, 17, 84, 87, 314, 317],
    "chin": [152, 175, 148, 176, 377, 400],
}
_JITTER_PX = 0.1  # a part that moves less than this is coupled with nothing
_SMALL_DRIFT = 1e-3


class Spectrum(nn.Module):
    """(N, 3, size, size) pixels to (N, BANDS): the share of the DCT's magnitude in each ring of frequencies."""

    basis: Tensor
    bands: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        index = torch.arange(size, dtype=torch.float32)
        basis = torch.cos(math.pi / size * index[:, None] * (index + 0.5)) * math.sqrt(2 / size)
        basis[0] /= math.sqrt(2)
        bands = (torch.hypot(index[:, None], index) * BANDS / size).long().clamp_max(BANDS - 1)
        self.register_buffer("basis", basis, persistent=False)
        self.register_buffer("bands", bands.flatten(), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        # Half precision would round the faint high frequencies away.
        with torch.autocast(images.device.type, enabled=False):
            grey = images.mean(1)
            magnitudes = (self.basis @ (grey - grey.mean((1, 2), keepdim=True)) @ self.basis.T).abs()
            rings = grey.new_full((len(grey), BANDS), 1e-3).index_add(1, self.bands, magnitudes.flatten(1))
            return rings / rings.sum(1, keepdim=True)


def drift(identities: Tensor, spectra: Tensor, landmarks: Tensor) -> dict[str, Tensor]:
    """By signal, (B, 6), (B, 5) and (B, 5) values. Each input is (B, frames, ...)."""
    with torch.autocast(spectra.device.type, enabled=False):
        identity = identity_drift(identities.float())
        statistics = {
            "identity": torch.cat([_summary(identity), identity[:, :ANCHOR_FRAMES].mean(1, keepdim=True)], 1),
            "texture": _summary(texture_drift(spectra)),
            "coupling": _summary(coupling_drift(landmarks)),
        }
    # Drifts span orders of magnitude.
    return {name: torch.log1p(values.clamp_min(0) / _SMALL_DRIFT) for name, values in statistics.items()}


def identity_drift(identities: Tensor) -> Tensor:
    """Each frame's cosine distance from the anchor, (B, frames)."""
    units = functional.normalize(identities, dim=-1)
    return 1 - functional.cosine_similarity(units, _anchor(units), dim=-1)


def texture_drift(spectra: Tensor) -> Tensor:
    """The KL divergence of each frame's spectrum from the anchor's, (B, frames)."""
    return (spectra * (spectra / _anchor(spectra)).log()).sum(-1)


def coupling_drift(landmarks: Tensor) -> Tensor:
    """How the correlations between the parts' vertical motions differ from the anchor's, in each span as long as it."""
    if landmarks.shape[1] <= ANCHOR_FRAMES:
        return landmarks.new_zeros(len(landmarks), 1)
    heights = torch.stack([landmarks[:, :, points, 1].mean(-1) for points in _PARTS.values()], -1)
    motions = heights.diff(dim=1).unfold(1, ANCHOR_FRAMES - 1, 1)  # (B, spans, parts, steps)
    motions = motions - motions.mean(-1, keepdim=True)
    motions = motions / (motions.square().mean(-1, keepdim=True) + _JITTER_PX**2).sqrt()
    correlations = motions @ motions.mT / motions.shape[-1]
    return (correlations[:, 1:] - correlations[:, :1]).abs().mean((-2, -1))


def _anchor(values: Tensor) -> Tensor:
    return values[:, :ANCHOR_FRAMES].mean(1, keepdim=True)


def _summary(series: Tensor) -> Tensor:
    """Mean, spread, peak, the second half's mean, and the mean jump between frames."""
    late, jumps = series[:, series.shape[1] // 2 :], series.diff(dim=1, prepend=series[:, :1]).abs()
    return torch.stack([series.mean(1), series.std(1, correction=0), series.amax(1), late.mean(1), jumps.mean(1)], 1)
