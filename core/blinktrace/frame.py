"""One picture of a video, from which any region can be cut without converting the rest."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import av
import cv2
import numpy as np

from blinktrace.colour import Colour

_PLANAR = {f"yuv{layout}p{depth}" for layout in (420, 422, 444, "j420", "j422", "j444") for depth in ("", "10le")}
_FULL_RANGE = 2
_colour = lru_cache(Colour)


def scaling(x: float, y: float) -> np.ndarray:
    return np.diag([x, y, 1.0])


def shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


@dataclass(frozen=True)
class Frame:
    """Coordinates are those of the picture as a player shows it, with (0, 0) at its top left corner."""

    time_s: float
    stored: av.VideoFrame
    pixel_aspect: float = 1.0
    quarter_turns: int = 0  # counter-clockwise, from stored to shown
    flipped: bool = False  # top to bottom, before it is turned

    @classmethod
    def from_rgb(cls, rgb: np.ndarray) -> "Frame":
        return cls(0.0, av.VideoFrame.from_ndarray(rgb, format="rgb24"))

    @property
    def size(self) -> tuple[int, int]:
        width, height = round(self.stored.width * self.pixel_aspect), self.stored.height
        return (height, width) if self.quarter_turns % 2 else (width, height)

    def cut(self, to_frame: np.ndarray, side: int, *, fine: bool = False) -> np.ndarray:
        """A `side` x `side` RGB image, whose points `to_frame` (3x3) maps into this frame.

        Beyond the frame its edge is repeated. `fine` keeps detail that only the classifier needs.
        """
        planes, colour = self._planes
        to_unit = self._shown_to_unit @ to_frame
        luma = cv2.INTER_CUBIC if fine else cv2.INTER_LINEAR
        warped = [
            _warp(plane, to_unit, (side, side), cv2.INTER_LINEAR if i else luma, antialias=fine and not i)
            for i, plane in enumerate(planes)
        ]
        return colour.to_rgb(cv2.merge(warped))

    def cut_grey(self, to_frame: np.ndarray, width: int, height: int) -> np.ndarray:
        """Like `cut`, but only the luma, in 8 bits and with its levels as stored."""
        planes, colour = self._planes
        luma = _warp(planes[0], self._shown_to_unit @ to_frame, (width, height), cv2.INTER_LINEAR, antialias=True)
        return (luma >> colour.bits - 8).astype(np.uint8)

    @cached_property
    def _shown_to_unit(self) -> np.ndarray:
        turn_back = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1.0]])
        width, height = self.size
        unturned = np.linalg.matrix_power(turn_back, self.quarter_turns) @ scaling(1 / width, 1 / height)
        return shift(0, 1) @ scaling(1, -1) @ unturned if self.flipped else unturned

    @cached_property
    def _planes(self) -> tuple[list[np.ndarray], Colour]:
        frame = self.stored
        if frame.format.is_rgb or frame.format.has_palette or frame.format.name.startswith("gray"):
            frame = frame.reformat(format="yuvj444p", dst_colorspace="ITU601", dst_color_range="JPEG")
        elif frame.format.name not in _PLANAR:
            frame = frame.reformat(format="yuv444p")
        bits = frame.format.components[0].bits
        dtype = np.uint8 if bits == 8 else np.uint16
        planes = [
            np.frombuffer(plane, dtype).reshape(plane.height, -1)[:, : plane.width]  # type: ignore[call-overload]
            for plane in frame.planes
        ]
        full_range = frame.color_range == _FULL_RANGE or "yuvj" in frame.format.name
        return planes, _colour(int(frame.colorspace), int(frame.color_trc), full_range, bits)


def _warp(
    plane: np.ndarray, to_unit: np.ndarray, size: tuple[int, int], interpolation: int, *, antialias: bool
) -> np.ndarray:
    to_plane, (width, height) = scaling(*plane.shape[::-1]) @ to_unit, size
    # A warp only samples, so a large region is averaged down first: aliasing would reveal the resolution.
    step = np.maximum(np.hypot(to_plane[:2, 0], to_plane[:2, 1]), 1)
    if not antialias:
        step = np.floor(step)  # whole factors are several times faster
    if step.max() > 1.05:
        corners = to_plane[:2] @ np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
        extent = np.array(plane.shape[::-1])
        low = np.clip(corners.min(1) - 2 * step, 0, extent - 1).astype(int)
        span = np.clip(corners.max(1) + 2 * step, low + 1, extent).astype(int) - low
        small = np.maximum(span // step, 1).astype(int)
        span = np.minimum(span, np.rint(small * step).astype(int))
        region = plane[low[1] : low[1] + span[1], low[0] : low[0] + span[0]]
        plane = cv2.resize(region, small.tolist(), interpolation=cv2.INTER_AREA)
        to_plane = scaling(*(small / span)) @ shift(*-low) @ to_plane
    between_centres = shift(-0.5, -0.5) @ to_plane @ shift(0.5, 0.5)
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, between_centres[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
