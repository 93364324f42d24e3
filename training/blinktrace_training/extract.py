"""Crops the main face of one video or still for the cache, with the code that serving uses."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

import numpy as np
from PIL import Image, ImageOps

from blinktrace.errors import NoFaceError, NotAVideoError
from blinktrace.faces.mesh import FaceMesh
from blinktrace.faces.tracker import follow_faces
from blinktrace.frame import Frame
from blinktrace.samples import FaceSample
from blinktrace.video import Video
from blinktrace_training.cache import Track
from blinktrace_training.items import Item

_READ_S = 10
_RUN_STEPS = 16  # a run from the start and one from the end: about 0.55 MB a video


def extract(item: Item, mesh: FaceMesh) -> Track:
    if item.is_still:
        return _main_track([_still(item.path)], mesh, "the picture")
    with Video(item.path) as video:
        frames = takewhile(lambda frame: frame.time_s < _READ_S, video.frames())
        return _main_track(frames, mesh, f"the first {_READ_S} seconds")


def _still(path: str) -> Frame:
    try:
        with Image.open(path) as image:
            return Frame.from_rgb(np.asarray(ImageOps.exif_transpose(image).convert("RGB")))
    except OSError as error:
        raise NotAVideoError("The picture cannot be decoded.") from error


def _main_track(frames: Iterable[Frame], mesh: FaceMesh, where: str) -> Track:
    tracks: dict[int, list[FaceSample]] = defaultdict(list)
    for step in follow_faces(frames, mesh):
        for sample in step.samples:
            tracks[sample.track].append(sample)
    if not tracks:
        raise NoFaceError(f"No face was found in {where}.")
    samples = max(tracks.values(), key=lambda track: sum(sample.eye_distance_px for sample in track))
    return Track.of(samples[:_RUN_STEPS] + samples[_RUN_STEPS:][-_RUN_STEPS:])
