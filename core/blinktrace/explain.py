"""Grad-CAM (Selvaraju et al., 2017): which parts of a crop pushed a window towards its score."""

import base64

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from blinktrace import clips, crops, jpeg
from blinktrace.models import Detector, fake_logit
from blinktrace.report import Overlay, Region
from blinktrace.scoring import Moment, device_of, features_of

_ENLARGE = {"eyes": 3, "face": 2}


def shown_moments(detector: Detector, moments: list[Moment]) -> dict[str, Moment]:
    """For each region, by the stream that read it, the moment nearest to a window's middle."""
    middle_s = moments[len(moments) // 2].time_s
    shown: dict[Region, tuple[str, Moment]] = {}
    for name, stream in detector.streams.items():
        for moment in (moment for moment in moments if name in moment.features and not stream.paired):
            _, best = shown.setdefault(stream.region, (name, moment))
            if abs(moment.time_s - middle_s) < abs(best.time_s - middle_s):
                shown[stream.region] = (name, moment)
    return dict(shown.values())


def overlays_of(detector: Detector, moments: list[Moment], *, towards_fake: bool) -> list[Overlay]:
    """One overlay for each region that the detector reads."""
    shown, overlays = shown_moments(detector, moments), []
    for name, heat in heat_maps(detector, moments, towards_fake=towards_fake).items():
        region = detector.streams[name].region
        image = _paint(crops.region_of(shown[name].face, region), heat, _ENLARGE[region])
        overlays.append(Overlay(time_s=round(shown[name].time_s, 2), region=region, image=image))
    return overlays


@torch.enable_grad()
def heat_maps(detector: Detector, moments: list[Moment], *, towards_fake: bool) -> dict[str, np.ndarray]:
    """0..1 over each shown frame, by the stream that read it. One backward pass through the classifier serves all."""
    shown, features = shown_moments(detector, moments), features_of(moments, detector)
    explained = [features[stream].requires_grad_() for stream in shown]
    logit = fake_logit(detector.classify(features))
    slopes = torch.autograd.grad(logit if towards_fake else -logit, explained) if shown else ()
    maps = {}
    for (stream, moment), slope in zip(shown.items(), slopes, strict=True):
        index = sum(stream in other.features and other.time_s < moment.time_s for other in moments)
        maps[stream] = _heat_map(detector, stream, moment.face, slope[0, index])
    return maps


def _heat_map(detector: Detector, stream: str, face: np.ndarray, slope: Tensor) -> np.ndarray:
    """`slope` is the gradient of the score with respect to this frame's features."""
    from pytorch_grad_cam import GradCAM  # slow to import, and screening a folder never needs it

    image = clips.pixels(detector.streams[stream], [face], [0]).to(slope.device)
    height, width = image.shape[-2:]

    def as_map(activations: Tensor) -> Tensor:
        if activations.ndim == 4:
            return activations
        rows = round((activations.shape[1] * height / width) ** 0.5 - 0.25)
        return activations[:, 1:].unflatten(1, (rows, -1)).permute(0, 3, 1, 2)

    layer = detector.cam_layer(stream)
    # The graph starts at the explained layer, so the backward pass crosses only what follows it.
    with (
        layer.register_forward_hook(lambda _, __, output: output.detach().requires_grad_()),
        GradCAM(_Encoder(detector, stream), [layer], as_map) as cam,
    ):
        return cam(image, [lambda features: (features * slope).sum()])[0]


def data_url(rgb: np.ndarray) -> str:
    encoded = jpeg.encode(rgb, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()


class _Encoder(nn.Module):
    def __init__(self, detector: Detector, stream: str) -> None:
        super().__init__()
        # Its method and not the module: grad-cam would walk all its layers twice, which costs more than the map.
        self._embed, self._stream = detector.embed, stream
        self.device_marker = nn.Parameter(torch.empty(0, device=device_of(detector)))

    def forward(self, image: Tensor) -> Tensor:
        return self._embed(self._stream, image)


def _paint(crop: np.ndarray, heat: np.ndarray, enlarge: int) -> str:
    """Cold parts stay untinted, so the face can still be seen. The colours also rise in lightness."""
    crop = cv2.resize(crop, None, fx=enlarge, fy=enlarge, interpolation=cv2.INTER_CUBIC)
    heat = cv2.resize(cv2.GaussianBlur(heat, (0, 0), 3), crop.shape[1::-1]).clip(0, 1)
    colours = cv2.applyColorMap((60 + 180 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)
    opacity = 0.62 * np.sqrt(heat)
    return data_url(cv2.blendLinear(cv2.cvtColor(colours, cv2.COLOR_BGR2RGB), crop, opacity, 1 - opacity))
