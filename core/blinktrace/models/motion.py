"""Summaries of what moved and what changed colour between two small frames. Nothing here is learned."""

import cv2
import numpy as np

WIDTH = 28  # 20 of flow, 8 of colour
_DIRECTIONS = 8
_MOVING_PX = 0.25


def summarise(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """`WIDTH` values from two RGB frames of 0..255."""
    return np.concatenate([flow_summary(before, after), colour_summary(before, after)], dtype=np.float32)


def flow_summary(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of the dense optical flow (Farnebäck, 2003): x and y (4), speed (6), divergence and curl, and direction (8)."""
    first, second = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (before, after))
    flow = np.zeros((*first.shape, 2), np.float32)
    x, y = np.moveaxis(cv2.calcOpticalFlowFarneback(first, second, flow, 0.5, 3, 15, 3, 5, 1.2, 0), -1, 0)
    speed = np.hypot(x, y)
    (x_down, x_across), (y_down, y_across) = np.gradient(x), np.gradient(y)
    sectors = np.rint(np.arctan2(y, x) / (2 * np.pi) * _DIRECTIONS).astype(int) % _DIRECTIONS
    return np.array(
        [
            *(x.mean(), y.mean(), x.std(), y.std()),
            *(speed.mean(), speed.std(), *np.percentile(speed, [50, 90, 100]), np.mean(speed > _MOVING_PX)),
            *(np.abs(x_across + y_down).mean(), np.abs(y_across - x_down).mean()),
            *np.bincount(sectors.ravel(), speed.ravel(), _DIRECTIONS) / (speed.sum() + 1e-6),
        ]
    )


def colour_summary(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of the change in hue, saturation and value: its mean size (3), its spread (3), and the last two's mean."""
    first, second = (cv2.cvtColor(frame.astype(np.float32) / 255, cv2.COLOR_RGB2HSV) for frame in (before, after))
    change = (second - first).reshape(-1, 3)
    change[:, 0] = (change[:, 0] / 180 + 1) % 2 - 1  # the short way round: skin lies where hue wraps
    return np.concatenate([np.abs(change).mean(0), change.std(0), change[:, 1:].mean(0)])
