"""Test videos made from two public-domain portraits, moved about and with the lids warped shut at known times."""

from functools import cache

import av
import cv2
import numpy as np
from matplotlib import cbook
from PIL import Image
from skimage import data

from blinktrace import crops
from blinktrace.faces.mesh import FaceMesh, Square
from blinktrace.frame import Frame

SIDE = 320
BLINK_S = 0.3


@cache
def _portrait(who):
    """The picture, and where to read each pixel from for shut eyes and for a dropped jaw."""
    if who == "astronaut":
        picture = data.astronaut()[:256, 96:352]
    else:
        picture = np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg")))[10:470, 30:490]
    picture = cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    mesh, frame = FaceMesh(), Frame.from_rgb(picture)
    points = mesh.settle(frame, mesh.detect(frame, Square(SIDE / 2, SIDE / 2, SIDE))[0])[:, :2]
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32)

    lids = np.zeros((SIDE, SIDE), np.float32)
    for eye in points[crops.EYES]:
        top, bottom, width = eye[1:3, 1].mean() - 1.5, eye[4:, 1].mean(), np.ptp(eye[:, 0])
        pull = np.interp(y, [top - 0.2 * width, bottom, bottom + 1.5], [0, top - bottom, 0])
        lids += pull * np.exp(-(((x - eye[:, 0].mean()) / (0.6 * width)) ** 6))
    (mouth_x, mouth_y), reach = points[14], crops.eye_distance(points)
    jaw = -0.14 * reach * np.interp(y - mouth_y, [-3, 3, reach, 1.5 * reach], [0, 1, 1, 0])
    return picture, x, y, lids, (jaw * np.exp(-(((x - mouth_x) / (0.6 * reach)) ** 2))).astype(np.float32)


def portrait_frames(seconds, fps=30, blinks_at=(), who="astronaut", talks=True):
    """RGB frames of `who` ("astronaut" or "hopper"), swaying. Each blink is deepest at its time."""
    picture, x, y, lids, jaw = _portrait(who)
    for time_s in np.arange(round(seconds * fps)) / fps:
        shut = max((min(1.4 - 2.8 * abs(time_s - at) / BLINK_S, 1) for at in blinks_at), default=0)
        rows = y + np.float32(max(shut, 0)) * lids + np.float32(talks * np.sin(2.5 * time_s) ** 2) * jaw
        frame = cv2.remap(picture, x, rows, cv2.INTER_LINEAR)
        sway = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), 3 * np.sin(1.1 * time_s), 1.05)
        sway[:, 2] += 6 * np.sin(1.3 * time_s), 4 * np.sin(0.9 * time_s)
        yield cv2.warpAffine(frame, sway, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)


def write_video(path, frames, fps=30, codec="libx264", *, pix_fmt="yuv420p", options=None, setup=None, **container):
    """`setup(stream)` may tag the stream before the first frame; `container` goes to `av.open`."""
    quality = {"libx264": {"crf": "18", "preset": "ultrafast"}}.get(codec, {"b": "4M", "deadline": "realtime"})
    with av.open(str(path), "w", **container) as output:
        stream = output.add_stream(codec, rate=fps, options=quality if options is None else options)
        stream.pix_fmt = pix_fmt
        for index, frame in enumerate(frames):
            if isinstance(frame, np.ndarray):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), format="rgb24")
            if index == 0:
                stream.width, stream.height = frame.width, frame.height
                if setup:
                    setup(stream)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path
